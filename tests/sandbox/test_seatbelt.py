"""Only the profile's text: applying it needs a Mac, where the app's self-test does so before relying on it."""

import re
import sys
from pathlib import Path

import pytest

from aigo_desktop.sandbox.confinement.mechanism import Policy
from aigo_desktop.sandbox.confinement.seatbelt import Seatbelt

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Unix paths")


def test_the_profile_denies_by_default_and_takes_paths_only_as_parameters(tmp_path):
    sandbox = tmp_path.resolve() / 'odd") (allow default) ("name'
    run = sandbox / "runs" / "1"
    with Seatbelt().prepare(["/bin/ls", "-l"], Policy((Path("/usr"),), sandbox, run, run)) as launch:
        program, flag, profile, *definitions, separator, _, _ = launch.command
    assert (program, flag, separator) == ("/usr/bin/sandbox-exec", "-p", "--")
    parameters = dict(each.removeprefix("-D").split("=", 1) for each in definitions)
    assert profile.startswith("(version 1)\n(deny default)\n") and profile.count("(") == profile.count(")")
    assert "allow default" not in profile and "network" not in profile
    assert set(re.findall(r'\(param "(\w+)"\)', profile)) == set(parameters)

    def granted(operation):
        return {parameters[name] for name in re.findall(rf'{operation}[^(]*\(subpath \(param "(\w+)"', profile)}

    assert granted(r"file-write\*") == {str(run)}
    assert granted(r"file-read\*") == {"/usr", str(sandbox)}
