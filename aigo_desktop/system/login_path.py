"""Finds programs as the user's terminal would. An app started from Finder or a menu gets only a bare PATH."""

import asyncio
import os
import re
import shutil
import sys
from functools import cache
from pathlib import Path

from aigo_desktop.system.process_tree import output_of

LOGIN_SHELL_TIMEOUT = 5
# `printenv`, because fish joins PATH with spaces; marks, because a profile may print anything.
_REPORT_PATH = "echo AIGO_PATH; /usr/bin/printenv PATH; echo AIGO_END"
_REPORTED_PATH = re.compile(r"AIGO_PATH\n(.*)\nAIGO_END")


async def find_program(name: str) -> Path | None:
    """Takes a name or a path. The login shell is asked only when the app's own PATH has no such program."""
    name = os.path.expanduser(name)  # noqa: PTH111, ASYNC240
    found = await asyncio.to_thread(shutil.which, name, path=os.pathsep.join(_absolute(os.get_exec_path())))
    found = found or await asyncio.to_thread(shutil.which, name, path=await search_path())
    return Path(found).absolute() if found else None  # noqa: ASYNC240


async def search_path() -> str:
    """A value for PATH: the app's folders, then the login shell's. Name it in a "not found" error."""
    login = await asyncio.to_thread(_login_folders, os.environ.get("SHELL"), os.environ.get("HOME"))
    return os.pathsep.join(_absolute([*os.get_exec_path(), *login]))


def _absolute(folders: list[str]) -> list[str]:
    return list(dict.fromkeys(folder for folder in folders if Path(folder).is_absolute()))


@cache
def _login_folders(shell: str | None, _home: str | None) -> list[str]:
    """Runs on a thread with a loop of its own, so that the answer outlasts a cancelled caller."""
    if sys.platform == "win32":
        return []
    try:
        # Interactive too, because pyenv, nvm and conda set themselves up in .zshrc and .bashrc.
        command = [shell or "/bin/sh", "-i", "-l", "-c", _REPORT_PATH]
        _, output = asyncio.run(output_of(command, LOGIN_SHELL_TIMEOUT))
    except OSError:
        return []
    reported = _REPORTED_PATH.search(os.fsdecode(output))
    return reported[1].split(os.pathsep) if reported else []
