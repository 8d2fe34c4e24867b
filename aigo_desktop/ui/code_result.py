"""How a run_python or run_command call shows in the chat."""

from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from aigo_desktop.conversation.results import ErrorKind, ToolResult
from aigo_desktop.system.wording import counted
from aigo_desktop.ui.host import Host
from aigo_desktop.ui.kit.buttons import Button
from aigo_desktop.ui.kit.code_view import CodeView
from aigo_desktop.ui.kit.labels import Label
from aigo_desktop.ui.kit.layout import Item, Stretch, boxed, column, row
from aigo_desktop.ui.kit.opening import open_path
from aigo_desktop.ui.made_files import PICTURE_SUFFIXES, FileRow, Picture
from aigo_desktop.ui.python_setup import PythonSetup

MAX_PICTURES = 4
MAX_FILE_ROWS = 8
_STDERR_LINES = 10
_STDERR_CHARACTERS = 2000


def code_result_view(host: Host, result: ToolResult) -> QWidget | None:
    """The expanded block: all that was printed."""
    if (output := result.output) is None:
        return None
    items: list[Item] = []
    for title, text in (("Output", output.get("stdout", "")), ("Error output", output.get("stderr", ""))):
        shown_already = title != "Output" and not result.success and _ending(text) == text.rstrip()
        if text.strip() and not shown_already:
            items += [Label(title, "caption"), CodeView(text.rstrip(), max_lines=12, name=title)]
    if not items and result.success:
        items.append(Label("Nothing was printed.", "muted"))
    return boxed(column(*items, spacing=6)) if items else None


def code_result_highlights(host: Host, result: ToolResult) -> QWidget | None:
    """What shows without expanding: how it failed, the way out, and what it made."""
    output = result.output or {}
    items: list[Item] = []
    if not result.success and (stderr := _ending(output.get("stderr", ""))):
        title = "Error output" if stderr == output["stderr"].rstrip() else "End of the error output"
        items += [Label(title, "caption"), CodeView(stderr, max_lines=3 * _STDERR_LINES, name=title)]
    if output.get("missing_module") or (result.error and result.error.kind is ErrorKind.INTERPRETER_NOT_FOUND):
        items.append(PythonSetup(host))
    if files := output.get("files"):
        items += _made(host, files, output.get("files_left_out", 0))
    return boxed(column(*items, spacing=6)) if items else None


def _ending(stderr: str) -> str:
    """The cause of a failure is in its last lines."""
    return "\n".join(stderr.rstrip()[-_STDERR_CHARACTERS:].split("\n")[-_STDERR_LINES:])


def _made(host: Host, files: list[dict[str, Any]], left_out: int) -> list[Item]:
    sizes = {Path(file["path"]): file["size"] for file in files}
    pictures = [path for path in sizes if path.suffix.lower() in PICTURE_SUFFIXES][:MAX_PICTURES]
    paths = list(dict.fromkeys([*pictures, *sizes]))
    items: list[Item] = []
    for path in paths[:MAX_FILE_ROWS]:
        items += [Picture(path)] if path in pictures else []
        items.append(FileRow(host, path, sizes[path]))
    if rest := paths[MAX_FILE_ROWS:]:
        show = Button("Show folder", lambda: open_path(rest[0].parent), "ghost", "folder")
        items.append(row(Label(f"and {counted(len(rest) + left_out, 'more file')}", "muted"), Stretch(), show))
    return items
