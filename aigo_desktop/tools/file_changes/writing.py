"""write_file and edit_file."""

import errno
import re
import stat
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from pydantic import Field

from aigo_desktop.changes import disk
from aigo_desktop.changes.steps import Entry, Kind, Step
from aigo_desktop.conversation.previews import Excerpt, Preview
from aigo_desktop.conversation.results import ErrorKind, Output, ToolError
from aigo_desktop.permissions.risk import Risk
from aigo_desktop.system.diffs import count_changes, unified_diff
from aigo_desktop.system.no_follow import open_for_reading
from aigo_desktop.system.plain_text import well_formed
from aigo_desktop.system.text import Decoded, NotTextError, decode
from aigo_desktop.system.wording import counted, readable_size
from aigo_desktop.tools.call import Call
from aigo_desktop.tools.file_changes.applying import carry_out, existing, making_folders, undo_warnings
from aigo_desktop.tools.parameters import AS_WRITTEN, WritePath
from aigo_desktop.tools.tool import Category, tool

MAX_TEXT_SIZE = 50_000_000
MAX_DIFF_IN_RESULT = 20_000
MAX_MATCHES_NAMED = 10
_LINE_END = re.compile(r"\r\n|\n|\r")


@dataclass(frozen=True)
class _Rewrite:
    path: Path
    before: Entry | None
    data: bytes
    old_text: str | None
    """None for a file that cannot be shown as text."""
    new_text: str

    def steps(self) -> list[Step]:
        mode = self.before.mode if self.before else None
        after = Entry(Kind.FILE, len(self.data), mode, digest=disk.digest_of(self.data))
        return [*making_folders([self.path.parent]), Step(self.path, self.before, after, content=self.data)]

    def diff(self) -> str:
        return unified_diff(self.old_text or "", self.new_text, self.path.name, self.path.name)

    def preview(self, call: Call, effect: str, diff: str) -> Preview:
        steps = self.steps()
        read_only = self.before is not None and not (self.before.mode or 0) & stat.S_IWUSR
        return Preview(
            effect,
            notes=tuple(f"Also creates the folder {step.path}." for step in steps[-2:-1]),
            warnings=undo_warnings(call, steps) + ("The file is marked read-only.",) * read_only,
            excerpts=(Excerpt(self.path.name, diff, "diff"),) if diff else (),
            replaces_existing=self.before is not None,
        )


def _plan_write(path: Path, content: str, append: bool, encoding: str | None) -> _Rewrite:
    content = well_formed(content)
    before = disk.look(path)
    if before and append:
        before, data = _read(path)
        old = decode(data, encoding)
        text = old.text + _with_line_ends_of(old.text, content)
        return _Rewrite(path, before, _encoded(old, data, text), old.text, text)
    data = decode(b"", encoding).encode(content)
    if before is None:
        return _Rewrite(path, None, data, "", content)
    old_text = None
    if before.size <= MAX_TEXT_SIZE:
        before, old_data = _read(path)
        with suppress(NotTextError):
            old_text = decode(old_data, encoding).text
    return _Rewrite(path, before, data, old_text, content)


def _preview_write(call: Call, path: Path, content: str, append: bool, encoding: str | None) -> Preview:
    plan = _plan_write(path, content, append, encoding)
    if plan.before is None:
        effect = f"Creates a file of {_lines(content)}."
    elif plan.old_text is None:
        effect = f"Replaces a file of {readable_size(plan.before.size)}, not shown here, with {_lines(content)}."
    elif append:
        effect = f"Adds {_lines(content)} to the end of a file of {_lines(plan.old_text)}."
    else:
        effect = f"Replaces a file of {_lines(plan.old_text)} with {_lines(content)}."
    return plan.preview(call, effect, plan.diff())


@tool(Category.FILESYSTEM, Risk.HIGH, summary="Write {path}", preview=_preview_write)
def write_file(
    call: Call, path: Annotated[WritePath, AS_WRITTEN], content: str, append: bool = False, encoding: str | None = None
) -> Output:
    """Create or replace a text file, or add to its end with append. To change part of a file, use edit_file."""
    plan = _plan_write(path, content, append, encoding)
    carry_out(call, plan.steps())
    return {"path": str(path), "bytes": len(plan.data)}


