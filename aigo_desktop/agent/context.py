"""Gets the next reply from the model: fits the history into its window, and retries what can be retried."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace

from aigo_desktop.agent.backoff import back_off
from aigo_desktop.agent.prompt import ASSUMED_WINDOW, Limits, Prompt
from aigo_desktop.agent.recording import write
from aigo_desktop.agent.reply import ReplyWriter
from aigo_desktop.agent.summary import summarise, summary_end
from aigo_desktop.conversation.events import ContextMeasured, Listener, Notice
from aigo_desktop.conversation.messages import Message, Role
from aigo_desktop.models.directory import Connection
from aigo_desktop.providers.protocol import (
    ChatRequest,
    ContextOverflowError,
    ModelInfo,
    ProviderError,
    TransientError,
    UserTurn,
)
from aigo_desktop.storage.conversations import ConversationStore

_REFUSES_IMAGES = re.compile(r"image|vision|multi-?modal", re.IGNORECASE)
_REFUSES_TOOLS = re.compile(r"not support (tool|function)|support tool use|tool choice requires|--jinja", re.IGNORECASE)
_REFUSES_SIGNATURES = re.compile(r"signature|encrypted.content|thinking`? blocks?|type 'reasoning'", re.IGNORECASE)
_REFUSES_TO_SHOW_REASONING = re.compile(r"reasoning.summar|thinking", re.IGNORECASE)

Connect = Callable[[], Awaitable[Connection]]
Lessons = dict[tuple[str, ModelInfo], int]
"""Windows that servers named when they refused a prompt, by origin and what they had said of the model."""


def limits_of(connection: Connection, lessons: Lessons) -> Limits:
    info = connection.info
    named = lessons.get((connection.provider.origin, info))
    window = min((each for each in (info.context_window, named) if each), default=ASSUMED_WINDOW)
    return Limits(
        window, window, info.supports_images is not False, info.supports_tools is not False, info.can_show_reasoning
    )


class Context:
    """Lasts for one run."""

    def __init__(
        self,
        history: list[Message],
        store: ConversationStore,
        writer: ReplyWriter,
        listener: Listener,
        lessons: Lessons,
        connect: Connect,
        build: Callable[[Connection, Limits], Prompt],
    ) -> None:
        self._history = history
        self._store = store
        self._writer = writer
        self._listener = listener
        self._lessons = lessons
        self._connect = connect
        self._build = build
        self._warned: set[str] = set()
        self._estimate = 0
        self._correction = 0

    async def open(self) -> None:
        self._connection = await self._connect()
        await self._set_limits(limits_of(self._connection, self._lessons))

    async def next_reply(self) -> Message:
        """Only ever repeats a request, never a call: calls run after this has returned."""
        failures, overflowed, compact, last = 0, False, False, self._history[-1]
        while True:
            request = None
            try:
                request = await self._fitted_request(force=compact)
                compact = False
                message = await self._writer.receive(self._connection.provider, request, self._history)
            except TransientError as error:
                failures += 1
                await back_off(error, failures, self._listener)
                self._connection = await self._connect()  # restarts an engine that crashed
                await self._set_limits(self.prompt.limits)
            except ContextOverflowError as error:
                if overflowed:
                    raise
                overflowed = compact = True
                await self._set_limits(self._narrowed(error.window))
            except ProviderError as error:
                if (
                    not request
                    or self._history[-1] is not last
                    or not (limits := self._without_what_was_refused(request, error))
                ):
                    raise
                await self._set_limits(limits)
            else:
                self._note_usage(message)
                return message

    async def _set_limits(self, limits: Limits) -> None:
        self.prompt = await asyncio.to_thread(self._build, self._connection, limits)
        asked = next(message for message in reversed(self._history) if message.role is Role.USER)
        for warning in self.prompt.warnings(asked):
            self._warn(warning)

    def _warn(self, warning: str) -> None:
        if warning not in self._warned:
            self._warned.add(warning)
            self._listener(Notice(warning, lasting=True))

    async def _fitted_request(self, force: bool) -> ChatRequest:
        prompt, history, window = self.prompt, self._history, self.prompt.limits.window
        is_known = window != ASSUMED_WINDOW or self._connection.info.context_window
        # By a count that is too low if anything, since a near miss is better left to the server.
        if is_known and history[-1].role is Role.USER and (tokens := len(history[-1].text) // 5) > window:
            raise ProviderError(
                f"Your message is at least {tokens:,} tokens long, and this model has room for {window:,}. "
                "Shorten it, attach the text as a file, or choose a model with a larger window."
            )
        while True:
            request, self._estimate = await asyncio.to_thread(prompt.request, history)
            if self._estimate + self._correction <= prompt.budget and not force:
                break
            if (end := await asyncio.to_thread(summary_end, history, prompt)) is None:
                break
            self._listener(Notice("Summarising earlier messages to make room…"))
            try:
                history[end].summary = await summarise(history[: end + 1], prompt, self._connection)
            finally:
                self._listener(Notice(""))
            await write(self._store.update, history[end])
            self._correction, force = 0, False
        if self._estimate + self._correction > window:
            self._warn(
                f"This prompt may not fit the model's window of {window:,} tokens. The model may miss part of it."
            )
        self._listener(ContextMeasured(min(self._estimate + self._correction, window), window))
        return request

    def _note_usage(self, message: Message) -> None:
        if counted := message.usage.input_tokens:
            # A count far below the estimate is of a prompt that the server cut, or only of its uncached part.
            self._correction = max(counted - self._estimate, -self._estimate // 3)
            self._listener(ContextMeasured(counted + message.usage.output_tokens, self.prompt.limits.window))

    def _narrowed(self, named: int | None) -> Limits:
        limits = self.prompt.limits
        if named:
            self._lessons[self._connection.provider.origin, self._connection.info] = named
        window = min(named or limits.window, limits.window)
        # If the prompt was thought to fit, the estimate is too low for this text, by an unknown amount.
        usable = window if self._estimate > window else max(self._estimate * 2 // 3, min(window // 2, 2048))
        return replace(limits, window=window, usable=usable)

    def _without_what_was_refused(self, request: ChatRequest, error: ProviderError) -> Limits | None:
        """For a server that tells what it cannot take only by refusing."""
        limits, info = self.prompt.limits, self._connection.info
        has_images = any(isinstance(turn, UserTurn) and turn.images for turn in request.turns)
        if has_images and info.supports_images is None and _REFUSES_IMAGES.search(str(error)):
            return replace(limits, can_see=False)
        if request.tools and info.supports_tools is None and _REFUSES_TOOLS.search(str(error)):
            return replace(limits, can_call=False)
        # Signatures lapse with a change of account, and some with any change to what came before them.
        if limits.unsigned_until < self._history[-1].id and _REFUSES_SIGNATURES.search(str(error)):
            return replace(limits, unsigned_until=self._history[-1].id)
        if limits.shows_reasoning and _REFUSES_TO_SHOW_REASONING.search(str(error)):
            return replace(limits, shows_reasoning=False)
        return None
