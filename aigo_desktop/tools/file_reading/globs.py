"""Matches file names as people mean them: at any depth, whatever the case or accent form."""

import fnmatch
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

from aigo_desktop.conversation.results import ErrorKind, ToolError

MAX_LENGTH = 1000
MAX_ALTERNATIVES = 100
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")

_Part = Callable[[str], object] | None
"""Tests one name; None stands for `**`."""


class Glob:
    def __init__(self, pattern: str, root: Path, loose: bool = False) -> None:
        """If `loose`, a pattern without wildcards may be any part of a name."""
        if len(pattern) > MAX_LENGTH:
            raise ToolError(ErrorKind.TOO_LARGE, f"A file pattern may have {MAX_LENGTH:,} characters.")
        pattern = _folded(pattern.strip().replace("\\", "/")).removeprefix(_folded(root.as_posix()) + "/")
        if pattern.startswith(("/", "~/")) or pattern[1:3] == ":/" or ".." in pattern.split("/"):
            raise ToolError(ErrorKind.INVALID_ARGUMENTS, "Give the folder as `path`, and a pattern such as *.pdf.")
        self._alternatives = [_parts(each, loose) for each in _expanded(pattern)]

    def matches(self, prefix: str, name: str) -> bool:
        name = _folded(name)
        return any(
            last(name) and (not folders or _fits(folders, _folded(prefix).split("/")[:-1]))
            for folders, last in self._alternatives
        )


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text).casefold()


def _expanded(pattern: str) -> list[str]:
    patterns, done = [pattern], []
    while patterns:
        each = patterns.pop()
        if braces := _BRACES.search(each):
            patterns += [each[: braces.start()] + part.strip() + each[braces.end() :] for part in braces[1].split(",")]
        else:
            done.append(each)
        if len(patterns) + len(done) > MAX_ALTERNATIVES:
            raise ToolError(ErrorKind.TOO_LARGE, f"A file pattern may have {MAX_ALTERNATIVES} alternatives.")
    return done


def _parts(pattern: str, loose: bool) -> tuple[list[_Part], Callable[[str], object]]:
    *folders, last = [part for part in pattern.split("/") if part] or ["*"]
    if last == "**":
        folders, last = [*folders, "**"], "*"
    elif loose and not folders and not {"*", "?"} & set(last):
        return [], lambda name: last in name or fnmatch.fnmatchcase(name, last)
    tests = [None if part == "**" else _test(part) for part in folders if part != "."]
    return tests, _test(last)


def _test(part: str) -> Callable[[str], object]:
    # Real names hold brackets, as in "scan [1].pdf", so the literal reading counts too.
    return re.compile(f"{fnmatch.translate(part)}|{fnmatch.translate(part.replace('[', '[[]'))}").match


def _fits(parts: list[_Part], names: list[str]) -> bool:
    reached = {0}
    for part in parts:
        if part is None:
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {index + 1 for index in reached if index < len(names) and part(names[index])}
        if not reached:
            return False
    return len(names) in reached
