"""Reads from code which files it names, so that only calls that may depend on each other wait."""

import re
from collections.abc import Iterable
from pathlib import PureWindowsPath

from aigo_desktop.sandbox.command_rules import TAKE_NO_FILES, program_name
from aigo_desktop.sandbox.programs import is_path
from aigo_desktop.tools.tool import CodeFootprint

_FILE_NAME = re.compile(r"[^\n%{}]{0,255}\w\.[A-Za-z]\w{0,9}")
_STRING = re.compile(r"""(["'])([^"'\n]{1,255})(?=\1)""")
_OPENED = re.compile(
    r"\b(?:open|Path|mkdir|makedirs|listdir|scandir|walk|chdir|remove|unlink|rmdir|rmtree|rename|copy\w*|move|connect"
    r"|exists|savefig)\(\s*r?" + _STRING.pattern
)
# These run whatever the folder's own files tell them to.
_BUILD_TOOLS = frozenset({"make", "gmake", "nmake", "cmake", "ctest", "ninja", "cargo", "go", "dotnet", "java"})


def script_footprint(code: str, inputs: Iterable[str]) -> CodeFootprint:
    """By its strings, not its syntax: the sandbox's Python may be newer than the app's."""
    strings = [match[2] for match in _STRING.finditer(code) if _FILE_NAME.fullmatch(match[2])]
    opened = [match[2] for match in _OPENED.finditer(code) if match[2] != ":memory:"]
    return CodeFootprint(_names([*strings, *opened, *inputs]))


def command_footprint(words: list[str], working_directory: str) -> CodeFootprint:
    program = program_name(words[0])
    arguments = [] if program in TAKE_NO_FILES else [word.rpartition("=")[2] for word in words[1:]]
    runs_own = program in _BUILD_TOOLS or (is_path(words[0]) and not words[0].startswith(("/usr/", "/bin/")))
    paths = [word for word in arguments if not word.startswith("-") and not word.isdigit()]
    return CodeFootprint(_names([*paths, working_directory]), runs_own)


def _names(paths: Iterable[str]) -> frozenset[str]:
    """Each part of a relative path counts, so that `out/a.txt` waits for the call that makes `out`."""
    parsed = map(PureWindowsPath, paths)
    return frozenset(part.casefold() for path in parsed for part in ((path.name,) if path.anchor else path.parts))
