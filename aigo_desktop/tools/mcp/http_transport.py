"""Reaches a server over streamable HTTP."""

import asyncio
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

import httpx2
import truststore
from mcp.client.streamable_http import streamable_http_client

from aigo_desktop.conversation.results import ErrorKind, ToolError
from aigo_desktop.system.http import USER_AGENT, is_loopback
from aigo_desktop.tools.mcp.config import ServerConfig
from aigo_desktop.tools.mcp.link import MAX_MESSAGE_BYTES, Link

CONNECT_TIMEOUT = 15


@asynccontextmanager
async def http_transport(config: ServerConfig, link: Link) -> AsyncIterator[Any]:
    async def watch(response: httpx2.Response) -> None:
        """The package reports every HTTP failure in the same words."""
        if response.request.method != "POST" or link.broken.is_set():
            return
        status = response.status_code
        answer = f"{config.host} answered HTTP {status}."
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            advice = "Give it a valid key as a header, such as `Authorization: Bearer <key>`."
            link.break_off(f"{answer} {advice} Signing in through a browser is not supported.", ErrorKind.NETWORK)
        elif status in (HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND) and "mcp-session-id" in response.request.headers:
            link.break_off(f"{answer} It has probably restarted, and did not take the request.", ErrorKind.NETWORK)
        elif response.is_error:
            link.fault = ToolError(ErrorKind.NETWORK, f"{answer} Check that the URL is its streamable HTTP address.")
        else:
            link.fault = None

    client = await asyncio.to_thread(_build_client, config)
    client.event_hooks["response"].append(watch)
    async with (
        client,
        streamable_http_client(config.url, http_client=client, max_sse_event_size=MAX_MESSAGE_BYTES) as streams,
    ):
        yield streams


def _build_client(config: ServerConfig) -> httpx2.AsyncClient:
    headers = httpx2.Headers({"User-Agent": USER_AGENT})
    headers.update({name: value.strip() for name, value in config.headers.items()})
    return httpx2.AsyncClient(
        verify=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        trust_env=not is_loopback(urlsplit(config.url).hostname or ""),
        headers=headers,
        # A stream may rightly stay silent for hours. Each call has its own time limit.
        timeout=httpx2.Timeout(None, connect=CONNECT_TIMEOUT),
    )
