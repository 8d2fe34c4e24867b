"""Recovers calls that a local model wrote as text, in the forms that its family was trained on.

Only calls to offered tools count, only outside code and quotations, and only when nothing but calls follows them.
Anything else is an example, and stays text.
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from aigo_desktop.conversation.messages import ToolCall

Schemas = Mapping[str, dict[str, Any]]

MARKERS = ("<tool_call>", "<function=", "[TOOL_CALLS]", "<|python_tag|>")
MARKER = re.compile("|".join(map(re.escape, MARKERS)))
# What follows a marker when it opens a call, and not when a sentence merely mentions it.
CALL_START = re.compile(r"\s*+[\w.-]*+(?:[>\[{]|\s*<)")
UNDECIDED = re.compile(r"\s*+[\w.-]*+\s*")
BARE_JSON = re.compile(r'\s*+\[?\s*+\{\s*"name"')
MAX_MARKERS_TRIED = 50

_BETWEEN = re.compile(r"(?:[\s;]|</?tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>)*")
_NAME = r"([\w.-]+)"
_FUNCTION = re.compile(rf"<function={_NAME}>(.*?)(</function>|(?=</tool_call>)|\Z)", re.DOTALL)
_PARAMETER = re.compile(rf"<parameter={_NAME}>\n?(.*?)\n?(?:</parameter>|(?=<parameter=)|\Z)", re.DOTALL)
_KEYED_FUNCTION = re.compile(rf"{_NAME}\s*((?:<arg_key>.*?)?)</tool_call>", re.DOTALL)
_KEYED_PARAMETER = re.compile(r"<arg_key>(.*?)</arg_key>\s*<arg_value>(.*?)</arg_value>", re.DOTALL)
_NAME_THEN_JSON = re.compile(rf"{_NAME}(?:\[ARGS\])?(?=\{{)")
_BROKEN_JSON = re.compile(
    rf'\[?\s*\{{\s*"name"\s*:\s*"{_NAME}"\s*,\s*"(?:arguments|parameters)"\s*:(.*?)(?:</tool_call>|\Z)', re.DOTALL
)
_FENCE = re.compile(r"^[ \t>*+\-\d.]*(`{3,}(?=[^`\n]*$)|~{3,})(.*)$", re.MULTILINE)
_JSON = json.JSONDecoder(strict=False)


def split_calls(text: str, schemas: Schemas) -> tuple[str, list[ToolCall]]:
    """The text before the calls, and the calls."""
    starts = [match.start() for match in MARKER.finditer(text)]
    for start in [0] if BARE_JSON.match(text) else starts[:MAX_MARKERS_TRIED]:
        if not is_quoted(text[:start]):
            with suppress(ValueError, RecursionError):
                calls = _read_calls(text[start:], schemas)
                if calls and all(call.name in schemas for call in calls):
                    return text[:start].rstrip(), calls
    return text, []


def is_quoted(before: str) -> bool:
    """Whether what comes after this Markdown is in a code block, a code span or a quotation."""
    fence = ""
    for mark, rest in _FENCE.findall(before):
        if not fence:
            fence = mark
        elif mark.startswith(fence) and not rest.strip():
            fence = ""
    line = before.rpartition("\n")[2]
    return bool(fence or len(re.findall("`+", line)) % 2 or line.startswith(("    ", "\t", ">")))


def _read_calls(text: str, schemas: Schemas) -> list[ToolCall]:
    """Raises ValueError unless the text is calls to its end."""
    calls: list[ToolCall] = []
    while text := _BETWEEN.sub("", text, count=1):
        if match := _FUNCTION.match(text):
            name, body = match[1], match[2].strip()
            # Left as it is when it is JSON already, or was cut off and so must fail as invalid.
            as_written = body.startswith("{") or match.end(2) == len(text)
            calls.append(
                ToolCall("", name, body if as_written else _typed(_PARAMETER.findall(body), schemas.get(name)))
            )
            text = text[match.end() :]
        elif match := _KEYED_FUNCTION.match(text):
            calls.append(ToolCall("", match[1], _typed(_KEYED_PARAMETER.findall(match[2]), schemas.get(match[1]))))
            text = text[match.end() :]
        elif match := _NAME_THEN_JSON.match(text):
            arguments, end = _JSON.raw_decode(text, match.end())
            calls.append(ToolCall("", match[1], json.dumps(arguments)))
            text = text[end:]
        else:
            more, end = _json_calls(text)
            calls, text = calls + more, text[end:]
    return calls


def _json_calls(text: str) -> tuple[list[ToolCall], int]:
    try:
        value, end = _JSON.raw_decode(text)
    except ValueError:
        if not (broken := _BROKEN_JSON.match(text)):
            raise
        return [ToolCall("", broken[1], broken[0])], broken.end()  # fails as invalid, so the model can try again
    calls = []
    for each in value if isinstance(value, list) else [value]:
        match each:
            case {"name": str(name), **rest} if rest and rest.keys() <= {"arguments", "parameters", "id"}:
                arguments = rest.get("arguments", rest.get("parameters"))
                calls.append(ToolCall("", name, arguments if isinstance(arguments, str) else json.dumps(arguments)))
            case _:
                raise ValueError("not a call")
    return calls, end


def _typed(pairs: list[tuple[str, str]], schema: dict[str, Any] | None) -> str:
    """These forms write every value as bare text, so only the schema tells 5 from "5"."""
    arguments: dict[str, Any] = dict(pairs)
    for name, value in pairs:
        described = (schema or {}).get("properties", {}).get(name)
        if isinstance(described, dict) and described.get("type") != "string":
            with suppress(ValueError):
                arguments[name] = json.loads(value.lower() if value in ("True", "False") else value)
    return json.dumps(arguments, ensure_ascii=False)