def _plan_edit(path: Path, old_text: str, new_text: str, replace_all: bool, encoding: str | None) -> _Rewrite:
    before, data = _read(path)
    old = decode(data, encoding)
    # Models write \n whatever the file has, and a file may mix its line ends.
    pattern = r"(?:\r\n|(?<!\r)\n|\r(?!\n))".join(map(re.escape, _LINE_END.split(old_text)))
    _check_matches(path, old.text, re.compile(pattern), replace_all)
    replacement = _with_line_ends_of(old.text, well_formed(new_text))
    if len(replacement) * sum(1 for _ in re.finditer(pattern, old.text)) > MAX_TEXT_SIZE:
        raise ToolError(ErrorKind.TOO_LARGE, f"That would add over {readable_size(MAX_TEXT_SIZE)}. Replace less.")
    text = re.sub(pattern, lambda _: replacement, old.text)
    if text == old.text:
        raise ToolError(ErrorKind.INVALID_ARGUMENTS, "new_text is the same as old_text, so nothing would change.")
    return _Rewrite(path, before, _encoded(old, data, text), old.text, text)


def _check_matches(path: Path, text: str, pattern: re.Pattern[str], replace_all: bool) -> None:
    starts: list[int] = []
    # From the next character on, because overlapping matches are ambiguous too.
    while len(starts) <= MAX_MATCHES_NAMED and (match := pattern.search(text, starts[-1] + 1 if starts else 0)):
        starts.append(match.start())
    if not starts:
        raise ToolError(
            ErrorKind.NOT_FOUND,
            f"old_text is not in {path}. Read the file, and copy the text exactly, with its spaces and line breaks.",
        )
    if len(starts) > 1 and not replace_all:
        lines = ", ".join(str(text.count("\n", 0, start) + 1) for start in starts[:MAX_MATCHES_NAMED])
        times = f"more than {MAX_MATCHES_NAMED}" if len(starts) > MAX_MATCHES_NAMED else len(starts)
        raise ToolError(
            ErrorKind.INVALID_ARGUMENTS,
            f"old_text occurs {times} times in {path} (lines {lines}). "
            "Include more of the text around it, or set replace_all.",
        )


def _preview_edit(
    call: Call, path: Path, old_text: str, new_text: str, replace_all: bool, encoding: str | None
) -> Preview:
    plan = _plan_edit(path, old_text, new_text, replace_all, encoding)
    added, removed = count_changes(diff := plan.diff())
    return plan.preview(call, f"Removes {counted(removed, 'line')} and adds {added:,}.", diff)


@tool(Category.FILESYSTEM, Risk.HIGH, summary="Edit {path}", preview=_preview_edit, reads_private_data=True)
def edit_file(
    call: Call,
    path: Annotated[WritePath, AS_WRITTEN],
    old_text: Annotated[str, Field(min_length=1)],
    new_text: str,
    replace_all: bool = False,
    encoding: str | None = None,
) -> Output:
    """Replace exact text in a file. old_text must occur once, unless replace_all is set."""
    plan = _plan_edit(path, old_text, new_text, replace_all, encoding)
    carry_out(call, plan.steps())
    diff = plan.diff()
    if len(diff) > MAX_DIFF_IN_RESULT:
        diff = diff[:MAX_DIFF_IN_RESULT] + "\n… The rest of the diff is left out.\n"
    return {"path": str(path), "diff": diff}


def _read(path: Path) -> tuple[Entry, bytes]:
    entry = existing(path)
    if entry.size > MAX_TEXT_SIZE:
        raise ToolError(
            ErrorKind.TOO_LARGE,
            f"{path} is {readable_size(entry.size)}, over the {readable_size(MAX_TEXT_SIZE)} that can be edited or "
            "added to. Use run_python with on_folder.",
        )
    with open_for_reading(path) as file:
        data = file.read(entry.size + 1)
    if len(data) != entry.size:
        raise OSError(errno.EBUSY, "Another program is writing to it", str(path))
    return replace(entry, digest=disk.digest_of(data)), data


def _encoded(old: Decoded, old_data: bytes, text: str) -> bytes:
    if old.encode(old.text) != old_data:
        raise NotTextError(f"Saving the file as {old.encoding} would alter other parts of it. Check `encoding`.")
    return old.encode(text)


def _with_line_ends_of(model: str, text: str) -> str:
    pairs = model.count("\r\n")
    counts = {"\n": model.count("\n") - pairs, "\r\n": pairs, "\r": model.count("\r") - pairs}
    return _LINE_END.sub(max(counts, key=counts.__getitem__), text) if any(counts.values()) else text


def _lines(text: str) -> str:
    return counted(text.count("\n") + bool(text and not text.endswith("\n")), "line")
