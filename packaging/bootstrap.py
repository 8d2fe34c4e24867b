"""Sets up a private environment in .venv, then opens the app or runs its tests. Needs only Python.

python packaging/bootstrap.py [ARGUMENTS OF aigo]
python packaging/bootstrap.py test [ARGUMENTS OF pytest]
"""

import hashlib
import subprocess
import sys
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
ENVIRONMENT = PROJECT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
CONSTRAINTS = PROJECT / "packaging" / "constraints.txt"
OLDEST_PYTHON = (3, 11)


def install(target: str) -> None:
    """Does nothing when this target is installed and the dependencies have not changed since."""
    wanted = hashlib.sha256((PROJECT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes()).hexdigest()
    stamp = ENVIRONMENT / f"installed-{target.strip('.[]') or 'app'}"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print("Setting up AIGO Desktop. The first time takes a few minutes.", file=sys.stderr, flush=True)
    if not PYTHON.with_stem("pip").exists():
        try:
            venv.create(ENVIRONMENT, with_pip=True, symlinks=sys.platform != "win32")
        except (subprocess.CalledProcessError, SystemExit):
            sys.exit("Python cannot make an environment. On Debian or Ubuntu: sudo apt install python3-venv")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--constraint", str(CONSTRAINTS), "--editable", target], cwd=PROJECT, stdout=sys.stderr):
        sys.exit(
            "The packages could not be installed; pip's message is above. Check the connection and run this again."
        )
    stamp.write_text(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"AIGO Desktop needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    if arguments[:1] == ["test"]:
        install(".[dev]")
        return subprocess.call([str(PYTHON), "-m", "pytest", *arguments[1:]], cwd=PROJECT)
    install(".")
    with subprocess.Popen([str(PYTHON), "-P", "-m", "aigo_desktop", *arguments]) as app:
        try:
            return app.wait()
        except KeyboardInterrupt:  # the app got it too, and is closing
            return app.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
