"""A private X screen and D-Bus session with a notification daemon, for real clipboards and notifications."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest

from tests.support.programs import require_program

# A bus that starts no service by itself.
BUS = """<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""


class XDesktop:
    def __init__(self):
        self.variables = {}

    def use(self, monkeypatch):
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        for name, value in self.variables.items():
            monkeypatch.setenv(name, value)

    def run(self, *command, **options):
        return subprocess.run(command, env=os.environ | self.variables, timeout=30, **options)

    def copy(self, data):
        self.run("xclip", "-selection", "clipboard", input=data, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        wait_until(lambda: self.paste() == data)

    def paste(self):
        return self.run("xclip", "-selection", "clipboard", "-o", capture_output=True).stdout

    def notifications(self):
        """What the daemon received, newest first."""
        self.run("dunstctl", "close-all", check=True)
        history = json.loads(self.run("dunstctl", "history", capture_output=True, check=True).stdout)
        return [{name: field["data"] for name, field in entry.items()} for entry in history["data"][0]]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


@contextmanager
def x_desktop(folder):
    if sys.platform != "linux":
        pytest.skip("needs X and D-Bus")
    for program in ("Xvfb", "xclip", "dbus-daemon", "dunst", "dunstctl", "notify-send"):
        require_program(program)
    desktop = XDesktop()
    with ExitStack() as stack:

        def start(*command):
            environment = os.environ | desktop.variables
            environment.pop("WAYLAND_DISPLAY", None)
            process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.terminate)
            return process.stdout

        desktop.variables["DISPLAY"] = ":" + start("Xvfb", "-displayfd", "1", "-noreset").readline().decode().strip()
        (folder / "bus.conf").write_text(BUS)
        bus = start("dbus-daemon", f"--config-file={folder / 'bus.conf'}", "--print-address")
        desktop.variables["DBUS_SESSION_BUS_ADDRESS"] = bus.readline().decode().strip()
        (folder / "dunstrc").write_text("[global]\n")
        start("dunst", "-config", folder / "dunstrc")
        wait_until(lambda: desktop.run("dunstctl", "count", capture_output=True).returncode == 0)
        yield desktop
