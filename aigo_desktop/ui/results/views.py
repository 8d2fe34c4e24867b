"""Chooses the view for a tool's result. Building one costs the same however large the result is."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from pathlib import Path, PurePath
from typing import Any

from PySide6.QtWidgets import QWidget

from aigo_desktop.conversation.results import Output, ToolResult
from aigo_desktop.system.wording import counted, readable_size
from aigo_desktop.ui.code_result import code_result_highlights, code_result_view
from aigo_desktop.ui.host import Host
from aigo_desktop.ui.kit.banner import Banner
from aigo_desktop.ui.kit.code_view import CodeView
from aigo_desktop.ui.kit.labels import Label
from aigo_desktop.ui.kit.layout import boxed, column
from aigo_desktop.ui.made_files import FileRow, Picture
from aigo_desktop.ui.results.parts import captioned, facts, json_view, links
from aigo_desktop.ui.results.table import Column, Table

MAX_NOTICE_SHOWN = 600
MAX_FILES_SHOWN = 4
_CODE_TOOLS = ("run_python", "run_command")
_FOR_THE_MODEL = ("notice", "next", "truncated")
_TEXT_FIELDS = {
    "fetch_url": "content",
    "http_request": "body",
    "read_clipboard": "text",
    "read_more": "text",
    "audio_transcribe": "text",
}
_FORMAT_WORDS = {
    "sheet": "sheet {}",
    "delimiter": "separated by {}",
    "decimal": "decimal mark {}",
    "date_format": "dates {}",
}
_MARKS = {",": "comma", ";": "semicolon", "\t": "tab", ".": "point", " ": "space"}


def result_view(host: Host, result: ToolResult) -> QWidget | None:
    """What the block shows when it is expanded."""
    if result.tool in _CODE_TOOLS:
        return code_result_view(host, result)
    if not (output := result.output):
        return None
    if "__" in result.tool:
        return _stacked(_from_a_server(host, output))
    if result.success and result.tool in _VIEWS:
        return _VIEWS[result.tool](output)
    field = "diff" if "diff" in output else _TEXT_FIELDS.get(result.tool, "")
    others = {key: value for key, value in output.items() if key not in (field, *_FOR_THE_MODEL, "segments")}
    parts = [facts(others)] if others else []
    if text := output.get(field):
        parts.append(CodeView(text.removesuffix("\n"), "diff" if field == "diff" else "", name=field.capitalize()))
    return _stacked(parts)


def result_highlights(host: Host, result: ToolResult) -> QWidget | None:
    """What the block shows without being expanded."""
    if result.tool in _CODE_TOOLS:
        return code_result_highlights(host, result)
    output = result.output or {}
    parts: list[QWidget] = []
    if result.tool == "generate_image" and result.success:
        path = Path(output["path"])
        parts += [Picture(path), FileRow(host, path, _size_of(path))]
    elif "__" in result.tool:
        parts += [Picture(Path(image["path"])) for image in output.get("images", [])[:1]]
    if notice := output.get("notice"):
        parts.append(Banner(notice[:MAX_NOTICE_SHOWN].replace("`", "") + "…" * (len(notice) > MAX_NOTICE_SHOWN)))
    return _stacked(parts)


def _size_of(path: Path) -> int:
    try:
        return path.lstat().st_size
    except OSError:
        return 0


def _stacked(parts: list[QWidget]) -> QWidget | None:
    return boxed(column(*parts)) if parts else None


def _table(
    output: Output, field: str, noun: tuple[str, str], columns: list[Column], *remarks: str, shown: Sequence[Any] = ()
) -> QWidget:
    rows = output[field]
    if not rows:
        return Label(f"No {noun[1]}", "muted")
    count = counted(len(rows), *noun)
    if output.get("total_rows", len(rows)) > len(rows):
        count = f"{len(rows):,} of {counted(output['total_rows'], *noun)}"
    elif output.get("truncated"):
        count += ", and there are more"
    return captioned(Table(noun[1].capitalize(), columns, shown or rows), " · ".join([count, *remarks]))


def _file_content(output: Output) -> QWidget:
    if not output["content"]:
        return Label("The file is empty", "muted")
    extent = counted(output["pages"], "page") if "pages" in output else counted(output["total_lines"], "line")
    if output["truncated"] or "offset" in output:
        extent = f"Part of {extent}, from line {output.get('offset', 1):,}"
    return captioned(CodeView(output["content"].removesuffix("\n"), name="Content"), extent)


def _listing(output: Output) -> QWidget:
    def kind(entry: Output) -> str:
        return {"directory": "folder", "link": "open"}.get(entry["type"], "file")

    columns = [
        Column("Name", itemgetter("name"), icon=kind, fills=True),
        Column("Size", itemgetter("size"), readable_size),
        Column("Modified", itemgetter("modified"), lambda time: time[:16].replace("T", " ")),
    ]
    return _table(output, "entries", ("item", "items"), columns)


def _paths(output: Output) -> QWidget:
    columns = [
        Column("Name", lambda path: PurePath(path).name, fills=True),
        Column("Folder", lambda path: path.removesuffix(PurePath(path).name), fills=True),
    ]
    return _table(output, "paths", ("item", "items"), columns)


def _matches(output: Output) -> QWidget:
    """The lines around a match are rows too, without the file's name."""
    lines = [
        (match["path"] if number == match["line"] else None, number, text)
        for match in output["matches"]
        for number, text in enumerate(
            [*match["before"], match["text"], *match["after"]], match["line"] - len(match["before"])
        )
    ]
    columns = [
        Column("File", itemgetter(0)),
        Column("Line", itemgetter(1)),
        Column("Text", itemgetter(2), str.strip, fills=True),
    ]
    return _table(output, "matches", ("match", "matches"), columns, shown=lines)


