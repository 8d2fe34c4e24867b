"""Uses an installed `aigo`, from an installer or a wheel, to find what packaging left out.

AIGO_INSTALLED=/usr/bin/aigo pytest -m live tests/live/test_installed_app.py
"""

import json
import os
import subprocess
from contextlib import contextmanager

import docx
import httpx
import openpyxl
import pptx
import pytest
from PIL import Image

from aigo_desktop import __version__
from tests.support import mcp_server
from tests.support.gguf_files import write_babbling_model
from tests.support.harness import until
from tests.support.model_server import call
from tests.support.speech import WORDS, built_model, speak
from tests.support.web_site import WebSite
from tests.support.x_desktop import x_desktop

PROGRAM = os.environ.get("AIGO_INSTALLED")
pytestmark = [
    pytest.mark.live,
    pytest.mark.timeout(900),
    pytest.mark.skipif(not PROGRAM, reason="AIGO_INSTALLED names no installed app"),
]


@pytest.fixture(autouse=True)
def away_from_the_checkout(monkeypatch, folder):
    monkeypatch.delenv("PYTHONPATH")
    monkeypatch.chdir(folder)


def aigo(*arguments):
    done = subprocess.run([PROGRAM, *arguments], input="", capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def output(tool, **arguments):
    return json.loads(aigo("tools", "call", tool, json.dumps(arguments), "--folder", "."))["output"]


@contextmanager
def running(*arguments):
    with subprocess.Popen([PROGRAM, *arguments], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def test_the_catalogue_and_the_small_tools():
    assert aigo("--version") == f"aigo {__version__}\n"
    assert "GB" in aigo("models", "list")
    assert output("calculator", expression="sqrt(2)")["result"].startswith("1.41421")
    assert output("get_current_time", timezone="Asia/Seoul")["iso"].endswith("+09:00")
    assert output("json_query", query="a[0]", json='{"a": [7]}')["result"] == 7


def test_documents_and_tables(folder):
    document, slides, book = docx.Document(), pptx.Presentation(), openpyxl.Workbook()
    document.add_paragraph("Café")
    slides.slides.add_slide(slides.slide_layouts[0]).shapes.title.text = "Café"
    for cells in (("name", "price"), ("Café", 3), ("Tea", 4)):
        book.active.append(cells)
    for name, content in (("a.docx", document), ("a.pptx", slides), ("a.xlsx", book)):
        content.save(folder / name)
        assert "Café" in output("read_file", path=name)["content"]
    for name in ("a.pdf", "a.jpg"):
        Image.new("RGB", (37, 20)).save(folder / name)
    assert output("file_info", path="a.pdf")["pages"] == 1
    assert output("file_info", path="a.jpg")["width"] == 37
    sql = "select sum(price) as total, now() > '2020-01-01' as later from t"
    assert output("sql_query", sql=sql, tables={"t": "a.xlsx"})["rows"] == [{"total": 7, "later": True}]


def test_a_web_page():
    aigo("config", "set", "web.allowed_local_hosts", "127.0.0.1")
    with WebSite() as site:
        site.serve("/", f"<title>Park</title><article><p>{WORDS * 10}</p></article>".encode())
        assert WORDS in output("fetch_url", url=site.url)["content"]


def test_python_runs_under_the_guard(tmp_path):
    (tmp_path / "outside.txt").write_text("private")
    code = f"try: open({str(tmp_path / 'outside.txt')!r})\nexcept OSError: print(6 * 7)"
    assert output("run_python", code=code)["stdout"].strip() == "42"


def test_an_mcp_server_inherits_nothing_of_the_bundle(folder):
    (folder / "mcp.json").write_text(json.dumps({"mcpServers": {"s": mcp_server.entry()}}))
    aigo("config", "set", "mcp.config_path", str(folder / "mcp.json"))
    assert "_internal" not in output("s__environment")["text"]


def test_the_built_in_engine_loads_a_model(folder):
    write_babbling_model(folder / "tiny.gguf")
    aigo("config", "set", "models.llama_server_path", "built-in")
    assert "tiny" in aigo("models", "check", str(folder / "tiny.gguf"))


def test_a_run_changes_a_file_and_is_undone(paths, folder, model_server):
    model_server.use_in(paths)
    model_server.script(call("write_file", path="note.txt", content="héllo"), "Done.")
    run = json.loads(aigo("run", "Write it", "--folder", ".", "--allow", "write_file", "--json"))
    assert (folder / "note.txt").read_text("utf-8") == "héllo"
    aigo("undo", run["conversation_id"])
    assert not (folder / "note.txt").exists()


def test_slow_the_apps_own_python_is_set_up():
    aigo("python", "setup")
    printed = output("run_python", code="import sys, pandas; print(sys.prefix)")["stdout"]
    assert printed.startswith(os.environ["AIGO_DATA_DIR"])


def test_slow_speech_is_transcribed_over_rest(folder, tmp_path_factory):
    aigo("config", "set", "models.speech_model", str(built_model(tmp_path_factory.getbasetemp())))
    headers = {"Authorization": f"Bearer {aigo('serve', '--print-token').strip()}"}
    with running("serve", "--port", "0") as server:
        url = server.stdout.readline().split()[-1] + "/api/v1/audio/transcriptions"
        files = {"file": ("a.wav", speak(folder / "a.wav").read_bytes())}
        heard = httpx.post(url, files=files, data={"model": "whisper-1"}, headers=headers, timeout=300, trust_env=False)
    assert WORDS in heard.text


async def test_slow_the_window_asks_and_then_writes(local_model, folder, tmp_path, monkeypatch):
    with x_desktop(tmp_path) as desktop:
        desktop.use(monkeypatch)
        monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")

        def in_window(title, *action):
            search = ["sleep", "1", "search", "--onlyvisible", "--name", title, "windowfocus", "sleep", "1"]
            return desktop.run("xdotool", *search).returncode == 0 and desktop.run("xdotool", *action)

        with running("--model", local_model, "--folder", ".", "--tools", "write_file"):
            await until(lambda: in_window("AIGO", "type", "Write the word hello to the file note.txt"), timeout=60)
            in_window("AIGO", "key", "Return")
            await until(lambda: in_window("Tool Approval", "sleep", "1"), timeout=600)
            # A real model can name any path on the computer, so only the expected one is approved.
            (conversation,) = json.loads(aigo("conversations", "list", "--json"))["conversations"]
            asked = json.loads(aigo("conversations", "export", conversation["id"], "--format", "json"))["messages"][-1]
            assert [folder / part["arguments"]["path"] for part in asked["parts"]] == [folder / "note.txt"]
            assert not (folder / "note.txt").exists()
            await until(lambda: in_window("Tool Approval", "key", "alt+a"))
            await until(lambda: (folder / "note.txt").exists(), timeout=60)
    assert "hello" in (folder / "note.txt").read_text().lower()
