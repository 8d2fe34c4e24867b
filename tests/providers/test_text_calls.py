import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aigo_desktop.conversation.events import MessageGrew
from aigo_desktop.conversation.messages import Message, Role
from aigo_desktop.conversation.results import ErrorKind
from aigo_desktop.providers.protocol import TextDelta
from aigo_desktop.providers.raw_text import RawText
from tests.support.model_server import Paced

SCHEMAS = {"add": {"properties": {"a": {"type": "integer"}, "note": {"type": "string"}}}}
JSON = '{"name": "add", "arguments": {"a": 1, "note": "5"}}'
TAGGED = f"<tool_call>\n{JSON}\n</tool_call>"
XML = "<function=add><parameter=a>1</parameter><parameter=note>5</parameter></function>"
CALL = ("add", {"a": 1, "note": "5"})


def read(text, size):
    raw = RawText(SCHEMAS)
    deltas = [delta for start in range(0, len(text), size) for delta in raw.feed(text[start : start + size])]
    return Message(Role.ASSISTANT, raw.parts()), "".join(d.text for d in deltas if isinstance(d, TextDelta))


@pytest.mark.parametrize(
    ("text", "before", "count"),
    [
        (TAGGED, "", 1),
        (f"Let me add.\n{TAGGED}\n{TAGGED}\n", "Let me add.", 2),
        (f"<tool_call>[{JSON}, {JSON}]</tool_call>", "", 2),
        (f"<tool_call>{JSON}", "", 1),
        (f"{XML}</tool_call>", "", 1),
        ("<tool_call>\n<function=add>\n<parameter=a>\n1\n</parameter>\n<parameter=note>\n5\n</function>", "", 1),
        ('<function=add>{"a": 1, "note": "5"}</function>', "", 1),
        (f"[TOOL_CALLS] [{JSON}]", "", 1),
        ('[TOOL_CALLS]add[ARGS]{"a": 1, "note": "5"}' * 2, "", 2),
        ("<|python_tag|>" + JSON.replace("arguments", "parameters"), "", 1),
        (
            "<tool_call>add\n<arg_key>a</arg_key><arg_value>1</arg_value>"
            "<arg_key>note</arg_key>\n<arg_value>5</arg_value></tool_call>",
            "",
            1,
        ),
        (f" {JSON}", "", 1),
        (f"```\n{XML}\n```\n{XML}", f"```\n{XML}\n```", 1),
        (f"<think>Maybe {XML}</think>\n\n{XML}", "", 1),
    ],
)
def test_calls_are_recovered_however_they_are_split(text, before, count):
    for size in (1, 2, 3, 7, 1000):
        message, shown = read(text, size)
        assert [(call.name, json.loads(call.arguments)) for call in message.calls] == [CALL] * count
        assert message.text == shown.rstrip() == before


@pytest.mark.parametrize(
    "text",
    [
        f"Like this:\n```xml\n{TAGGED}\n```",
        f"Like this:\n~~~\n{XML}",
        f"````\n```\n{XML}",
        f"1. Like this:\n   ```\n   {XML}",
        f"Write `{XML}`",
        f"Like this:\n\n    {XML}",
        f"The page said:\n> {XML}",
        f"A call such as {XML} adds numbers.",
        f"{TAGGED}\nThat is the format.",
        f"{JSON}\nThat is the format.",
        f"For example: {JSON}",
        XML.replace("add", "delete_file"),
        '{"name": "Ada", "born": 1815}',
        '{"name": "add"}',
        "Use <tool_call> tags, and 1 < 2 [sic] <",
        "No <think> here </think>.",
    ],
)
def test_examples_stay_text(text):
    for size in (1, 3, 1000):
        message, shown = read(text, size)
        assert (message.text, message.calls) == (text, [])
        assert text.startswith(shown)


def test_a_marker_in_prose_does_not_hold_up_the_rest():
    text = "Use <tool_call> tags. They wrap the call, and the server parses what is inside them."
    assert read(text, 3)[1] == text


def test_reasoning_in_tags_is_separated():
    for size in (1, 4, 100):
        message, shown = read("\n<think>\nOne < two.\n</think>\n\nYes.", size)
        assert (message.reasoning, message.text, shown) == ("One < two.", "Yes.", "Yes.")


FRAGMENTS = ["<", "tool_call>", "</tool_call>", XML, JSON, "```", "\n", " ", "`", "a", "[", "{", "<think>", "</think>"]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join), st.integers(1, 9))
def test_the_result_does_not_depend_on_the_chunks(text, size):
    assert read(text, size)[0].parts == read(text, len(text) or 1)[0].parts


async def test_a_recovered_call_is_approved_as_any_other_and_no_tag_shows(chat, model_server, folder):
    shown = []
    chat.on_event = lambda event: isinstance(event, MessageGrew) and shown.append(event.message.text)
    text = "On it.<function=write_file><parameter=path>a.txt</parameter><parameter=content>7</parameter></function>"
    model_server.script(Paced(f"{text}</tool_call>", 5), "Done.")
    await chat.send("Write")
    assert ((folder / "a.txt").read_text(), len(chat.user.requests)) == ("7", 1)
    assert shown
    assert not any("<" in each for each in [*shown, chat.history[1].text])


async def test_a_fenced_sample_asks_nothing(chat, model_server):
    sample = "```\n<function=delete_file><parameter=path>a.txt</parameter></function></tool_call>\n```"
    model_server.script(Paced(sample, 5))
    await chat.send("Explain")
    assert "delete_file" in model_server.requests[0].tool_names
    assert (chat.history[1].text, chat.calls, chat.user.requests) == (sample, [], [])


@pytest.mark.parametrize(
    "text",
    [
        '<tool_call>{"name": "write_file", "arguments": {"path": "a.txt", "content": "hel',
        "<function=write_file><parameter=path>a.txt</parameter><parameter=content>hel",
    ],
)
async def test_a_call_that_is_cut_off_writes_nothing(chat, model_server, folder, text):
    model_server.script(text, "Sorry.")
    await chat.send("Write")
    assert (chat.calls[0].result.error.kind, list(folder.iterdir())) == (ErrorKind.INVALID_ARGUMENTS, [])
