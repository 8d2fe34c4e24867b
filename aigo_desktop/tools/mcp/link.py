"""What a transport tells the connection that runs on it."""

import asyncio

from aigo_desktop.conversation.results import ErrorKind, ToolError
from aigo_desktop.tools.mcp.log import ServerLog

MAX_MESSAGE_BYTES = 50_000_000


class Link:
    def __init__(self, log: ServerLog) -> None:
        self.log = log
        self.broken = asyncio.Event()
        self.fault: ToolError | None = None
        """The transport's own account of what went wrong, which says more than the protocol's "connection closed"."""

    def break_off(self, reason: str, kind: ErrorKind = ErrorKind.UNAVAILABLE) -> None:
        if not self.broken.is_set():
            self.fault = ToolError(kind, reason)
            self.broken.set()
