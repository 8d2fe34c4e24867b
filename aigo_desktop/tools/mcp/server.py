"""One configured server: its state, and its connection while it has one."""

import asyncio
import importlib
from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from aigo_desktop.conversation.results import ErrorKind, Output, ToolError
from aigo_desktop.system.wording import counted
from aigo_desktop.tools.call import Call
from aigo_desktop.tools.mcp.config import ServerConfig
from aigo_desktop.tools.mcp.log import ServerLog

if TYPE_CHECKING:
    from aigo_desktop.tools.mcp.connection import Connection, RemoteTool

STOP_PATIENCE = 2
MAX_PROBLEM_LENGTH = 2000


class Status(StrEnum):
    OFF = "off"
    STARTING = "starting"
    READY = "ready"
    FAILED = "failed"


class Server:
    def __init__(self, name: str, config: ServerConfig, linked: bool, on_change: Callable[["Server"], None]) -> None:
        self.name = name
        self.config = config
        self.linked = linked
        """It comes from the file that `mcp.config_path` names, which the app never writes."""
        self.status = Status.OFF
        self.problem = ""
        self.tools: list[RemoteTool] = []
        """They stay after a crash, so that the next call can start the server again."""
        self.log = ServerLog()
        self._on_change = on_change
        self._connection: Connection | None = None
        self._task: asyncio.Task[None] | None = None
        self._settled = asyncio.Event()
        self._settled.set()
        self._switching = asyncio.Lock()
        self._closed = False

    def begin(self) -> None:
        """Starts connecting, unless it has been tried before."""
        if self.status is Status.OFF:
            self._connect()

    async def settled(self) -> None:
        await self._settled.wait()

    async def restart(self) -> None:
        """Returns without waiting for the new connection."""
        async with self._switching:
            await self._disconnect()
            self._connect()

    async def close(self) -> None:
        self._closed = True
        async with self._switching:
            await self._disconnect()
        self._enter(Status.OFF)

    async def call(self, call: Call, tool: str, arguments: dict[str, Any]) -> Output:
        async with self._switching:
            if self.status is Status.FAILED or (self._connection and self._connection.broken):
                await self._disconnect()
                self._connect()
        if self.status is Status.STARTING:
            call.progress(f"Starting {self.name}", None)
        await self.settled()
        if self.status is not Status.READY or self._connection is None:
            problem = self.problem or "It was changed or switched off in Settings → Tools & Extensions."
            raise ToolError(ErrorKind.UNAVAILABLE, f"MCP server {self.name} is not running. {problem}")
        return await self._connection.call(call, tool, arguments)

    def _connect(self) -> None:
        if not (self._closed or self.config.disabled):
            self._task = asyncio.create_task(self._run())
            self._enter(Status.STARTING)

    async def _disconnect(self) -> None:
        # Cancelled again and again, because a server that hangs can also hold up the goodbye.
        while self._task and self._task.cancel():
            await asyncio.wait([self._task], timeout=STOP_PATIENCE)
        self._connection = None

    async def _run(self) -> None:
        self.log.note("Starting.")
        try:
            config = self.config.expanded()
            self.log.hide_secrets_of(config)
            module = await asyncio.to_thread(importlib.import_module, "aigo_desktop.tools.mcp.connection")
            self._connection = connection = module.Connection(self.name, config, self.log)
            await connection.run(self._take_tools)
        except Exception as error:  # Whatever it is, those who wait for this server must hear of it.
            self._fail(str(error))

    def _take_tools(self, tools: "list[RemoteTool]") -> None:
        if self.status is not Status.READY or len(tools) != len(self.tools):
            self.log.note(f"It offers {counted(len(tools), 'tool')}.")
        self.tools = tools
        self._enter(Status.READY)

    def _fail(self, problem: str) -> None:
        self.log.note(problem)
        self._enter(Status.FAILED, self.log.redacted(problem)[:MAX_PROBLEM_LENGTH])

    def _enter(self, status: Status, problem: str = "") -> None:
        self.status, self.problem = status, problem
        if status is Status.STARTING:
            self._settled.clear()
        else:
            self._settled.set()
        self._on_change(self)
