"""delete_file."""

from dataclasses import replace
from pathlib import Path

from aigo_desktop.changes.comparing import Tree, steps_between
from aigo_desktop.changes.steps import Kind, Step, is_folder
from aigo_desktop.conversation.previews import Excerpt, Preview
from aigo_desktop.conversation.results import ErrorKind, Output, ToolError
from aigo_desktop.permissions.risk import Risk
from aigo_desktop.system.plain_text import well_formed
from aigo_desktop.system.wording import readable_size
from aigo_desktop.tools.call import Call
from aigo_desktop.tools.file_changes.applying import (
    MAX_ENTRIES,
    amount,
    carry_out,
    contents_of,
    existing,
    listed,
    refuse_root,
    secrets_among,
)
from aigo_desktop.tools.parameters import RemovePath
from aigo_desktop.tools.tool import Category, tool


def _survey(call: Call, path: Path, recursive: bool) -> tuple[Tree, bool]:
    """What would go, as far as it was counted, and whether the journal can hold it."""
    refuse_root(call, path)
    entry = existing(path)
    contents = contents_of(path) if is_folder(entry) else {}
    if contents != {} and not recursive:
        raise ToolError(ErrorKind.INVALID_ARGUMENTS, f"{path} is not empty. Set recursive to delete all it holds.")
    doomed = {path: entry} | (contents or {})
    return doomed, contents is not None and sum(each.size for each in doomed.values()) <= call.services.journal.room


def _preview(call: Call, path: Path, recursive: bool) -> Preview:
    doomed, undoable = _survey(call, path, recursive)
    entry = doomed.pop(path)
    if entry.kind is Kind.LINK:
        effect = "Deletes the link, not what it leads to."
    elif entry.kind is not Kind.FOLDER:
        effect = f"Deletes 1 file ({readable_size(entry.size)})."
    elif doomed:
        effect = f"Deletes the folder and the {amount(doomed.values())} in it."
    else:
        effect = "Deletes an empty folder." if undoable else f"Deletes a folder of more than {MAX_ENTRIES:,} items."
    names = [well_formed(str(each.relative_to(path))) for each, inner in doomed.items() if not is_folder(inner)]
    return Preview(
        effect,
        notes=("Undo can bring it back.",) if undoable else (),
        warnings=() if undoable else ("It is too large for Undo, so it will go to the system's trash instead.",),
        excerpts=(Excerpt("Files", listed(names)),) if names else (),
        secrets=secrets_among(doomed),
    )


@tool(Category.FILESYSTEM, Risk.CRITICAL, summary="Delete {path}", preview=_preview)
def delete_file(call: Call, path: RemovePath, recursive: bool = False) -> Output:
    """Delete a file, or with recursive a folder and all it holds."""
    doomed, undoable = _survey(call, path, recursive)
    if undoable:
        carry_out(call, steps_between(doomed, {}))
        return {"path": str(path)}
    carry_out(call, [Step(path, replace(doomed[path], in_trash=True), None)])
    return {"path": str(path), "note": "It was too large for Undo, and is in the system's trash."}
