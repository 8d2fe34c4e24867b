"""Where the frozen app starts."""

import multiprocessing
import os
import sys
from pathlib import Path

from aigo_desktop.cli.main import main

_SET_BY_THE_LOADER = ("_PYI_", "LD_LIBRARY_PATH", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH")


def restore_environment() -> None:
    """The bundle's libraries would break any other program that inherits their paths, such as the user's browser.

    This process has read these variables already, Qt has its own qt.conf, and a worker's loader sets them afresh.
    """
    library_path = os.environ.get("LD_LIBRARY_PATH_ORIG")
    for name in [name for name in os.environ if name.startswith(_SET_BY_THE_LOADER)]:
        del os.environ[name]
    if library_path:
        os.environ["LD_LIBRARY_PATH"] = library_path
    if bundle := getattr(sys, "_MEIPASS", None):
        others = (folder for folder in os.get_exec_path() if not Path(folder).is_relative_to(bundle))
        os.environ["PATH"] = os.pathsep.join(others)


def provide_streams() -> None:
    """A Windows program without a console has none, and libraries write to them regardless."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123, SIM115


if __name__ == "__main__":
    multiprocessing.freeze_support()
    restore_environment()
    provide_streams()
    sys.exit(main())
