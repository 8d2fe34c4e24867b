"""Walks a folder tree without following a link, even one planted while it walks."""

import os
import stat
import sys
import time
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path

from aigo_desktop.conversation.results import ErrorKind, ToolError
from aigo_desktop.permissions.folders import Folders
from aigo_desktop.system.no_follow import pinned
from aigo_desktop.system.wording import counted
from aigo_desktop.tools.call import Call

MAX_DEPTH = 64
MAX_SECONDS = 60
VERSION_CONTROL = frozenset({".git", ".hg", ".svn"})
_OPEN_FOLDER = os.O_RDONLY | getattr(os, "O_DIRECTORY", 0) | getattr(os, "O_NOFOLLOW", 0)


@dataclass(frozen=True)
class Folder:
    path: Path
    prefix: str
    """Its place under the walk's root: empty, or ending in a slash."""
    entries: list[os.DirEntry[str]]
    descriptor: int | None
    """Open until the walk moves on. An entry's `path` is relative to it; on Windows that is absolute."""


class Walk:
    """Yields each folder before those inside it, in name order, and remembers what it had to leave out."""

    def __init__(
        self, call: Call, root: Path, recursive: bool = True, skipping: Container[str] = VERSION_CONTROL
    ) -> None:
        self._call = call
        self._root = root
        self._recursive = recursive
        self._skipping = skipping
        self._near_app_data = call.folders.holds_protected(root)
        self._deadline = time.monotonic() + MAX_SECONDS
        self._timed_out = False
        self.unreadable: list[str] = []

    def __iter__(self) -> Iterator[Folder]:
        with pinned(self._root) as (name, parent):
            if stat.S_ISREG(os.stat(name, dir_fd=parent).st_mode):
                raise ToolError(ErrorKind.INVALID_ARGUMENTS, f"{self._root} is a file, not a folder. Use read_file.")
            yield from self._visit(self._root, "", name, parent)

    def may_go_on(self) -> bool:
        self._call.check_stopped()
        self._timed_out = time.monotonic() > self._deadline
        return not self._timed_out

    @property
    def notice(self) -> str:
        notices = []
        if self.unreadable:
            notices.append(f"Could not read {counted(len(self.unreadable), 'item')}: {some_of(self.unreadable)}.")
        if self._timed_out:
            notices.append(f"Stopped after {MAX_SECONDS} s, so this is incomplete. Name a smaller folder.")
        return " ".join(notices)

    def _visit(self, path: Path, prefix: str, name: str, parent: int | None) -> Iterator[Folder]:
        descriptor = None if sys.platform == "win32" else os.open(name, _OPEN_FOLDER, dir_fd=parent)
        try:
            with os.scandir(path if descriptor is None else descriptor) as listing:
                entries = sorted(listing, key=lambda entry: (entry.name.lower(), entry.name))
            if self._near_app_data and self._call.folders.holds_protected(path):
                entries = [entry for entry in entries if not self._call.folders.is_protected(path / entry.name)]
            yield Folder(path, prefix, entries, descriptor)
            for entry in filter(is_folder, entries) if self._recursive else ():
                if entry.name in self._skipping or not self.may_go_on():
                    continue
                inner = f"{prefix}{entry.name}/"
                if inner.count("/") > MAX_DEPTH:
                    self.unreadable.append(inner)
                    continue
                try:
                    yield from self._visit(path / entry.name, inner, entry.name, descriptor)
                except OSError:
                    self.unreadable.append(inner)
        finally:
            if descriptor is not None:
                os.close(descriptor)


def is_link(entry: os.DirEntry[str]) -> bool:
    if sys.platform == "win32" and entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return True
    return entry.is_symlink()


def is_folder(entry: os.DirEntry[str]) -> bool:
    return entry.is_dir(follow_symlinks=False) and not is_link(entry)


def usable_path(folders: Folders, path: Path) -> str:
    """As short as a later call can take it."""
    if not path.is_relative_to(folders.working):
        return str(path)
    relative = path.relative_to(folders.working).as_posix()
    return f"./{relative}" if relative.startswith("~") else relative


def some_of(names: list[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (", …" if len(names) > most else "")
