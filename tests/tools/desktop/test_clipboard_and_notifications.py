import sys

import pytest

from aigo_desktop.app import running_app
from aigo_desktop.conversation.results import ErrorKind
from aigo_desktop.tools.desktop.clipboard import MAX_CHARACTERS, clipboard_backend
from tests.support.harness import Harness, until
from tests.support.x_desktop import x_desktop

TEXT = "Grüße, 내일\r\n<b>$HOME</b>\n"


@pytest.fixture(scope="module")
def shared_desktop(tmp_path_factory):
    with x_desktop(tmp_path_factory.mktemp("desktop")) as running:
        yield running


@pytest.fixture
def desktop(shared_desktop, monkeypatch):
    shared_desktop.use(monkeypatch)
    return shared_desktop


async def test_the_clipboard_is_shared_with_other_programs(harness, desktop):
    assert clipboard_backend() == "xclip"
    await harness.output("write_clipboard", text=TEXT)
    await until(lambda: desktop.paste() == TEXT.encode())
    desktop.copy("あした".encode())
    assert (await harness.output("read_clipboard"))["text"] == "あした"
    assert harness.session.provenance.holds_private_data


async def test_a_picture_on_the_clipboard_is_not_text(harness, desktop):
    desktop.copy(b"\x89PNG\r\n")
    assert "other than text" in (await harness.error("read_clipboard")).message


async def test_too_much_text_leaves_the_clipboard_alone(harness, desktop):
    desktop.copy(b"kept")
    assert (await harness.error("write_clipboard", text="a" * (MAX_CHARACTERS + 1))).kind is ErrorKind.TOO_LARGE
    assert desktop.paste() == b"kept"


@pytest.mark.parametrize(
    ("title", "message", "arrives_as"),
    [
        ("Done", "생일 'soon'", ("Done", "생일 'soon'")),
        ("--help", "-5 °C", ("\u2060--help", "\u2060-5 °C")),
        ("Saved", r"C:\new <b> & c", ("Saved", r"C:\new &lt;b&gt; &amp; c")),
        (" ", "😀" * 200, ("AIGO Desktop", "😀" * 127 + "…")),
    ],
    ids=["plain", "dashes", "markup", "long"],
)
async def test_a_notification_reaches_the_daemon_as_text(harness, desktop, title, message, arrives_as):
    await harness.output("send_notification", title=title, message=message)
    newest = desktop.notifications()[0]
    assert (newest["appname"], newest["summary"], newest["body"]) == ("AIGO Desktop", *arrives_as)
    assert not harness.user.requests


class Window:
    clipboard, notified = "", None

    def read_clipboard(self):
        return self.clipboard

    def write_clipboard(self, text):
        self.clipboard = text

    def notify(self, title, message):
        self.notified = (title, message)


@pytest.fixture
def no_back_ends(monkeypatch, tmp_path):
    if sys.platform != "linux":
        pytest.skip("other systems always have a clipboard")
    monkeypatch.setenv("PATH", str(tmp_path))
    if clipboard_backend() == "wsl":
        pytest.skip("so does WSL")


async def test_without_a_back_end_the_window_does_the_work(paths, no_back_ends):
    window = Window()
    async with running_app(paths, window) as app:
        harness = Harness(app)
        await harness.output("write_clipboard", text=TEXT)
        assert (await harness.output("read_clipboard"))["text"] == window.clipboard == TEXT
        await harness.output("send_notification", title="-a", message="<b>")
    assert window.notified == ("-a", "<b>")


async def test_with_neither_the_error_says_so(harness, no_back_ends):
    assert "xclip" in (await harness.error("read_clipboard")).message
    assert (await harness.error("send_notification", title="a", message="b")).kind is ErrorKind.UNAVAILABLE
