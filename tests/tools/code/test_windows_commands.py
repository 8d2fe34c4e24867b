import os
import sys

import pytest

from aigo_desktop.conversation.results import ErrorKind

pytestmark = [
    pytest.mark.usefixtures("sandbox"),
    pytest.mark.skipif(sys.platform != "win32", reason="Windows programs"),
]


async def test_a_program_runs_with_switches_and_backslashes(harness, sandbox):
    (sandbox / "from here").mkdir()
    (sandbox / "from here" / "a.txt").write_text("a")
    output = await harness.output("run_command", command=r'XCOPY "from here\a.txt" . /Y')
    assert output["files"] == [{"path": str(sandbox / "a.txt"), "size": 1}]


async def test_shells_batch_files_and_outside_paths_are_blocked(harness, sandbox):
    (sandbox / "build.bat").write_text("echo ran")
    for command in (f"{os.environ['COMSPEC']} /c dir", r".\build", r"xcopy C:\Windows\win.ini .", r"xcopy ..\a ."):
        assert (await harness.error("run_command", command=command)).kind is ErrorKind.BLOCKED, command
