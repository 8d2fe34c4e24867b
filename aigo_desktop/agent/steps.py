"""The steps of one run: a reply, then its calls, until the model answers or must be paused."""

import asyncio
import time

from aigo_desktop.agent.context import Context
from aigo_desktop.agent.executor import Executor
from aigo_desktop.agent.recording import write
from aigo_desktop.agent.repeats import PAUSE_AT, Repeats
from aigo_desktop.agent.result_text import READ_MORE, read_more
from aigo_desktop.conversation.events import CallChanged, CallState, Ending, Listener, Outcome
from aigo_desktop.conversation.messages import Conversation, Message, Status, ToolCall
from aigo_desktop.conversation.results import ErrorKind, Failure, ToolResult
from aigo_desktop.storage.conversations import ConversationStore
from aigo_desktop.system.wording import counted
from aigo_desktop.tools.call import Session


class Steps:
    def __init__(
        self,
        conversation: Conversation,
        history: list[Message],
        session: Session,
        context: Context,
        executor: Executor,
        store: ConversationStore,
        listener: Listener,
    ) -> None:
        self._conversation = conversation
        self._history = history
        self._session = session
        self._context = context
        self._executor = executor
        self._store = store
        self._listener = listener
        self._saved_paths = list(conversation.permitted_paths)

    async def take(self, limit: int) -> Outcome:
        repeats = Repeats()
        try:
            for step in range(limit):
                message = await self._context.next_reply()
                if not message.calls:
                    return _ending(message, after_calls=step > 0)
                await self._run_calls(message)
                if await asyncio.to_thread(repeats.note, message) >= PAUSE_AT:
                    names = ", ".join(dict.fromkeys(call.name for call in message.calls))
                    return Outcome(Ending.PAUSED, f"Paused: the model keeps repeating {names} with the same result.")
        except asyncio.CancelledError:
            await self._mark_stopped(self._history[-1])
            raise
        return Outcome(Ending.PAUSED, f"Paused at the limit of {counted(limit, 'step')}.")

    async def _run_calls(self, message: Message) -> None:
        prompt = self._context.prompt
        self._session.offered = prompt.offered
        try:
            for call in message.calls:
                if call.name == READ_MORE.name:
                    tokens = prompt.result_tokens // len(message.calls)
                    await self._settle(message, call, await asyncio.to_thread(read_more, call, self._history, tokens))
            calls = [call for call in message.calls if call.result is None]
            await self._executor.run_batch(self._session, calls, self._listener, lambda call: self._save(message, call))
        finally:
            message.duration = time.time() - message.created_at
            await write(self._store.update, message)

    async def _mark_stopped(self, message: Message) -> None:
        """Stop can also come between a reply and its calls, or between their results and the next reply."""
        if message.calls:
            message.status = Status.STOPPED
            await write(self._store.update, message)
        for call in message.calls:
            if call.result is None:
                stopped = Failure(ErrorKind.CANCELLED, "Stopped by the user.")
                await self._settle(message, call, ToolResult(call.name, error=stopped))

    async def _settle(self, message: Message, call: ToolCall, result: ToolResult) -> None:
        call.result = result
        self._listener(CallChanged(call, CallState.FINISHED))
        await self._save(message, call)

    async def _save(self, message: Message, call: ToolCall) -> None:
        await write(self._store.save_result, message, call)
        if self._saved_paths != self._conversation.permitted_paths:
            self._saved_paths = list(self._conversation.permitted_paths)
            await write(self._store.save, self._conversation)


def _ending(message: Message, after_calls: bool) -> Outcome:
    if message.status is Status.INTERRUPTED:
        return Outcome(Ending.PAUSED, "The reply reached the model's length limit.")
    if message.text.strip() or after_calls:  # some models have nothing to add to a result
        return Outcome(Ending.ANSWERED)
    return Outcome(Ending.FAILED, "The model gave an empty reply. Try again, or choose another model.")
