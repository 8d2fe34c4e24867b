"""Finds a Python for the sandbox, and asks it where it really lives."""

import asyncio
import json
import re
import sys
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from pathlib import Path

from aigo_desktop.conversation.results import ErrorKind, ToolError
from aigo_desktop.permissions.folders import may_contain
from aigo_desktop.sandbox.managed_environment import PACKAGES
from aigo_desktop.sandbox.readable import SETTINGS_PLACE
from aigo_desktop.system.login_path import find_program, search_path
from aigo_desktop.system.process_tree import output_of

OLDEST_VERSION = (3, 9)
PROBE_TIMEOUT = 20
PYTHON_SETTING = f"{SETTINGS_PLACE} → Python interpreter path (sandbox.python_path)"
_INSIDE = Path(__file__).with_name("inside")
_NAMES = ("python", "py", "python3") if sys.platform == "win32" else ("python3", "python")
# All that is shown of an installation whose prefix, such as ~/.local, also holds personal files.
_PARTS_OF_A_PREFIX = ("bin", "lib", "lib64", "pyvenv.cfg", "Lib", "DLLs")
_APPLE_DEVELOPER_TOOLS = (Path("/Library/Developer/CommandLineTools"), Path("/Applications/Xcode.app"))


@dataclass(frozen=True)
class Interpreter:
    executable: Path
    version: str
    packages: tuple[str, ...]
    """Those of the managed environment's packages that it has."""
    installation: tuple[Path, ...]
    """What it must read in order to run."""
    user_site: str
    compiled_guard: bytes = field(repr=False)


class _UnusableError(Exception):
    """Its message completes a sentence that starts with the program's name."""


async def find_interpreter(chosen: str, sandbox: Path, app_data: Path) -> Interpreter:
    """The chosen program, or else the first Python on the user's PATH that will do."""
    problems = []
    async for program in _candidates(chosen):
        try:
            return await _probe(program, sandbox, app_data)
        except _UnusableError as problem:
            problems.append(f"{program} {problem}")
    if not problems:
        problems = [f"{chosen} is not a program" if chosen else f"there is none in {await search_path()}"]
    raise ToolError(
        ErrorKind.INTERPRETER_NOT_FOUND,
        f"Python interpreter not found: {'; '.join(problems)}. Name a Python 3 in {PYTHON_SETTING}, "
        "or leave that empty and click “Set up Python” there.",
    )


async def _candidates(chosen: str) -> AsyncIterator[Path]:
    for name in (chosen,) if chosen else _NAMES:
        if (program := await find_program(name)) and (chosen or not _is_apple_placeholder(program)):
            yield program


def _is_apple_placeholder(program: Path) -> bool:
    """Running it would open a dialog that offers the developer tools."""
    is_apples = sys.platform == "darwin" and program == Path("/usr/bin/python3")
    return is_apples and not any(folder.exists() for folder in _APPLE_DEVELOPER_TOOLS)


async def _probe(program: Path, sandbox: Path, app_data: Path) -> Interpreter:
    # The probe runs unconfined, so it must not be something that code could have rewritten.
    places = await asyncio.to_thread(lambda: (program.parent.resolve(), program.resolve()))
    if any(may_contain(sandbox, place) for place in places):
        raise _UnusableError("is inside the sandbox folder, where code could change it")
    try:
        _, answer = await output_of([program, "--version"], PROBE_TIMEOUT)
        if not (version := re.search(rb"Python (3)\.(\d+)", answer)):
            raise _UnusableError("does not report Python 3")
        if (int(version[1]), int(version[2])) < OLDEST_VERSION:
            raise _UnusableError(f"is {version[0].decode()}, and 3.9 or newer is needed")
        sources = (_INSIDE / "guard.py", _INSIDE / "runner.py")
        _, answer = await output_of([program, "-I", _INSIDE / "probe.py", " ".join(PACKAGES), *sources], PROBE_TIMEOUT)
        facts = json.loads(answer.strip().rpartition(b"\n")[2])
    except TimeoutError:
        raise _UnusableError(f"did not answer within {PROBE_TIMEOUT} seconds") from None
    except OSError as error:
        raise _UnusableError(f"could not be started ({error.strerror})") from error
    except ValueError as error:
        raise _UnusableError("is not a working installation") from error
    executable = Path(facts["executable"])
    folders = [Path(folder) for folder in (*facts["prefixes"], facts["user_site"]) if folder]
    installation = await asyncio.to_thread(_installation, folders, app_data)
    return Interpreter(
        executable,
        facts["version"],
        tuple(facts["packages"]),
        (*installation, executable),
        facts["user_site"],
        bytes.fromhex(facts["compiled"]),
    )


def _installation(prefixes: list[Path], app_data: Path) -> list[Path]:
    parts = []
    for prefix in dict.fromkeys(prefixes):
        personal = any(may_contain(prefix.resolve(), folder) for folder in (Path.home().resolve(), app_data))
        # `python -m venv .` makes a project's own folder the prefix.
        if personal or ((prefix / "pyvenv.cfg").exists() and sys.platform != "win32"):
            parts += [part for name in _PARTS_OF_A_PREFIX if (part := prefix / name).exists()]
        else:
            parts.append(prefix)
    return list(dict.fromkeys([*parts, *(part.resolve() for part in parts)]))
