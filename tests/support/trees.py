"""Builds and compares trees of files, and reaches the journal as the window does."""

import os
import shutil
import stat
import sys

from aigo_desktop.changes.steps import Turn


def plant(folder, files):
    """`files` maps relative names to text or bytes, or to None for an empty folder. Each gets its own old time."""
    for index, (name, content) in enumerate(files.items()):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.mkdir(exist_ok=True)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        os.utime(path, ns=(1_600_000_000_123_456_700 + index * 10**9,) * 2)


def picture(folder):
    """All that Undo promises to restore."""
    found = {}
    for path in folder.rglob("*"):
        status = path.lstat()
        if ".aigo" in path.relative_to(folder).parts:
            continue
        if path.is_symlink():
            facts = os.readlink(path)
        elif path.is_file():
            facts = (path.read_bytes(), stat.S_IMODE(status.st_mode), status.st_mtime_ns)
        else:
            facts = stat.S_IMODE(status.st_mode)
        found[path.relative_to(folder).as_posix()] = facts
    return found


def texts(folder):
    return {name: facts[0].decode() for name, facts in picture(folder).items() if isinstance(facts, tuple)}


def turn(harness):
    return Turn(harness.conversation.id, harness.session.turn_id)


def undo(harness):
    return harness.app.services.journal.undo(turn(harness))


def redo(harness):
    return harness.app.services.journal.redo(turn(harness))


def changes(harness):
    """Such as {"a.txt": "changed"}."""
    found = harness.app.services.journal.changes(turn(harness))
    return {change.name(found.base).replace(os.sep, "/"): change.verb for change in found.changes} if found else {}


def use_trash(monkeypatch, tmp_path):
    """Gives the folder that trashed items arrive in. The library fixes its location on import, and only on Linux."""
    trash = tmp_path / "Trash"
    if sys.platform == "linux":
        monkeypatch.setattr("send2trash.plat_other.HOMETRASH_B", os.fsencode(trash))
        monkeypatch.setattr("send2trash.plat_other.get_dev", lambda path: 0)
    else:
        monkeypatch.setattr("send2trash.send2trash", lambda path: shutil.move(path, trash / "files"))
    (trash / "files").mkdir(parents=True)
    return trash / "files"
