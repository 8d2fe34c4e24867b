import json
import signal
import sys

import psutil
import pytest

from tests.support import mcp_server
from tests.support.command import aigo
from tests.support.rest import TOOLS, aigo_serve, client_of, execute


async def test_it_serves_on_loopback_with_the_stored_token_and_follows_settings(folder):
    (folder / "notes.txt").write_text("4711")
    with aigo_serve("--folder", folder, DISPLAY="", QT_QPA_PLATFORM="none") as (process, url):
        assert url.startswith("http://127.0.0.1:")
        token = aigo("serve", "--print-token").stdout.strip()
        async with client_of(url, token) as client:
            assert "4711" in (await execute(client, "read_file", path="notes.txt")).json()["output"]["content"]
            aigo("config", "set", "tools.disabled", "read_file")
            assert (await execute(client, "read_file", path="notes.txt")).json()["error"]["kind"] == "blocked"
        second = aigo("serve", "--port", url.rpartition(":")[2])
        assert (second.returncode, "is in use" in second.stderr) == (1, True)
        process.terminate()
        assert token not in process.stdout.read()


async def test_an_mcp_server_s_tools_can_be_called_at_once_and_are_listed(app, folder):
    (folder / "mcp.json").write_text(json.dumps({"mcpServers": {"notes": mcp_server.entry()}}))
    app.services.settings.set("mcp.config_path", str(folder / "mcp.json"))
    with aigo_serve(AIGO_API_TOKEN="made-up-token") as (_, url):
        async with client_of(url, "made-up-token") as client:
            assert "4711" in str((await execute(client, "notes__echo", text="4711")).json()["output"])
            assert "notes__echo" in [tool["name"] for tool in (await client.get(TOOLS)).json()["tools"]]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells another process's limits")
def test_a_low_limit_on_open_files_is_raised():
    this = psutil.Process()
    soft, hard = this.rlimit(psutil.RLIMIT_NOFILE)
    this.rlimit(psutil.RLIMIT_NOFILE, (256, hard))
    try:
        with aigo_serve() as (process, _):
            assert psutil.Process(process.pid).rlimit(psutil.RLIMIT_NOFILE)[0] > 256
    finally:
        this.rlimit(psutil.RLIMIT_NOFILE, (soft, hard))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these signals to one process")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_cleanly_and_it_never_imported_qt(number, capfd):
    with aigo_serve(PYTHONPROFILEIMPORTTIME="1") as (process, _):
        process.send_signal(number)
        assert process.wait(30) == 0
    errors = capfd.readouterr().err
    assert "uvicorn" in errors and "PySide6" not in errors and "Traceback" not in errors
