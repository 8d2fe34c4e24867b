import json

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from aigo_desktop.conversation.export import to_json, to_markdown
from aigo_desktop.conversation.messages import (
    Attachment,
    Conversation,
    Message,
    Reasoning,
    Role,
    Status,
    Text,
    ToolCall,
)
from aigo_desktop.conversation.results import ErrorKind, Failure, ToolResult

PIECES = [
    "```",
    "````",
    "~~~",
    "\n",
    "\r",
    "\n\n",
    "<b>",
    "<!--",
    "![a](b)",
    "[a](b)",
    "# ",
    "> ",
    "- ",
    "  ",
    "a",
    "\\",
]
markup = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


def sample():
    read = ToolCall("1", "read_file", '{"path": "a.txt"}', {"signature": "opaque-1"})
    read.result = ToolResult("read_file", {"content": "one\ntwo\n", "total_lines": 2})
    cut = ToolCall(
        "2", "write_file", '{"path": "b', result=ToolResult("write_file", None, Failure(ErrorKind.DENIED, "No."))
    )
    return Conversation(title="Door code"), [
        Message(Role.USER, [Text("What is in a.txt?"), Attachment("photo.png", "image/png")]),
        Message(Role.ASSISTANT, [Reasoning("Read it."), read, cut], model="small"),
        Message(Role.ASSISTANT, [Text("It has **two** lines.")], Status.STOPPED, model="small"),
    ]


def test_markdown_reads_as_the_conversation_did():
    assert to_markdown(*sample()).split("\n\n")[2:] == [
        "## You",
        "What is in a.txt?",
        "Attached: photo.png",
        "## small",
        "Reasoning:",
        "```text\nRead it.\n```",
        "### Tool: read_file (done)",
        "Arguments:",
        '```json\n{\n  "path": "a.txt"\n}\n```',
        "Output:",
        '```json\n{\n  "total_lines": 2\n}\n```',
        "Output, content:",
        "```text\none\ntwo\n```",
        "### Tool: write_file (denied)",
        "Arguments:",
        '```text\n{"path": "b\n```',
        "Error:",
        "```text\nNo.\n```",
        "It has **two** lines.",
        "*Stopped.*\n",
    ]


def test_json_holds_every_part_and_result_but_nothing_opaque():
    conversation, messages = sample()
    text = to_json(conversation, messages)
    data = json.loads(text)
    assert (data["version"], data["id"], data["title"]) == (1, conversation.id, "Door code")
    reasoning, read, cut = data["messages"][1]["parts"]
    assert reasoning == {"type": "reasoning", "text": "Read it."}
    assert (read["arguments"], read["result"]) == ({"path": "a.txt"}, messages[1].calls[0].result.to_json())
    assert cut["arguments"] == '{"path": "b'
    assert "opaque-1" not in text


@given(markup, markup)
def test_whatever_came_before_it_tool_output_stays_text(reply, text):
    output = f"{text}\nthe output"
    call = ToolCall("1", text, text, result=ToolResult(text, {text: output}, Failure(ErrorKind.FAILED, text)))
    messages = [
        Message(Role.USER, [Text(f"a{text}"), Attachment(text, "")]),
        Message(Role.ASSISTANT, [Reasoning(text), Text(reply), call], model=text),
    ]
    tokens = MarkdownIt().parse(to_markdown(Conversation(title=text), messages))
    kinds = {each.type for token in tokens for each in (token, *(token.children or ()))}
    assert kinds.isdisjoint({"html_block", "html_inline", "image"})
    assert "link_open" not in kinds or "[a](b)" in reply
    assert (tokens[-1].type, tokens[-1].content) == ("fence", output.replace("\r\n", "\n").replace("\r", "\n") + "\n")


def test_half_a_character_does_not_stop_an_export():
    messages = [Message(Role.ASSISTANT, [Text("cut \ud83d")])]
    assert all("cut \ufffd" in export(Conversation(), messages) for export in (to_json, to_markdown))
