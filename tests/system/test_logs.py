import os
import subprocess
import sys

import pytest

from aigo_desktop.system.logs import MAX_FILE_BYTES, MAX_FILES, log_files, without_keys

PRELUDE = """
import asyncio, logging, sys, threading
from pathlib import Path
from aigo_desktop.system.logs import conceal, show_unexpected_errors, start_logging
start_logging(Path(sys.argv[1]), "test")
show_unexpected_errors(print)
log = logging.getLogger("aigo_desktop.sample")
"""


def shown_by(script, folder, **environment):
    command = [sys.executable, "-c", PRELUDE + script, folder]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment).stdout.splitlines()


@pytest.mark.parametrize(
    "line",
    [
        "Authorization: Bearer made-up-123",
        "{'x-api-key': 'made-up-123'}",
        '{"access_token":"made-up-123"}',
        "GET http://localhost/models?key=made-up-123&alt=sse",
        "proxy http://me:made-up-123@localhost:3128",
        "Incorrect API key sk-made-up-1234567890abcdef.",
    ],
)
def test_what_looks_like_a_key_is_hidden(line):
    assert "made-up" not in without_keys(line) and "[hidden]" in without_keys(line)


def test_ordinary_lines_are_left_alone():
    line = "KeyError: 'content' at http://localhost:8080/v1, max_tokens=100000, task-runner-with-a-long-name"
    assert without_keys(line) == line


def test_exceptions_from_anywhere_are_shown_and_logged_without_keys(paths):
    script = """
def fail(text):
    raise RuntimeError(text)
conceal("stored-" + "value")
thread = threading.Thread(target=fail, args=["thread stored-" + "value"])
thread.start()
thread.join()
async def main():
    asyncio.get_running_loop().call_soon(fail, "loop")
    await asyncio.sleep(0)
asyncio.run(main())
log.warning("expected", exc_info=OSError("not shown"))
fail("main given-" + "value")
"""
    shown = shown_by(script, paths.logs, AIGO_API_KEY="given-value")
    assert shown == ["RuntimeError: thread [hidden]", "RuntimeError: loop", "RuntimeError: main [hidden]"]
    (file,) = log_files(paths.logs)
    assert file.read_text().count("Traceback") == 3
    assert "-value" not in file.read_text()


def test_a_quiet_run_writes_no_file(paths):
    assert shown_by("print('ran')", paths.logs) == ["ran"]
    assert log_files(paths.logs) == []


def test_files_rotate_and_the_oldest_go(paths):
    paths.logs.mkdir()
    for number in range(MAX_FILES + 5):
        (paths.logs / f"{number}.log").touch()
        os.utime(paths.logs / f"{number}.log", (number, number))
    shown_by("for number in range(350): log.info('%d %s', number, 'word ' * 2000)", paths.logs)
    files = log_files(paths.logs)
    assert len(files) <= MAX_FILES + 1
    assert all(file.stat().st_size <= MAX_FILE_BYTES for file in files)
    assert "349 word" in files[0].read_text()
    assert not (paths.logs / "0.log").exists() and (paths.logs / f"{MAX_FILES}.log").exists()
