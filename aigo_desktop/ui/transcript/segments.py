"""Splits growing Markdown into prose and fenced code, so that only the last piece ever needs drawing again."""

import re
from dataclasses import dataclass

# Prose is drawn again whole while it grows, so it is closed at the first clean break after this many characters.
PROSE_CHUNK = 900

_OPENING_FENCE = re.compile(r"( *(?:(?:[-*+]|\d+[.)]) +)?)(`{3,}(?=[^`]*$)|~{3,}) *([\w+#.-]*)")
_MAYBE_FENCE = re.compile(r" *(`+[^`]*|~+.*| *)$")
_LIST_ITEM = re.compile(r"([-*+]|\d+[.)]) ")


@dataclass
class Segment:
    text: str = ""
    language: str | None = None
    """None for prose."""
    closed: bool = False


class Segmenter:
    """The result depends only on the whole text, never on the pieces in which it arrived."""

    def __init__(self) -> None:
        self.segments: list[Segment] = []
        self._line = ""
        self._fence = ""
        self._indent = 0

    def feed(self, text: str) -> None:
        *lines, self._line = (self._line + text).split("\n")
        for line in lines:
            self._take(line.removesuffix("\r"))

    def finish(self) -> None:
        if self._line:
            self.feed("\n")
        self._close()

    def visible(self) -> list[Segment]:
        """With the unfinished line, unless that may yet turn out to be a fence."""
        if _MAYBE_FENCE.match(self._line) and (self._fence or self._line.lstrip().startswith(("``", "~~~"))):
            return self.segments
        if not self._line.strip():
            return self.segments
        if (last := self._open_segment()) is None:
            return [*self.segments, Segment(self._line)]
        return [*self.segments[:-1], Segment(last.text + self._dedent(self._line), last.language)]

    def _take(self, line: str) -> None:
        if self._fence:
            bare = line.strip()
            shallow = len(line) - len(line.lstrip()) <= self._indent + 3
            if shallow and bare.startswith(self._fence) and not bare.strip(self._fence[0]):
                self._close()
            else:
                self.segments[-1].text += self._dedent(line) + "\n"
        elif fence := _OPENING_FENCE.match(line):
            if fence[1].strip():
                self._take(fence[1])
            self._close()
            self._indent, self._fence = len(fence[1]), fence[2]
            self.segments.append(Segment(language=fence[3]))
        elif (prose := self._open_segment()) and not _is_clean_break(prose.text, line):
            prose.text += line + "\n"
        elif line.strip():
            self._close()
            self.segments.append(Segment(line + "\n"))

    def _open_segment(self) -> Segment | None:
        return self.segments[-1] if self.segments and not self.segments[-1].closed else None

    def _close(self) -> None:
        if self.segments:
            self.segments[-1].closed = True
        self._fence, self._indent = "", 0

    def _dedent(self, line: str) -> str:
        return line[: self._indent].lstrip(" ") + line[self._indent :]


def _is_clean_break(before: str, line: str) -> bool:
    # A list may number every item "1.", and would start counting again.
    if len(before) < PROSE_CHUNK or not line[:1].strip() or line.startswith(("1.", "1)")):
        return False
    return before.endswith("\n\n") or (len(before) > 3 * PROSE_CHUNK and bool(_LIST_ITEM.match(line)))
