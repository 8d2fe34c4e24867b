"""What run_command accepts: one program, no shell, and no path outside the sandbox folder."""

import os
import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath

from aigo_desktop.conversation.results import ErrorKind, ToolError

_WINDOWS = sys.platform == "win32"
_SHELL_SYNTAX = re.compile(r"&&|\|\||\$\(|[|<>;&`\n\r]")
_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.""", re.DOTALL)
_QUOTED_ON_WINDOWS = re.compile(r"""'[^']*'|"[^"]*\"""")

_SHELLS = "sh ash bash rbash dash zsh ksh mksh csh tcsh fish nu xonsh busybox toybox cmd command powershell pwsh wsl"
_INTERPRETERS = """python pythonw py pyw pypy ipython pip uv uvx conda perl ruby irb node nodejs npm npx deno bun php
    lua luajit tclsh wish expect rscript julia awk gawk mawk nawk osascript cscript wscript mshta rundll"""
_PERMISSION_CHANGERS = """chmod chown chgrp chattr chflags setfacl setcap icacls cacls takeown attrib sudo su doas
    pkexec runas"""
_BLOCKED = {
    **dict.fromkeys(_SHELLS.split(), "is a shell"),
    **dict.fromkeys(_INTERPRETERS.split(), "is an interpreter, or starts one"),
    **dict.fromkeys(_PERMISSION_CHANGERS.split(), "changes permissions"),
}
_SCRIPT_SUFFIXES = (".bat", ".cmd", ".ps1", ".vbs", ".wsf", ".sh", ".bash", ".zsh", ".py", ".pyw", ".pl", ".rb")
_VERSION = re.compile(r"[-.]?\d[\d.]*[a-z]?(-.*)?$")
# These run a program that is named among their arguments.
_LAUNCHERS = """env xargs nice nohup time timeout stdbuf setsid ionice chrt taskset flock watch strace ltrace script
    unshare chroot arch xcrun caffeinate parallel start forfiles"""
_FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
# To these, an argument with a slash is only text.
TAKE_NO_FILES = frozenset({"echo", "printf", "tr", "expr", "basename", "dirname", "seq", "sleep"})
_TAKE_PATTERNS = frozenset({"grep", "egrep", "fgrep", "rg", "sed"})
_WINDOWS_SWITCH = re.compile(r"/[\w?-]+(?::(.*))?")


def split_command(command: str, *, windows: bool = _WINDOWS) -> list[str]:
    """Quotes work as in a Unix shell, except that on Windows a backslash is only a path's separator."""
    command = command.strip()
    unquoted = (_QUOTED_ON_WINDOWS if windows else _QUOTED).sub("_", command)
    if found := _SHELL_SYNTAX.search(unquoted):
        syntax = "A line break" if found[0] in "\r\n" else f"“{found[0]}”"
        raise ToolError(
            ErrorKind.BLOCKED,
            f"{syntax} needs a shell, and run_command runs one program without one. Make one call for each step, "
            "quote the character if it is only text, or use run_python.",
        )
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", "" if windows else "\\"
    try:
        words = list(lexer)
    except ValueError as error:
        raise ToolError(ErrorKind.INVALID_ARGUMENTS, f"command: {error}. Check its quotes and backslashes.") from error
    if not words or not words[0] or "\0" in command:
        raise ToolError(ErrorKind.INVALID_ARGUMENTS, "command: must name a program and hold no NUL, as in `ls -l`.")
    return words


def program_name(word: str) -> str:
    """The same for every way of writing one program: `/bin/ls`, `LS.EXE`."""
    return PureWindowsPath(word).name.casefold().rstrip(". ").removesuffix(".exe").removesuffix(".com")


def check_programs(words: Sequence[str]) -> None:
    launched = [words[0]]
    if program_name(words[0]) in _LAUNCHERS.split():
        # `env -S "sh -c …"` holds a whole command in one argument.
        launched += [part for word in words[1:] for part in re.split(r"^-S|^--split-string=|\s+", word)]
    elif program_name(words[0]) == "find":
        for index, word in enumerate(words[:-1]):
            if word in _FIND_ACTIONS:
                check_programs(words[index + 1 :])
    for word in launched:
        name = program_name(word)
        reason = _BLOCKED.get(name) or _BLOCKED.get(_VERSION.sub("", name))
        if reason or name.endswith(_SCRIPT_SUFFIXES):
            raise blocked_program(word, reason or "is a script")


def blocked_program(name: str, reason: str) -> ToolError:
    return ToolError(
        ErrorKind.BLOCKED, f"{name} {reason}, which run_command does not allow. Use run_python to run Python code."
    )


def check_paths(words: Sequence[str], start: Path, sandbox: Path, also_allowed: Sequence[Path]) -> None:
    """Blocks."""
    program = program_name(words[0])
    if program in TAKE_NO_FILES:
        return
    for word in words[1:]:
        for written in _possible_paths(word):
            path = Path(os.path.realpath(start / os.path.expanduser(written)))  # noqa: PTH111
            if written == os.devnull or any(path.is_relative_to(folder) for folder in (sandbox, *also_allowed)):
                continue
            is_pattern = program in _TAKE_PATTERNS and not os.path.lexists(path)
            if not is_pattern and (program, written) != ("cut", "/"):
                raise outside_sandbox("path", written, sandbox)


def outside_sandbox(what: str, written: str, sandbox: Path) -> ToolError:
    return ToolError(
        ErrorKind.BLOCKED,
        f"{what} '{written}' is outside the sandbox root ({sandbox}). Copy what is needed in with copy_file, "
        "or use run_python with `inputs`.",
    )


def _possible_paths(word: str) -> Iterator[str]:
    if _WINDOWS and (switch := _WINDOWS_SWITCH.fullmatch(word)):
        yield switch[1] or "."
        return
    yield word
    if "=" in word:
        yield word.partition("=")[2]
    if attached := re.match(r"(?:-[A-Za-z]|@)((?:[/\\~]|\.\.|[A-Za-z]:[/\\]).*)", word):
        yield attached[1]
