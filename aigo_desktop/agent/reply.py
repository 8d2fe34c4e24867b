"""Streams one reply into a message, on screen and in the store."""

import asyncio
import time
from contextlib import aclosing, suppress
from dataclasses import dataclass

from aigo_desktop.agent.recording import write
from aigo_desktop.agent.transcript import portable_id
from aigo_desktop.conversation.events import Listener, MessageAdded, MessageFinished, MessageGrew, Notice
from aigo_desktop.conversation.messages import Message, Reasoning, Role, Status, Text, ToolCall, new_id
from aigo_desktop.providers.protocol import (
    CallDelta,
    ChatRequest,
    Provider,
    ProviderError,
    ReasoningDelta,
    Reply,
    TextDelta,
)
from aigo_desktop.storage.conversations import ConversationStore
from aigo_desktop.system.plain_text import well_formed

TICK_SECONDS = 1.0
CALL_NOTICE_TICKS = 2
SILENCE_NOTICE_TICKS = 30


@dataclass
class _Progress:
    grown: bool = False
    """Since the last save."""
    call: CallDelta | None = None


class ReplyWriter:
    def __init__(self, store: ConversationStore, conversation_id: str, listener: Listener) -> None:
        self._store = store
        self._conversation_id = conversation_id
        self._listener = listener

    async def receive(self, provider: Provider, request: ChatRequest, history: list[Message]) -> Message:
        """Adds the reply to `history`, unless it is empty. One that fails after its first word is kept as well."""
        message = Message(Role.ASSISTANT, status=Status.STREAMING, origin=provider.origin, model=request.model)
        status = Status.INTERRUPTED
        try:
            try:
                await write(self._store.append, self._conversation_id, message)
            finally:
                self._listener(MessageAdded(message))
            reply = await self._stream(provider, request, message)
            message.parts, message.usage = reply.parts, reply.usage
            _tidy(message, history)
            if message.calls or not reply.hit_length_limit:
                status = Status.COMPLETE
        except asyncio.CancelledError:
            status = Status.STOPPED
            raise
        except ProviderError as error:
            if message.text.strip():  # trying again unasked would take back what the user has read
                raise ProviderError(f"{error} The reply so far is kept.") from error
            message.parts = []
            raise
        finally:
            message.status, message.duration = status, time.time() - message.created_at
            if not (message.calls or message.text.strip() or message.reasoning.strip()):
                message.parts = []
            history += [message] if message.parts else []
            try:
                await write(self._store.update if message.parts else self._store.remove, message)
            finally:
                self._listener(MessageFinished(message))
        return message

    async def _stream(self, provider: Provider, request: ChatRequest, message: Message) -> Reply:
        progress = _Progress()
        tending = asyncio.create_task(self._tend(message, progress))
        try:
            async with aclosing(provider.stream(request)) as events:
                async for event in events:
                    if isinstance(event, Reply):
                        return event
                    progress.call = event if isinstance(event, CallDelta) else None
                    if not isinstance(event, CallDelta):
                        _extend(message, event)
                        progress.grown = True
                        self._listener(MessageGrew(message))
            raise ProviderError("The model's reply has no end.")
        finally:
            tending.cancel()
            await asyncio.wait([tending])
            with suppress(asyncio.CancelledError):
                tending.result()

    async def _tend(self, message: Message, progress: _Progress) -> None:
        """Saves the reply as it grows, and explains when it seems not to."""
        quiet_ticks, shown = 0, ""
        try:
            while True:
                await asyncio.sleep(TICK_SECONDS)
                quiet_ticks = 0 if progress.grown else quiet_ticks + 1
                notice = ""
                if progress.call and quiet_ticks >= CALL_NOTICE_TICKS:
                    notice = f"Writing a call to {well_formed(progress.call.name[:64]) or 'a tool'}…"
                elif message.parts and quiet_ticks >= SILENCE_NOTICE_TICKS:
                    notice = "The model has gone quiet. You can wait, or stop it and try again."
                if notice != shown:
                    self._listener(Notice(shown := notice))
                if progress.grown:
                    progress.grown = False
                    await write(self._store.update, message)
        finally:
            if shown:
                self._listener(Notice(""))


def _extend(message: Message, delta: TextDelta | ReasoningDelta) -> None:
    kind = Text if isinstance(delta, TextDelta) else Reasoning
    last = message.parts[-1] if message.parts else None
    if isinstance(last, Text | Reasoning) and isinstance(last, kind):
        last.text += well_formed(delta.text)
    else:
        message.parts.append(kind(well_formed(delta.text)))


def _tidy(message: Message, history: list[Message]) -> None:
    """Servers leave ids out, or give every call the same one."""
    taken = {"", *(call.id for earlier in history for call in earlier.calls)}
    for part in message.parts:
        if isinstance(part, ToolCall):
            part.id = portable_id(new_id()) if part.id in taken else part.id
            taken.add(part.id)
        elif isinstance(part, Text | Reasoning):
            part.text = well_formed(part.text)
