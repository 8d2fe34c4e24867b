"""Checks that the tested version of every dependency has a wheel for each supported system and Python."""

import itertools
import os
import subprocess
import sys

from product import CONSTRAINTS, OLDEST_MACOS, PROJECT

SYSTEMS = ("x86_64-manylinux_2_35", "x86_64-pc-windows-msvc", "aarch64-apple-darwin")
PYTHONS = ("3.11", "3.12", "3.13")


def what_is_missing(system: str, python: str) -> str:
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--only-binary=:all:", "pyproject.toml"]
    command += [f"--constraints={CONSTRAINTS}", f"--python-platform={system}", f"--python-version={python}"]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    result = subprocess.run(command, cwd=PROJECT, env=environment, capture_output=True, encoding="utf-8")
    return result.stderr if result.returncode else ""


def main(systems: list[str]) -> int:
    failed = False
    for system, python in itertools.product(systems or SYSTEMS, PYTHONS):
        missing = what_is_missing(system, python)
        print(f"{system}, Python {python}: {missing or 'complete'}", flush=True)
        failed |= bool(missing)
    return failed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
