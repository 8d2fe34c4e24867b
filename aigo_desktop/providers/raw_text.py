"""Sorts what a server without a parser for its model sends as plain content into reasoning, text and calls."""

import re
from collections.abc import Iterator

from aigo_desktop.conversation.messages import Part, Reasoning, Text
from aigo_desktop.providers.protocol import CallDelta, ReasoningDelta, StreamEvent, TextDelta
from aigo_desktop.providers.text_calls import (
    BARE_JSON,
    CALL_START,
    MARKER,
    MARKERS,
    UNDECIDED,
    Schemas,
    is_quoted,
    split_calls,
)

THINK, END_THINK = "<think>", "</think>"
_BARE_JSON_SO_FAR = re.compile(r'\[?\s*(\{\s*("(n(a(me?)?)?)?)?)?')


class RawText:
    """Holds back whatever may turn out to be a tag or a call, so that neither ever flashes on screen."""

    def __init__(self, schemas: Schemas) -> None:
        self._schemas = schemas
        self._reasoning: list[str] = []
        self._shown: list[str] = []
        self._held = ""
        self._thinking = False
        self._in_call = False

    def feed(self, text: str) -> Iterator[StreamEvent]:
        self._held += text
        if not (self._shown or self._reasoning or self._thinking) and self._held.lstrip().startswith(THINK):
            self._held, self._thinking = self._held.lstrip().removeprefix(THINK), True
        if self._thinking:
            thought, ended, after = self._held.partition(END_THINK)
            end = len(thought) if ended else _unfinished_at(thought, (END_THINK,))
            self._held, self._thinking = thought[end:] + after, not ended
            self._reasoning.append(thought[:end])
            if end:
                yield ReasoningDelta(thought[:end])
        if self._reasoning and not self._shown and not self._thinking:
            self._held = self._held.lstrip()
        if not self._thinking and not self._in_call and (end := self._safe_end()):
            self._shown.append(self._held[:end])
            self._held = self._held[end:]
            yield TextDelta(self._shown[-1])
        if self._in_call:
            yield CallDelta()

    def parts(self) -> list[Part]:
        reasoning, text = "".join(self._reasoning), "".join(self._shown)
        reasoning, text = (reasoning + self._held, text) if self._thinking else (reasoning, text + self._held)
        text, calls = split_calls(text, self._schemas)
        return [*([Reasoning(reasoning.strip())] if reasoning.strip() else []), *([Text(text)] if text else []), *calls]

    def _safe_end(self) -> int:
        held, opening = self._held, self._held.lstrip()
        if not self._shown and (THINK.startswith(opening) or (self._schemas and _BARE_JSON_SO_FAR.fullmatch(opening))):
            return 0
        if not self._schemas:
            return len(held)
        if not self._shown and BARE_JSON.match(held):
            self._in_call = True
            return 0
        for marker in MARKER.finditer(held):
            if UNDECIDED.fullmatch(held, marker.end()):
                return marker.start()
            if CALL_START.match(held, marker.end()) and not is_quoted("".join(self._shown) + held[: marker.start()]):
                self._in_call = True
                return marker.start()
        return _unfinished_at(held, MARKERS)


def _unfinished_at(text: str, tags: tuple[str, ...]) -> int:
    """Where the beginning of a tag stands at the end of the text; its length if none does."""
    for start in range(max(len(text) - max(map(len, tags)) + 1, 0), len(text)):
        if text[start] in "<[" and any(tag.startswith(text[start:]) and tag != text[start:] for tag in tags):
            return start
    return len(text)