def _rows(output: Output) -> QWidget:
    remarks = [
        _FORMAT_WORDS[key].format(_MARKS.get(value, value))
        for key, value in output.get("format", {}).items()
        if key in _FORMAT_WORDS and isinstance(value, str)
    ]
    columns = [Column(name, itemgetter(name), fills=len(output["columns"]) == 1) for name in output["columns"]]
    return _table(output, "rows", ("row", "rows"), columns, *remarks)


def _memories(output: Output) -> QWidget:
    return _table(output, "memories", ("memory", "memories"), [Column("Memory", itemgetter("text"), fills=True)])


def _search_results(output: Output) -> QWidget:
    found = [(each["title"], each["url"], each["snippet"]) for each in output["results"]]
    return links(found) if found else Label("No results", "muted")


def _calculation(output: Output) -> QWidget:
    remark = f"Rounded from {output['fraction']}" if "fraction" in output else "Rounded" * ("rounded" in output)
    return captioned(CodeView(output["result"], name="Result"), remark)


def _comparison(output: Output) -> QWidget:
    if not output["diff"]:
        return Label("The texts are the same", "muted")
    caption = f"{counted(output['added'], 'line')} added, {output['removed']:,} removed"
    return captioned(CodeView(output["diff"].removesuffix("\n"), "diff", name="Diff"), caption)


def _from_a_server(host: Host, output: Output) -> list[QWidget]:
    parts: list[QWidget] = []
    if text := output.get("text"):
        parts.append(CodeView(text))
    if "structured" in output:
        parts.append(json_view(output["structured"]))
    saved = [*output.get("images", []), *output.get("files", [])]
    parts += [FileRow(host, Path(each["path"]), each["bytes"]) for each in saved[:MAX_FILES_SHOWN]]
    if found := output.get("links"):
        parts.append(links([(each.get("name") or "", each["uri"], each.get("description") or "") for each in found]))
    return parts


_VIEWS: dict[str, Callable[[dict[str, Any]], QWidget]] = {
    "read_file": _file_content,
    "list_directory": _listing,
    "search_files": _paths,
    "search_content": _matches,
    "csv_reader": _rows,
    "sql_query": _rows,
    "json_query": lambda output: json_view(output["result"]),
    "calculator": _calculation,
    "diff_text": _comparison,
    "web_search": _search_results,
    "search_memory": _memories,
}
