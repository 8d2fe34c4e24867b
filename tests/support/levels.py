"""Makes an app use one confinement mechanism, whichever it would choose by itself."""

import subprocess
import sys

import pytest

from tests.support.programs import require_program

# New kernels hide the gaps of old ones, so Landlock is also tried as Linux 6.2 has it.
CONFINED = ["bubblewrap", "landlock", "landlock-abi-3"]
LEVELS = ["bubblewrap", "landlock", "none"]


async def use_level(app, name):
    """Skips only where the system itself lacks the mechanism; our own failure to use it fails the test."""
    level = await app.services.sandbox.test_level([] if name == "none" else [_mechanism(name)])
    assert name.startswith(level.name), level.rejected
    return level


def _mechanism(name):
    if sys.platform != "linux":
        pytest.skip("a Linux mechanism")
    from aigo_desktop.sandbox.confinement.bubblewrap import Bubblewrap
    from aigo_desktop.sandbox.confinement.landlock import OLDEST_ABI, Landlock

    if name == "bubblewrap":
        trial = [require_program("bwrap"), "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]
        if subprocess.run(trial, capture_output=True).returncode:
            pytest.skip("this system forbids bubblewrap's namespaces")
        return Bubblewrap()
    landlock = Landlock(OLDEST_ABI) if name.endswith("3") else Landlock()
    if landlock.abi < OLDEST_ABI:
        pytest.skip("this kernel has no Landlock ABI 3")
    return landlock
