import sys

import pytest

from aigo_desktop.system import login_path
from aigo_desktop.system.login_path import find_program, search_path

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows gives every app the user's whole PATH")


@pytest.fixture
def profile(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SHELL", "/bin/sh")
    return tmp_path / ".profile"


async def test_a_program_that_only_the_profile_knows_is_found_and_the_shell_is_asked_once(profile, tmp_path):
    tool = tmp_path / "my tools" / "hello-tool"
    tool.parent.mkdir()
    tool.touch(0o755)
    profile.write_text('printf Welcome; echo >> "$HOME/logins"; export PATH="$HOME/my tools:.:$PATH"')
    assert await find_program("hello-tool") == tool
    assert await find_program("no-such-tool") is None
    assert "." not in (await search_path()).split(":")
    assert (tmp_path / "logins").read_text() == "\n"


async def test_a_profile_that_hangs_is_given_up_on(profile, monkeypatch):
    monkeypatch.setattr(login_path, "LOGIN_SHELL_TIMEOUT", 0.2)
    profile.write_text("sleep 5")
    assert await search_path() == "/usr/bin:/bin"
