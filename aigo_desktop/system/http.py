"""Shared HTTP clients that honour the system's proxies and certificates."""

import asyncio
import ipaddress
import socket
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from aigo_desktop import __version__

if TYPE_CHECKING:
    import httpx

USER_AGENT = f"AIGO-Desktop/{__version__}"


def free_port() -> int:
    """On loopback, for a server that another process will open."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


class HttpClients:
    """A client costs about 100 ms to build, so each is made once, on first use and off the event loop."""

    def __init__(self) -> None:
        self._clients: dict[bool, httpx.AsyncClient] = {}
        self._building = asyncio.Lock()

    async def client_for(self, url: str) -> "httpx.AsyncClient":
        local = is_loopback(urlsplit(url).hostname or "")
        async with self._building:
            if local not in self._clients:
                self._clients[local] = await asyncio.to_thread(_build_client, local)
        return self._clients[local]

    async def close(self) -> None:
        while self._clients:
            await self._clients.popitem()[1].aclose()


def _build_client(local: bool) -> "httpx.AsyncClient":
    import ssl

    import httpx
    import truststore

    return httpx.AsyncClient(
        verify=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        trust_env=not local,
        headers={"User-Agent": USER_AGENT},
        timeout=httpx.Timeout(60, connect=15),
        # llama.cpp's server drops reused connections, and a new one costs nothing on loopback.
        limits=httpx.Limits(max_keepalive_connections=0 if local else 20),
    )
