"""`aigo run` on a real pseudo-terminal."""

import os
import select
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from aigo_desktop.system.workers import aigo_command
from tests.support.model_server import Paced, Pause, call

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pty")
# Makes the pty the controlling terminal, as a shell does, so that Ctrl+C is a real signal.
LOGIN = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"


class Screen:
    def __init__(self, *arguments):
        self._master, slave = os.openpty()
        command = [sys.executable, "-c", LOGIN, *aigo_command("run", *map(str, arguments))]
        self.process = subprocess.Popen(command, stdin=slave)
        os.close(slave)
        self._received, self._seen = b"", 0

    @property
    def text(self):
        return self._received.decode(errors="replace").replace("\r\n", "\n")

    def expect(self, wanted):
        """Gives what has appeared since the last time, up to `wanted`."""
        deadline = time.monotonic() + 60
        while (found := self.text.find(wanted, self._seen)) < 0:
            assert self._read() and time.monotonic() < deadline, f"{wanted!r} is not in:\n{self.text}"
        start, self._seen = self._seen, found + len(wanted)
        return self.text[start : self._seen]

    def type(self, keys):
        os.write(self._master, keys.encode())

    def answer(self, line):
        question = self.expect("[y/N] ")
        self.type(f"{line}\n")
        return question

    def exit_status(self):
        while self._read():
            pass
        return self.process.wait()

    def close(self):
        os.close(self._master)
        self.process.kill()
        self.process.wait()

    def _read(self):
        if not select.select([self._master], [], [], 1)[0]:
            return True
        with suppress(OSError):  # Linux's way of saying that the other end has closed
            self._received += (data := os.read(self._master, 65536))
            return bool(data)
        return False


@pytest.fixture
def start(model_server, paths, folder):
    model_server.use_in(paths)
    screens = []

    def started(*replies):
        model_server.script(*replies)
        screens.append(Screen("Go", "--folder", folder))
        return screens[-1]

    yield started
    for screen in screens:
        screen.close()


def test_the_question_shows_the_dialog_s_facts_and_y_approves(start, folder, app):
    (folder / "notes.txt").write_text("old line\n" * 100)
    screen = start(call("write_file", path="notes.txt", content="new line\n"), Paced("All done."))
    question = screen.answer("y")
    for fact in ("write_file (high risk)", 'path: "notes.txt"', str(folder / "notes.txt"), "100 lines", "│ -old line"):
        assert fact in question
    assert "always" not in question
    assert (screen.exit_status(), screen.text.count("All done.")) == (0, 1)
    assert (folder / "notes.txt").read_text() == "new line\n"
    assert app.activity.latest()[0].approved_by == "terminal"


def test_neither_enter_nor_typing_ahead_nor_a_hedged_yes_approves(start, folder, model_server):
    screen = start(["Thinking", pause := Pause(), call("write_file", path="a.txt", content="x")], "Very well.")
    screen.expect("Thinking")
    screen.type("y\ny")
    screen.expect("y\ny")
    pause.release()
    screen.answer("yes but elsewhere")
    assert "not one of the answers" in screen.answer("")
    assert (screen.exit_status(), list(folder.iterdir())) == (0, [])
    assert "denied" in model_server.requests[-1].results[0]


def test_one_answer_settles_the_waiting_reads_and_a_reason_reaches_the_model(start, folder, model_server):
    for name in "abc":
        (folder / name).write_text(name)
    writes = [call("write_file", path=name, content="x") for name in "de"]
    screen = start([call("read_file", path=name) for name in "abc"], writes, "Done.")
    assert "remember for this run" in screen.answer("y")
    assert "write_file" in screen.answer("never Not in this folder")
    assert (screen.exit_status(), screen.text.count("Tool Approval")) == (0, 2)
    assert "Not in this folder" in str(model_server.requests[-1].results)


def test_nothing_that_a_model_writes_reaches_the_terminal_as_a_control(start):
    controls = "\x1b[2K\r\x9b1A\u202e\x07"
    options = [{"label": controls, "value": "v", "description": controls}]
    screen = start(
        [
            f"Hi{controls}",
            call("write_file", path=f"a{controls}\nEffect: none", content=f"{controls}\nEffect: none\u200b"),
        ],
        [call(f"unknown{controls}"), call("select_option", question=controls, options=options)],
        f"Bye{controls}",
    )
    question = screen.answer("n")
    screen.expect("Enter for none: ")
    screen.type("\n")
    assert screen.exit_status() == 0
    assert set(screen.text).isdisjoint("\x1b\r\x9b\u202e\x07")
    assert "⟦U+200B⟧" in question
    assert not any(line.strip().startswith("Effect: none") for line in question.splitlines())


def test_a_script_s_changes_are_a_second_question_and_can_be_applied_in_part(start, folder):
    code = "for name in 'abc':\n    open(f'{name}.txt', 'w').write('made')"
    screen = start(call("run_python", code=code, on_folder=folder), "Done.")
    assert screen.answer("y").count("│ for name in 'abc':") == 1
    review = screen.answer("except 2")
    assert "Approve apply_changes?" in review and "b.txt" in review.partition("  2. ")[2].splitlines()[0]
    assert (screen.exit_status(), sorted(file.name for file in folder.iterdir())) == (0, ["a.txt", "c.txt"])


def test_select_option_asks_until_the_answer_is_one_of_them(start, model_server):
    options = [{"label": "Tea", "value": "tea"}, {"label": "Coffee", "value": "coffee", "description": "Strong"}]
    screen = start(call("select_option", question="Which?", options=options), "Enjoy.")
    for answer in ("3\n", "2\n"):
        screen.expect("Enter for none: ")
        screen.type(answer)
    assert (screen.exit_status(), "2. Coffee (Strong)" in screen.text) == (0, True)
    assert "coffee" in model_server.requests[-1].results[0]


def test_ctrl_c_at_the_question_stops_the_run(start, folder, app):
    screen = start(call("write_file", path="a.txt", content="x"))
    screen.expect("[y/N] ")
    screen.type("\x03")
    assert (screen.exit_status(), "Traceback" in screen.text, list(folder.iterdir())) == (130, False, [])
    assert app.activity.latest()[0].outcome == "cancelled"


def test_ctrl_d_denies_this_and_every_later_call(start, folder):
    screen = start(*(call("write_file", path=name, content="x") for name in "ab"), "I could not.")
    screen.expect("[y/N] ")
    screen.type("\x04")
    assert (screen.exit_status(), list(folder.iterdir())) == (0, [])


def test_at_the_step_limit_it_offers_to_continue(start, app):
    app.services.settings.set("chat.max_agent_steps", 1)
    screen = start(call("calculator", expression="1+1"), "Two.")
    assert "Continue?" in screen.answer("y")
    assert (screen.exit_status(), "Two." in screen.text) == (0, True)
