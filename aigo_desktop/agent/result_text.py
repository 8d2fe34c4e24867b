"""A result as the model reads it: plain, cut to fit, and with a way to the rest."""

import json
import re
from collections.abc import Sequence
from typing import Any

from aigo_desktop.agent.tokens import head_of
from aigo_desktop.conversation.arguments import arguments_or_empty
from aigo_desktop.conversation.messages import Message, ToolCall
from aigo_desktop.conversation.results import ErrorKind, Failure, ToolResult
from aigo_desktop.providers.protocol import ToolDefinition

MARKER_TOKENS = 60
MIN_PART_TOKENS = 20
_SHORT = 200

# Answered by the run itself: it reaches nothing but what the conversation already holds.
READ_MORE = ToolDefinition(
    "read_more",
    "Read on in a result that was cut.",
    {
        "type": "object",
        "properties": {"result": {"type": "string"}, "start": {"type": "integer"}},
        "required": ["result", "start"],
    },
)


def render(result: ToolResult) -> str:
    """Shortest first, so that a cut takes the end of the longest field and nothing else."""
    if result.tool == READ_MORE.name and result.output:
        return str(result.output["text"])
    output = result.output or {}
    fields = {name: _field(name, value) for name, value in output.items() if _says_something(output, name)}
    # `next` tells how to get what follows the whole of this output, so it must not show before the end does.
    order = sorted(fields, key=lambda name: (name == "next", max(len(fields[name]), _SHORT)))
    failure = [f"Error ({result.error.kind}): {result.error.message}"] if result.error else []
    return "\n".join(failure + [fields[name] for name in order]) or "Done."


def cut(text: str, tokens: int, reference: str, start: int = 0) -> str:
    """The part of `text` from `start` that fits, saying how to get the next."""
    rest = text[start:]
    if len(head_of(rest, tokens)) == len(rest):
        return rest
    kept = head_of(rest, max(tokens - MARKER_TOKENS, MIN_PART_TOKENS))
    if kept == rest:
        return rest
    if (line_end := kept.rfind("\n") + 1) > len(kept) * 0.8:
        kept = kept[:line_end]
    end = start + len(kept)
    arguments = json.dumps({"result": reference, "start": end})
    return f"{kept}\n[Cut at character {end} of {len(text)}. For the next part, call read_more with {arguments}]"


def reference_to(message: Message, position: int) -> str:
    return f"r{message.id}-{position}"


def read_more(call: ToolCall, history: Sequence[Message], tokens: int) -> ToolResult:
    arguments = arguments_or_empty(call.arguments)
    reference, start = str(arguments.get("result")), str(arguments.get("start"))
    for message in history:
        for position, earlier in enumerate(message.calls):
            if reference_to(message, position) == reference and earlier.result:
                text = render(earlier.result)
                if re.fullmatch("[0-9]{1,12}", start) and int(start) < len(text):
                    return ToolResult(READ_MORE.name, {"text": cut(text, tokens, reference, int(start))})
    problem = "There is no such part. Use the `result` and `start` that are given where a result was cut."
    return ToolResult(READ_MORE.name, error=Failure(ErrorKind.INVALID_ARGUMENTS, problem))


def _says_something(output: dict[str, Any], name: str) -> bool:
    return bool(output[name]) or name not in ("truncated", "stderr", "files", "notice", "next")


def _field(name: str, value: Any) -> str:
    if isinstance(value, str) and value:
        return f"{name}:\n{value}" if "\n" in value or len(value) > _SHORT else f"{name}: {value}"
    if isinstance(value, list) and len(value) > 1:
        return "\n".join([f"{name}:", *_rows(value)])
    return f"{name}: {_compact(value)}"


def _rows(items: list[Any]) -> list[str]:
    """Objects that share their keys become a table, which names each key once."""
    keys = list(items[0]) if isinstance(items[0], dict) else []
    if keys and all(isinstance(item, dict) and list(item) == keys for item in items):
        items = [keys, *(list(item.values()) for item in items)]
    return [_compact(item) for item in items]


def _compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
