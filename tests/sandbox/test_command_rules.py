import shlex
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aigo_desktop.conversation.results import ErrorKind, ToolError
from aigo_desktop.sandbox.command_rules import check_paths, check_programs, split_command


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize(
    "rest", ["| wc", "> a", "2>&1", "< a", "&& ls", "; ls", "\nls", "$(ls)", "`ls`", "'a'|wc", "&"]
)
def test_shell_syntax_is_refused(rest, windows):
    with pytest.raises(ToolError, match="needs a shell"):
        split_command(f"ls {rest}", windows=windows)


def test_quoted_it_is_ordinary_text():
    command = """grep -E 'a|b' "it's > $(x)" a\\;b #1 "say \\"a;b\\""\n"""
    assert split_command(command, windows=False) == ["grep", "-E", "a|b", "it's > $(x)", "a;b", "#1", 'say "a;b"']


def test_backslashes_separate_windows_paths():
    command = r'"C:\Program Files\a.exe" sub\a.txt "out\"'
    assert split_command(command, windows=True) == [r"C:\Program Files\a.exe", r"sub\a.txt", "out\\"]


@given(st.lists(st.text(st.characters(exclude_characters="\0"))))
def test_any_quoted_arguments_arrive_unchanged(arguments):
    assert split_command(shlex.join(["echo", *arguments]), windows=False) == ["echo", *arguments]


@given(st.text("ab '\"\\;|$(\n\0"), st.booleans())
def test_any_text_gives_words_or_a_clear_error(command, windows):
    try:
        assert split_command(command, windows=windows)[0]
    except ToolError as error:
        assert error.kind in (ErrorKind.BLOCKED, ErrorKind.INVALID_ARGUMENTS)


@pytest.mark.parametrize(
    "command",
    [
        *(
            "sh",
            "/bin/sh -c ls",
            "bash-5.2",
            "python3.12 a.py",
            "python3.13t",
            "perl5.36-x86_64-linux-gnu",
            "chmod +x a",
        ),
        *("CMD.EXE /c dir", r"'C:\Windows\cmd.exe.'", "PowerShell.exe", "run.BAT", "./build.sh", "busybox sh"),
        *("env A=1 bash", "env -S 'sh -c ls'", "env -Ssh", "xargs -n1 sh", "timeout 5 nice python3"),
        "find . -exec env sh {} +",
    ],
)
def test_shells_and_interpreters_are_blocked_however_spelled(command):
    with pytest.raises(ToolError, match="Use run_python"):
        check_programs(split_command(command, windows=False))


@pytest.mark.parametrize(
    "command", ["gcc main.c", "sha256sum a", "shuf a", "grep python a.py", "find . -name '*.py'", "timeout 5 ./main"]
)
def test_other_programs_are_not_mistaken_for_them(command):
    assert check_programs(split_command(command, windows=False)) is None


@pytest.mark.skipif(sys.platform == "win32", reason="Unix paths")
class TestPaths:
    @pytest.fixture
    def check(self, tmp_path, folder):
        sandbox = tmp_path.resolve() / "box"
        sandbox.mkdir()
        (sandbox / "link").symlink_to(folder)
        return lambda command: check_paths(
            split_command(command.format(box=sandbox, outside=folder)), sandbox, sandbox, ()
        )

    @pytest.mark.parametrize(
        "command",
        [
            *("cat {outside}/a", "cat ../a", "cat a/../../a", "cat link/a", "cat {box}2/a", "ls ~", "grep a {outside}"),
            *("gcc --out=/x", "gcc -o/x", "gcc -I../x", "gcc @/x", "dd of=/x"),
        ],
    )
    def test_one_outside_is_refused_naming_the_sandbox(self, check, command):
        with pytest.raises(ToolError, match=r"is outside the sandbox root \(.*box\)"):
            check(command)

    @pytest.mark.parametrize(
        "command",
        [
            "cat {box}/a sub/../a",
            "gcc -Isub/x -o /dev/null",
            "echo /a",
            "sed /old/d a",
            "grep /api/ a",
            "cut -d/ -f1 a",
        ],
    )
    def test_inside_paths_and_text_with_slashes_pass(self, check, command):
        assert check(command) is None
