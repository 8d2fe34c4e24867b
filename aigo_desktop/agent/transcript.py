"""Turns stored messages into turns that every provider accepts, whoever wrote them and however they ended.

A message gives the same bytes on every step, so that the provider's cache keeps serving it.
"""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

from aigo_desktop.agent import repeats
from aigo_desktop.agent.attachments import user_turn
from aigo_desktop.agent.result_text import READ_MORE, cut, reference_to, render
from aigo_desktop.agent.tokens import fair_share, head_of, tokens_in, turn_tokens
from aigo_desktop.conversation.arguments import arguments_or_empty
from aigo_desktop.conversation.messages import Message, Reasoning, Role, Text, ToolCall
from aigo_desktop.providers.protocol import AnsweredCall, ModelTurn, Turn, UserTurn

SUMMARY_HEADING = "[Summary of the conversation so far]"
CONTINUE = UserTurn("Your reply was cut off. Continue from exactly where it stopped, without repeating anything.")
# Mistral's API and Gemma's template refuse a user's message straight after a result.
NO_REPLY = ModelTurn((Text("(Stopped before I could reply.)"),))


@dataclass(frozen=True)
class Reader:
    """The model that the turns are for."""

    origin: str
    model: str
    can_see: bool
    has_tools: bool
    result_tokens: int
    """For all the results of one step."""
    unsigned_until: int


@dataclass(frozen=True)
class Entry:
    """One message, ready to send."""

    turns: tuple[Turn, ...]
    tokens: int
    pages: bool = False
    """It holds a result that was cut."""


class Transcript:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._entries: dict[int, Entry] = {}
        self._repeats = repeats.Repeats()

    def entry(self, message: Message) -> Entry:
        """Blocks. Ask for messages in their order, and only once they are finished."""
        if message.id not in self._entries:
            if message.role is Role.USER:
                self._repeats = repeats.Repeats()
                turn = user_turn(message, self._reader.can_see)
                self._entries[message.id] = Entry((turn,), turn_tokens(turn))
            else:
                self._entries[message.id] = self._model_entry(message)
        return self._entries[message.id]

    def entries(self, history: Sequence[Message]) -> list[Entry]:
        """From the latest summary on. The request that is being worked on stays word for word."""
        start = after_summary(history)
        rest = [self.entry(message) for message in history[start:]]
        if not start:
            return rest
        # It may have been written for a model with a far larger window.
        summary = head_of(history[start - 1].summary, self._reader.result_tokens)
        opening = [UserTurn(f"{SUMMARY_HEADING}\n{summary}")]
        if start == len(history) or history[start].role is not Role.USER:
            asked = [message for message in history[:start] if message.role is Role.USER][-1:]
            opening += [user_turn(message, self._reader.can_see) for message in asked]
            opening += [UserTurn("[Go on from where the summary ends. Do not redo what is done.]")]
        return [Entry(tuple(opening), sum(map(turn_tokens, opening))), *rest]

    def _model_entry(self, message: Message) -> Entry:
        reader = self._reader
        own = (message.origin, message.model) == (reader.origin, reader.model) and message.id > reader.unsigned_until
        whole = [render(call.result) if call.result else "" for call in message.calls]
        share = fair_share([tokens_in(text) for text in whole], reader.result_tokens)
        results = [cut(text, share, reference_to(message, position)) for position, text in enumerate(whole)]
        pages = results != whole or any(call.name == READ_MORE.name for call in message.calls)
        if self._repeats.note(message) >= repeats.WARN_AT:
            results[-1] += f"\n{repeats.WARNING}"
        parts: list[Text | Reasoning | AnsweredCall] = []
        for part in message.parts:
            if isinstance(part, ToolCall):
                parts.append(_answered(part, results.pop(0), own))
            elif isinstance(part, Text) and (part.text.strip() or (own and part.opaque)):
                parts.append(part if own else Text(part.text))
            elif isinstance(part, Reasoning) and own and part.opaque:
                parts.append(part)
        turn = ModelTurn(tuple(parts))
        turns: list[Turn] = [turn] if turn.calls or turn.text.strip() else []
        if turn.calls and not reader.has_tools:
            turns = [ModelTurn((Text(turn.text or "(Using tools.)"),)), UserTurn(_as_prose(turn.calls))]
        return Entry(tuple(turns), sum(map(turn_tokens, turns)), pages)


def after_summary(history: Sequence[Message]) -> int:
    """The position of the first message that no summary stands in for."""
    return next((end for end in range(len(history), 0, -1) if history[end - 1].summary), 0)


def alternating(entries: Sequence[Entry]) -> list[Turn]:
    turns: list[Turn] = []
    for turn in (turn for entry in entries for turn in entry.turns):
        last = turns[-1] if turns else None
        if isinstance(turn, UserTurn) and isinstance(last, UserTurn):
            turns[-1] = UserTurn(f"{last.text}\n\n{turn.text}", last.images + turn.images)
        elif isinstance(last, ModelTurn) and isinstance(turn, UserTurn) == bool(last.calls):
            turns += [NO_REPLY if last.calls else CONTINUE, turn]
        else:
            turns.append(turn)
    if turns and isinstance(turns[-1], ModelTurn) and not turns[-1].calls:
        turns.append(CONTINUE)
    return turns


def portable_id(seed: str) -> str:
    """Nine letters and digits: Mistral takes nothing else, and everyone else takes that."""
    return hashlib.sha256(seed.encode(errors="replace")).hexdigest()[:9]


def _answered(call: ToolCall, result: str, own: bool) -> AnsweredCall:
    return AnsweredCall(
        call.id if own else portable_id(call.id),
        re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "unnamed",
        arguments_or_empty(call.arguments),
        result,
        failed=not (call.result and call.result.success),
        opaque=call.opaque if own else {},
    )


def _as_prose(calls: list[AnsweredCall]) -> str:
    return "\n\n".join(
        f"[The tool {call.name} was given {call.arguments_json} and gave:]\n{call.result}" for call in calls
    )
