"""Holds the sandbox's folders by descriptor, so that a link planted by earlier code cannot redirect a grant."""

import os
import sys
from contextlib import ExitStack
from pathlib import Path

from aigo_desktop.system.no_follow import pinned


def hold_folder(folder: Path, cleanup: ExitStack) -> int:
    if sys.platform != "linux":
        raise OSError("it needs Linux")
    with pinned(folder) as (name, parent):
        descriptor = os.open(name, os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
    cleanup.callback(os.close, descriptor)
    return descriptor
