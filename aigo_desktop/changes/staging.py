"""A private copy of a user's folder for a script to work on, and the steps that would carry its work over."""

import os
import stat
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from aigo_desktop.changes import disk
from aigo_desktop.changes.cloning import clone
from aigo_desktop.changes.comparing import Tree, steps_between
from aigo_desktop.changes.scanning import SCRATCH, scan, stamp_of
from aigo_desktop.changes.steps import Entry, Kind, Step, is_folder, kind_of
from aigo_desktop.changes.summary import Change, holders_of
from aigo_desktop.conversation.results import ErrorKind, ToolError
from aigo_desktop.permissions.folders import Folders
from aigo_desktop.permissions.secret_files import looks_secret
from aigo_desktop.system.no_follow import open_for_reading
from aigo_desktop.system.wording import readable_size

MAX_STAGED_BYTES = 10_000_000_000
MAX_STAGED_ENTRIES = 50_000
CLOCK_SLACK_NS = 2_000_000_000


@dataclass
class Survey:
    """What a folder holds, as far as a script may see it."""

    tree: Tree = field(default_factory=dict)
    left_out: list[Path] = field(default_factory=list)
    """Secret-looking files, links, and whatever cannot be read."""


def survey(folder: Path, folders: Folders) -> Survey:
    """Raises ToolError past the limits."""

    def is_off_limits(path: Path) -> bool:
        return looks_secret(path) or folders.is_protected(path) or path == folders.sandbox or path.name == SCRATCH

    if not is_folder(disk.look(folder)):
        raise ToolError(ErrorKind.NOT_FOUND, f"on_folder: {folder} is not a folder. Name a permitted folder.")
    seen = scan(folder, MAX_STAGED_ENTRIES, enter=lambda path: not is_off_limits(Path(path)))
    result = Survey()
    for name, status in seen.found.items():
        path, entry = Path(name), Entry.of(status)
        if entry.kind in (Kind.FILE, Kind.FOLDER) and not is_off_limits(path) and name not in seen.unreadable:
            result.tree[path] = entry
        else:
            result.left_out.append(path)
    _check_limits(f"{folder} holds", seen.complete, sum(entry.size for entry in result.tree.values()))
    return result


class Stage:
    def __init__(self, folder: Path, copy: Path, original: Survey, check: disk.Check) -> None:
        self.folder = folder
        self.copy = copy
        self.original = original
        self.ignored: list[Path] = []
        """What the script made that is never applied, such as links."""
        self._check = check
        self._stamps: dict[Path, str] = {}
        self._started_ns = time.time_ns()

    def staged(self, path: Path) -> Path:
        return self.copy / path.relative_to(self.folder)

    def fill(self, progress: Callable[[float], None]) -> None:
        tree = self.original.tree
        for folder in disk.missing_folders(self.copy):
            disk.create_folder(folder)
        for index, (path, entry) in enumerate(list(tree.items())):
            self._check()
            if index % 50 == 0:
                progress(index / len(tree))
            if is_folder(entry):
                disk.create_folder(self.staged(path))
                continue
            try:
                tree[path] = replace(entry, digest=self._copy_in(path, entry))
            except (PermissionError, FileNotFoundError):
                del tree[path]
                self.original.left_out.append(path)
        for path, entry in tree.items():
            if is_folder(entry):
                disk.set_mode_and_time(self.staged(path), replace(entry, mode=None))
            elif status := disk.status_of(self.staged(path)):
                self._stamps[path] = stamp_of(status)

    def steps(self, folders: Folders) -> list[Step]:
        """What the script did, as steps on the real folder. Each is tied to the digest of the bytes seen now."""
        seen = scan(self.copy, 2 * MAX_STAGED_ENTRIES)
        if seen.unreadable or not is_folder(disk.look(self.copy)):
            raise ToolError(ErrorKind.FAILED, "The script removed or locked its folder, so nothing was changed.")
        _check_limits("The script left", seen.complete, sum(seen.file_sizes().values()) // 2)
        old, new = self.original.tree, {}
        left_out = set(self.original.left_out)
        for name in seen.found:
            self._check()
            path = self.folder / Path(name).relative_to(self.copy)
            status = disk.status_of(Path(name))
            barred = folders.is_protected(path) or not left_out.isdisjoint((path, *path.parents))
            if status and kind_of(status) in (Kind.FILE, Kind.FOLDER) and not barred:
                new[path] = self._entry(path, status)
            else:
                self.ignored.append(path)
        # A file or folder that the script replaced with a link stays as it is.
        ignored = set(self.ignored)
        new |= {path: entry for path, entry in old.items() if not ignored.isdisjoint((path, *path.parents))}
        new |= {path: old[path] for path in holders_of(left_out) if path in old}
        steps = steps_between(old, new)
        for step in steps:
            if step.after and step.after.kind is Kind.FILE and not step.destination:
                step.content = self.staged(step.path)
        return steps

    def _copy_in(self, path: Path, entry: Entry) -> str:
        staged = self.staged(path)
        with open_for_reading(path) as file:
            if not clone(file, staged):
                return disk.create_file(staged, file, entry, self._check, durable=False)
        disk.set_mode_and_time(staged, entry)
        return disk.read_digest(staged, self._check)

    def _entry(self, path: Path, status: os.stat_result) -> Entry:
        entry, original = Entry.of(status), self.original.tree.get(path)
        if is_folder(entry):
            return original if original and is_folder(original) else Entry(Kind.FOLDER)
        if original and stamp_of(status) == self._stamps.get(path):
            return original
        # A time that the script set is part of its work; one that merely says when it ran is not.
        incidental = self._started_ns - CLOCK_SLACK_NS <= status.st_mtime_ns <= time.time_ns() + CLOCK_SLACK_NS
        return replace(
            entry,
            mode=status.st_mode & (stat.S_IRWXU | stat.S_IRWXG | stat.S_IRWXO),
            modified_ns=None if incidental else entry.modified_ns,
            digest=disk.read_digest(self.staged(path), self._check),
        )


def steps_for(chosen: Collection[Change], left: Collection[Change], steps: list[Step]) -> list[Step]:
    """The chosen changes' own steps, with those for the folders that they fill or empty."""
    own = {step for change in chosen for step in change.steps}
    listed = own | {step for change in left for step in change.steps}
    filled = holders_of(change.path for change in chosen if change.after)
    still_used = holders_of(change.origin for change in left if change.before)
    added = {step.path for step in steps if step.before is None and is_folder(step.after)}

    def is_implied(step: Step) -> bool:
        return step.path in filled if step.path in added else step.path not in still_used

    return [step for step in steps if step in own or (step not in listed and is_implied(step))]


def _check_limits(subject: str, complete: bool, size: int) -> None:
    if not complete or size > MAX_STAGED_BYTES:
        raise ToolError(
            ErrorKind.TOO_LARGE,
            f"{subject} more than on_folder takes ({MAX_STAGED_ENTRIES:,} items or {readable_size(MAX_STAGED_BYTES)}). "
            "Name a smaller folder, or use move_file with items.",
        )
