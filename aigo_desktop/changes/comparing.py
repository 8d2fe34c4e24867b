"""Works out the steps that turn one state of a tree into another."""

from collections import defaultdict
from collections.abc import Hashable
from pathlib import Path

from aigo_desktop.changes.steps import (
    Entry,
    Kind,
    Step,
    adding_folder,
    is_folder,
    removing_folder,
    same_content,
)

Tree = dict[Path, Entry]


def differs(old: Entry | None, new: Entry | None) -> bool:
    if not same_content(old, new):
        return True
    if old is None or new is None:
        return False
    return old.mode != new.mode or (old.kind is Kind.FILE and new.modified_ns not in (None, old.modified_ns))


def steps_between(old: Tree, new: Tree) -> list[Step]:
    """Paths that are the same in both may be left out."""
    changed = sorted(path for path in old.keys() | new.keys() if differs(old.get(path), new.get(path)))
    in_place = {
        path for path in changed if path in old and path in new and is_folder(old[path]) == is_folder(new[path])
    }
    gone = {path: old[path] for path in changed if path in old and path not in in_place}
    added = {path: new[path] for path in changed if path in new and path not in in_place}
    moves = _take_out_moves(gone, added)
    removed_folders = [removing_folder(path, entry) for path, entry in gone.items() if is_folder(entry)]
    added_folders = [adding_folder(path, entry) for path, entry in added.items() if is_folder(entry)]
    return [
        *(unlock for unlock, _ in removed_folders),
        *(Step(path, entry, None) for path, entry in gone.items() if not is_folder(entry)),
        *(create for create, _ in added_folders),
        *moves,
        *(remove for _, remove in reversed(removed_folders)),
        *(Step(path, None, entry) for path, entry in added.items() if not is_folder(entry)),
        *(Step(path, old[path], new[path]) for path in sorted(in_place, reverse=True)),
        *(finish for _, finish in reversed(added_folders)),
    ]


def _take_out_moves(gone: Tree, added: Tree) -> list[Step]:
    """A file that went from one place and came in another has moved. Namesakes are paired first."""
    # Where a file and a folder swap names, one must be gone before the other comes, which a move cannot do.
    swapped = gone.keys() & added.keys()
    moves = []
    for exact, by_name in ((True, True), (False, True), (True, False), (False, False)):
        sources: dict[Hashable, list[Path]] = defaultdict(list)
        for path, entry in reversed(gone.items()):
            if entry.kind is Kind.FILE and path not in swapped:
                sources[_likeness(path, entry, exact, by_name)].append(path)
        for path, entry in list(added.items()):
            # A script that moves by copying and deleting leaves a time that means nothing.
            if entry.kind is not Kind.FILE or path in swapped or exact == (entry.modified_ns is None):
                continue
            if candidates := sources[_likeness(path, entry, exact, by_name)]:
                source = candidates.pop()
                original = gone.pop(source)
                del added[path]
                moves.append(Step(source, original, original, destination=path))
    return sorted(moves, key=lambda step: step.path)


def _likeness(path: Path, entry: Entry, exact: bool, by_name: bool) -> Hashable:
    return entry.digest, entry.size, exact and (entry.modified_ns, entry.mode), by_name and path.name
