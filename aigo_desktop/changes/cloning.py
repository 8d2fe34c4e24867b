"""Copy-on-write copies, which take no time or space. Unlike a hard link, writing to one never alters the original."""

import os
import sys
from pathlib import Path
from typing import BinaryIO

from aigo_desktop.system.no_follow import pinned

_FICLONE = 0x40049409


def clone(source: BinaryIO, destination: Path) -> bool:
    """False, with nothing created, where the disk cannot do it."""
    with pinned(destination) as (name, folder):
        if sys.platform == "darwin":
            import ctypes

            return bool(ctypes.CDLL(None).fclonefileat(source.fileno(), folder, os.fsencode(name), 0) == 0)
        if sys.platform == "linux":
            import fcntl

            descriptor = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=folder)
            try:
                fcntl.ioctl(descriptor, _FICLONE, source.fileno())
                return True
            except OSError:
                os.unlink(name, dir_fd=folder)
            finally:
                os.close(descriptor)
    return False
