"""One session with a server. Importing this module loads the `mcp` package, which takes seconds."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NoReturn

import httpx2
from mcp import Client, MCPError, types
from mcp.client.subscriptions import ListenNotSupportedError, SubscriptionLost
from mcp.shared.exceptions import ConnectionClosedError

from aigo_desktop import __version__
from aigo_desktop.conversation.results import ErrorKind, Output, ToolError
from aigo_desktop.tools.call import Call
from aigo_desktop.tools.mcp.config import ServerConfig
from aigo_desktop.tools.mcp.http_transport import http_transport
from aigo_desktop.tools.mcp.link import Link
from aigo_desktop.tools.mcp.log import ServerLog
from aigo_desktop.tools.mcp.names import tool_names
from aigo_desktop.tools.mcp.output import to_output
from aigo_desktop.tools.mcp.schemas import SchemaParameters
from aigo_desktop.tools.mcp.stdio_transport import stdio_transport

START_TIMEOUT = 60
SILENCE_TIMEOUT = 300
MAX_TOOLS = 1000
MAX_DESCRIPTION_LENGTH = 4000
MAX_ERROR_LENGTH = 2000
RELIST_PAUSE = 0.5
RESUBSCRIBE_PAUSE = 10


@dataclass(frozen=True)
class RemoteTool:
    name: str
    name_on_server: str
    description: str
    parameters: SchemaParameters


class Connection:
    def __init__(self, server: str, config: ServerConfig, log: ServerLog) -> None:
        self._server = server
        self._config = config
        self._link = Link(log)
        self._tools_changed = asyncio.Event()
        self._client = Client(
            (http_transport if config.url else stdio_transport)(config, self._link),
            client_info=types.Implementation(name="AIGO Desktop", version=__version__),
            message_handler=self._take_notice,
            log_level="info",
            cache=None,
            # By then the call has had its effect, and the model is better off with the answer than without.
            validate_tool_results=False,
        )

    @property
    def broken(self) -> bool:
        return self._link.broken.is_set()

    async def run(self, on_tools: Callable[[list[RemoteTool]], None]) -> NoReturn:
        """Stays connected until it is cancelled, or raises ToolError with the reason why the connection ended."""
        try:
            async with asyncio.timeout(START_TIMEOUT) as starting, self._client, asyncio.TaskGroup() as tasks:
                following = [tasks.create_task(self._subscribe())]
                on_tools(await self._list_tools())
                starting.reschedule(None)
                following.append(tasks.create_task(self._follow_changes(on_tools)))
                await self._link.broken.wait()
                for task in following:
                    task.cancel()
        except Exception as error:
            failure = self._link.fault or self._explain(error)
            self._link.break_off(failure.message, failure.kind)
        finally:
            self._link.break_off("It was stopped.")
        assert self._link.fault
        raise self._link.fault

    async def call(self, call: Call, tool: str, arguments: dict[str, Any]) -> Output:
        silence = asyncio.timeout(SILENCE_TIMEOUT)

        async def on_progress(progress: float, total: float | None, message: str | None) -> None:
            with suppress(RuntimeError):  # The call has just ended.
                silence.reschedule(asyncio.get_running_loop().time() + SILENCE_TIMEOUT)
            call.progress((message or "Working")[:200], min(max(progress / total, 0), 1) if total else None)

        try:
            async with silence:
                result = await self._client.call_tool(tool, arguments, progress_callback=on_progress)
        except TimeoutError as error:
            problem = f"It gave no answer for {SILENCE_TIMEOUT} s. The call may still have had its effect."
            raise self._failure(ErrorKind.TIMEOUT, problem) from error
        except Exception as error:
            if isinstance(error, ConnectionClosedError):
                with suppress(TimeoutError):  # The reason is known a moment later.
                    async with asyncio.timeout(1):
                        await self._link.broken.wait()
                self._link.break_off("The connection was lost.")
            if self.broken and (fault := self._link.fault):
                raise self._failure(fault.kind, f"{fault.message} The next call connects to it again.") from error
            failure = self._explain(error)
            raise self._failure(failure.kind, failure.message) from error
        output = await asyncio.to_thread(to_output, result, call.folders.code_folder)
        if result.is_error:
            raise self._failure(ErrorKind.FAILED, output.get("text") or "It reported an error.", output)
        return output

    def _failure(self, kind: ErrorKind, problem: str, output: Output | None = None) -> ToolError:
        message = self._link.log.redacted(problem)
        if output and len(message) <= MAX_ERROR_LENGTH:
            output.pop("text", None)
        return ToolError(kind, f"MCP server {self._server}: {message[:MAX_ERROR_LENGTH]}", output or None)

    def _explain(self, error: BaseException) -> ToolError:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        match error:
            case ToolError():
                return error
            case TimeoutError():
                problem = f"It did not answer within {START_TIMEOUT} s. If it was still downloading, restart it."
                return ToolError(ErrorKind.TIMEOUT, problem)
            case httpx2.RequestError():
                problem = f"{self._config.host} cannot be reached ({str(error) or type(error).__name__})."
                return ToolError(ErrorKind.NETWORK, f"{problem} Check the URL, and that the server is running.")
            case MCPError(code=types.INVALID_PARAMS):
                return ToolError(ErrorKind.INVALID_ARGUMENTS, error.message)
            case MCPError():
                return ToolError(ErrorKind.FAILED, error.message)
        return ToolError(ErrorKind.FAILED, f"It does not answer as MCP prescribes ({type(error).__name__}: {error}).")

    async def _list_tools(self) -> list[RemoteTool]:
        if self._client.server_capabilities.tools is None:
            return []
        listed: dict[str, types.Tool] = {}
        cursor = None
        for _ in range(MAX_TOOLS):
            page = await self._client.list_tools(cursor=cursor)
            listed |= {tool.name: tool for tool in page.tools}
            if len(listed) > MAX_TOOLS:
                break
            if not (cursor := page.next_cursor):
                return await asyncio.to_thread(self._usable, listed)
        raise ToolError(ErrorKind.TOO_LARGE, f"Its list of tools goes on past {MAX_TOOLS:,}. Set it to offer fewer.")

    def _usable(self, listed: dict[str, types.Tool]) -> list[RemoteTool]:
        tools = []
        for original, name in tool_names(self._server, list(listed)).items():
            tool = listed[original]
            try:
                parameters = SchemaParameters(name, tool.input_schema)
            except ValueError as error:
                self._link.log.note(f"Left out {original}, whose schema is not valid: {error}")
            else:
                description = (tool.description or tool.title or original).strip()[:MAX_DESCRIPTION_LENGTH]
                tools.append(RemoteTool(name, original, description, parameters))
        return tools

    async def _subscribe(self) -> None:
        """Since protocol 2026-07-28 a server announces changes only on request."""
        capability = self._client.server_capabilities.tools
        if capability and capability.list_changed:
            with suppress(ListenNotSupportedError, MCPError):
                while True:
                    with suppress(SubscriptionLost):
                        async with self._client.listen(tools_list_changed=True) as changes:
                            self._tools_changed.set()
                            async for _ in changes:
                                self._tools_changed.set()
                    await asyncio.sleep(RESUBSCRIBE_PAUSE)

    async def _follow_changes(self, on_tools: Callable[[list[RemoteTool]], None]) -> None:
        while await self._tools_changed.wait():
            self._tools_changed.clear()
            try:
                async with asyncio.timeout(START_TIMEOUT):
                    on_tools(await self._list_tools())
            except (MCPError, ToolError, TimeoutError, ValueError) as error:
                self._link.log.note(f"Its new list of tools could not be read: {self._explain(error)}")
            await asyncio.sleep(RELIST_PAUSE)

    async def _take_notice(self, message: types.ServerNotification | Exception) -> None:
        match message:
            case types.ToolListChangedNotification():
                self._tools_changed.set()
            case types.LoggingMessageNotification(params=entry):
                self._link.log.write(f"{entry.level}: {entry.data}\n".encode(errors="replace"))
