"""Lets a script work on a copy of a user's folder, then applies what the user accepts as one undoable step."""

import stat
import time
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from aigo_desktop.changes import disk
from aigo_desktop.changes.journal import Journal
from aigo_desktop.changes.scanning import SCRATCH, scan
from aigo_desktop.changes.staging import Stage, steps_for, survey
from aigo_desktop.changes.steps import Entry, Kind, Step
from aigo_desktop.changes.summary import Change, Verb, net_changes, tally
from aigo_desktop.conversation.previews import Preview, ReviewItem
from aigo_desktop.conversation.results import Output, ToolError
from aigo_desktop.permissions.gate import APPLY_CHANGES
from aigo_desktop.permissions.questions import Proposal
from aigo_desktop.permissions.risk import Risk
from aigo_desktop.system.plain_text import well_formed
from aigo_desktop.system.wording import counted
from aigo_desktop.tools.call import Call
from aigo_desktop.tools.file_changes.applying import amount, secrets_among, turn_of, undo_warnings
from aigo_desktop.tools.file_changes.watching import to_the_end

MAX_REVIEW_DIFF_LENGTH = 20_000_000
MAX_PATHS_IN_RESULT = 200
MAX_NAMES_IN_NOTE = 5
ABANDONED_AFTER_SECONDS = 2 * 86_400
_VERBS = {Verb.MOVED: "Move", Verb.CREATED: "Create", Verb.CHANGED: "Change", Verb.DELETED: "Delete"}


def preview_on_folder(call: Call, folder: Path) -> Preview:
    """Blocks."""
    found = survey(folder, call.folders)
    return Preview(
        f"Works on a copy of {folder}: {amount(found.tree.values())}.",
        notes=(
            "Nothing in the folder changes until you have reviewed the result.",
            *_note("Left out of the copy, as secret-looking, linked or unreadable", found.left_out, folder),
        ),
    )


async def run_on_folder(call: Call, folder: Path, run: Callable[[Path], Awaitable[Output]]) -> Output:
    """`run` gets the copy, whose parent is private to this call, and raises if the script fails."""
    area = call.folders.sandbox / SCRATCH / "staging" / uuid.uuid4().hex

    def prepare() -> Stage:
        _clear_abandoned(area.parent)
        copy = area / (folder.name if folder.name not in ("", SCRATCH) else "folder")
        stage = Stage(folder, copy, survey(folder, call.folders), call.check_stopped)
        stage.fill(lambda fraction: call.progress(f"Copying {folder.name} for the script", fraction))
        call.progress("", None)
        return stage

    try:
        stage = await to_the_end(prepare)
        output: Output = await run(stage.copy) | {"files": []}
        try:
            return output | await _review_and_apply(call, stage)
        except ToolError as error:
            raise ToolError(error.kind, error.message, output) from error
    finally:
        await to_the_end(lambda: _remove(area))


async def _review_and_apply(call: Call, stage: Stage) -> Output:
    journal = call.services.journal
    steps = await to_the_end(lambda: stage.steps(call.folders))
    changes = await to_the_end(lambda: net_changes(steps))
    report: Output = {"never_applied": _names(stage.ignored, stage.folder)}
    chosen: list[Change] = []
    if changes:
        approval = await call.authorise(await to_the_end(lambda: _proposal(call, stage, changes, steps)))
        left = [change for index, change in enumerate(changes) if str(index) in approval.unticked]
        chosen = [change for index, change in enumerate(changes) if str(index) not in approval.unticked]
        await to_the_end(lambda: journal.apply_each(turn_of(call), steps_for(chosen, left, steps), call.check_stopped))
        conflicts = [f"{change.name(stage.folder)}: {change.problem}" for change in chosen if change.problem]
        report["conflicts"] = conflicts[:MAX_PATHS_IN_RESULT]
        report["unticked_by_user"] = [change.name(stage.folder) for change in left[:MAX_PATHS_IN_RESULT]]
    applied = [change for change in chosen if not change.problem]
    files = [str(change.path) for change in applied if change.verb in (Verb.CREATED, Verb.CHANGED)]
    details = {name: paths for name, paths in report.items() if paths}
    return {"changes": tally(applied), "files": files[:MAX_PATHS_IN_RESULT]} | details


def _proposal(call: Call, stage: Stage, changes: list[Change], steps: list[Step]) -> Proposal:
    items = []
    room = MAX_REVIEW_DIFF_LENGTH
    for index, change in enumerate(changes):
        call.check_stopped()
        diff = _diff(call.services.journal, stage, change) if room > 0 and change.verb is not Verb.MOVED else ""
        room -= len(diff)
        detail = "" if diff or change.verb is Verb.MOVED else f" ({change.detail})"
        items.append(ReviewItem(str(index), f"{_VERBS[change.verb]} {change.name(stage.folder)}{detail}", diff))
    preview = Preview(
        tally(changes),
        notes=_note("Never applied, being links or clashing with what was left out", stage.ignored, stage.folder),
        warnings=undo_warnings(call, steps),
        items=tuple(items),
        replaces_existing=any(change.verb is Verb.CHANGED for change in changes),
        secrets=secrets_among(change.path for change in changes),
    )
    summary = f"Apply the script's changes to {stage.folder.name or stage.folder}"
    return Proposal(APPLY_CHANGES, Risk.CRITICAL, summary, {"folder": str(stage.folder)}, preview=preview)


def _diff(journal: Journal, stage: Stage, change: Change) -> str:
    return change.diff(
        journal.read(change.origin, change.before), journal.read(stage.staged(change.path), change.after)
    )


def _names(paths: list[Path], folder: Path) -> list[str]:
    return [well_formed(str(path.relative_to(folder))) for path in sorted(paths)[:MAX_PATHS_IN_RESULT]]


def _note(heading: str, paths: list[Path], folder: Path) -> tuple[str, ...]:
    more = f" and {counted(len(paths) - MAX_NAMES_IN_NOTE, 'other')}" if len(paths) > MAX_NAMES_IN_NOTE else ""
    return (f"{heading}: {', '.join(_names(paths, folder)[:MAX_NAMES_IN_NOTE])}{more}.",) if paths else ()


def _clear_abandoned(staging: Path) -> None:
    """Copies that a crash left behind."""
    for name, status in scan(staging, enter=lambda _: False).found.items():
        if time.time() - status.st_mtime > ABANDONED_AFTER_SECONDS:
            _remove(Path(name))


def _remove(area: Path) -> None:
    """Also what the script made read-only."""

    def unlock(folder: str) -> bool:
        with suppress(OSError):
            disk.set_mode_and_time(Path(folder), Entry(Kind.FOLDER, mode=stat.S_IRWXU))
        return True

    found = scan(area, enter=unlock).found
    for name, status in reversed(found.items()):
        with suppress(OSError):
            disk.remove(Path(name), Entry.of(status).kind)
    with suppress(OSError):
        disk.remove(area, Kind.FOLDER)
