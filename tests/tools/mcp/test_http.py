"""Against the `mcp` package's own server, which speaks the newest protocol."""

import asyncio
import socket

import pytest
import uvicorn
from mcp.server.mcpserver import Context, MCPServer
from starlette.responses import Response

from aigo_desktop.conversation.results import ErrorKind
from aigo_desktop.tools.mcp.server import Status
from tests.support.harness import until
from tests.support.mcp_setup import add_server

SIGNED = {"Authorization": "Bearer made-up-key"}


class Remote:
    def __init__(self):
        self.port = 0

    async def start(self):
        tools = MCPServer("remote", log_level="CRITICAL")

        @tools.tool()
        async def grow(context: Context) -> str:
            tools.add_tool(lambda: "new", name="new")
            await context.notify_tools_changed()
            return "grown"

        inner = tools.streamable_http_app()

        async def guarded(scope, receive, send):
            signed = scope["type"] != "http" or (b"authorization", b"Bearer made-up-key") in scope["headers"]
            await (inner if signed else Response(status_code=401))(scope, receive, send)

        listener = socket.create_server(("127.0.0.1", self.port))
        self.port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}/mcp"
        self._server = uvicorn.Server(uvicorn.Config(guarded, log_config=None, timeout_graceful_shutdown=0))
        self._serving = asyncio.create_task(self._server.serve([listener]))
        await until(lambda: self._server.started)

    async def stop(self):
        self._server.should_exit = True
        await self._serving


@pytest.fixture
async def remote():
    remote = Remote()
    await remote.start()
    yield remote
    await remote.stop()


async def test_calls_carry_the_headers_past_any_proxy_and_changes_are_followed(app, harness, remote, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent_proxy:
        monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{silent_proxy.getsockname()[1]}")
        for name in ("NO_PROXY", "no_proxy", "http_proxy"):
            monkeypatch.delenv(name, raising=False)
        await add_server(app, "r", {"url": remote.url + "?key=made-up", "headers": SIGNED})
        assert await harness.output("r__grow") == {"text": "grown"}
    assert harness.preview.effect.endswith(f"at 127.0.0.1:{remote.port}.")
    await until(lambda: app.registry.find("r__new"))


async def test_a_missing_key_and_a_wrong_address_are_told_apart(app, remote):
    unsigned = await add_server(app, "unsigned", {"url": remote.url})
    assert "HTTP 401. Give it a valid key" in unsigned.problem
    astray = await add_server(app, "astray", {"url": remote.url + "x", "headers": SIGNED})
    assert "HTTP 404. Check that the URL" in astray.problem


async def test_a_server_that_went_away_is_found_again(app, harness, remote):
    server = await add_server(app, "r", {"url": remote.url, "headers": SIGNED})
    await remote.stop()
    error = await harness.error("r__grow")
    assert error.kind in (ErrorKind.NETWORK, ErrorKind.UNAVAILABLE)
    assert "cannot be reached" in error.message
    await until(lambda: server.status is Status.FAILED)
    await remote.start()
    assert await harness.output("r__grow") == {"text": "grown"}
