import json
import os
import subprocess
import sys

import pytest

from aigo_desktop import __version__
from aigo_desktop.cli.main import COMMANDS, command_parser, window_parser
from tests.support.command import aigo


def imported_by(*arguments):
    done = aigo(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_version():
    assert aigo("--version").stdout == f"aigo {__version__}\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_listed_command_has_help(name):
    assert name in window_parser().format_help()
    assert command_parser(name).format_help().startswith(f"usage: aigo {name}")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tool", "list"], "Did you mean `aigo tools`?"),
        (["--folder", ".", "run", "Hello"], "the command comes first"),
        (["--folder", ""], "must not be empty"),
    ],
)
def test_a_slip_is_explained_and_opens_no_window(arguments, message):
    done = aigo(*arguments)
    assert (done.returncode, message in done.stderr) == (2, True)


def test_the_window_s_flags():
    options = window_parser().parse_args(["--folder", "a", "--folder", "b", "--tools", "x, y,", "--tools", "z"])
    assert (options.folders, options.tools) == (["a", "b"], ["x", "y", "z"])
    assert window_parser().parse_args([]).tools is None


def test_reading_the_window_s_flags_imports_nothing_heavy():
    assert imported_by("--help").isdisjoint({"pydantic", "asyncio", "aigo_desktop.app", "PySide6"})


def test_a_tool_call_imports_neither_qt_nor_the_server():
    modules = imported_by("tools", "call", "get_current_time")
    assert "aigo_desktop.app" in modules
    assert modules.isdisjoint({"PySide6", "qasync", "fastapi", "mcp"})


def test_tools_list(app):
    assert json.loads(aigo("tools", "list", "--json").stdout) == app.registry.listing()
    app.services.settings.set("tools.disabled", ["run_shell"])
    rows = {line.split()[0]: line for line in aigo("tools", "list").stdout.splitlines()}
    assert "switched off" in rows["run_command"] and "in the window" in rows["read_clipboard"]


def test_a_call_reads_standard_input_and_prints_utf8_whatever_the_locale(folder):
    arguments = '\ufeff{"path": "東京.txt", "content": "Grüße"}\r\n'
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = aigo("tools", "call", "write_file", "-", "--folder", folder, input=arguments, env=environment)
    assert (done.returncode, "東京.txt" in done.stdout) == (0, True)
    assert (folder / "東京.txt").read_text("utf-8") == "Grüße"


def test_a_failed_call_prints_its_result_and_exits_1():
    done = aigo("tools", "call", "calculator", "{expression: 1}")
    assert (done.returncode, json.loads(done.stdout)["error"]["kind"]) == (1, "invalid_arguments")


def test_an_error_is_one_line_without_a_traceback(folder):
    done = aigo("tools", "call", "list_directory", "--folder", folder / "missing")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == f"aigo: {folder / 'missing'} is not a folder. Check the path.\n"


def test_a_damaged_database_is_reported_and_left_alone(paths):
    (paths.root / "conversations.db").write_text("damaged " * 100)
    done = aigo("conversations", "list")
    assert (done.returncode, "has not been changed" in done.stderr) == (1, True)
    assert (paths.root / "conversations.db").read_text() == "damaged " * 100


def test_a_data_folder_that_cannot_be_made_is_explained(folder):
    (folder / "file").touch()
    done = aigo("config", "list", env=os.environ | {"AIGO_DATA_DIR": str(folder / "file" / "data")})
    assert (done.returncode, "Set AIGO_DATA_DIR" in done.stderr) == (1, True)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe as another error")
def test_a_reader_that_leaves_early_causes_no_complaint():
    command = [sys.executable, "-m", "aigo_desktop", "config", "list"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
