"""Real recordings, read by us and by the makers' own libraries; and our requests, checked against their types."""

import json
from collections.abc import Iterator

import pytest
from pydantic import TypeAdapter

from aigo_desktop.conversation.messages import Message, Role, Usage
from aigo_desktop.providers.factory import make_provider
from aigo_desktop.providers.protocol import ChatRequest, ProviderError, TextDelta, TransientError, UserTurn
from tests.support.model_server import Raw
from tests.support.wire_formats import reply_in

HELLO = [{"role": "user", "content": "Hello"}]
SAN_FRANCISCO = [("weather", {"location": "San Francisco"})]


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    """The makers' libraries would send even a loopback request to the developer's proxy."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def recording(shared_data):
    def read(name):
        lines = (shared_data / "streams" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
        return [json.loads(line) for line in lines if line.strip()]

    return read


@pytest.fixture
def replay(app, model_server):
    """The server goes on giving the same events to whoever asks next."""

    async def run(kind, events):
        model_server.otherwise = Raw(events)
        provider = make_provider(kind, model_server.url, "", app.services.http)
        *deltas, reply = [event async for event in provider.stream(ChatRequest("m", "", [UserTurn("Hello")]))]
        message = Message(Role.ASSISTANT, reply.parts, usage=reply.usage)
        assert "".join(delta.text for delta in deltas if isinstance(delta, TextDelta)) == message.text
        return message

    return run


def calls_of(message):
    return [(call.name, json.loads(call.arguments)) for call in message.calls]


@pytest.fixture
def openai_client(model_server):
    import openai

    with openai.OpenAI(base_url=model_server.url, api_key="none", max_retries=0) as client:
        yield client


@pytest.mark.parametrize(
    ("name", "text", "calls", "usage"),
    [
        ("azure-model-router.1", "Capital of Denmark.", [], Usage(15, 78, 0)),
        ("deepseek-tool-call", "", SAN_FRANCISCO, Usage(339, 83, 320)),
        ("groq-tool-call", "", [("weather", {})], Usage(210, 15, 0)),
        ("mistral-tool-call", "", SAN_FRANCISCO, Usage(124, 22, 0)),
    ],
)
async def test_chat_completions(recording, replay, name, text, calls, usage):
    message = await replay("openai-compatible", recording(f"chat-completions/{name}"))
    assert (message.text, calls_of(message), message.usage) == (text, calls, usage)


async def test_chat_completions_as_openai_reads_it(recording, replay, openai_client):
    ours = await replay("openai-compatible", recording("chat-completions/deepseek-tool-call"))
    with openai_client.chat.completions.stream(model="m", messages=HELLO) as stream:
        theirs = stream.get_final_completion().choices[0].message
    assert ours.reasoning == theirs.reasoning_content != ""
    assert [(c.id, c.arguments) for c in ours.calls] == [(c.id, c.function.arguments) for c in theirs.tool_calls]


async def test_responses_as_openai_reads_them(recording, replay, openai_client):
    events = recording("responses/openai-reasoning-encrypted-content.1")
    starts = [position for position, event in enumerate(events) if event["type"] == "response.created"]
    replies = []
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        replies.append(ours := await replay("openai", events[start:end]))
        with openai_client.responses.stream(model="m", input=HELLO) as stream:
            theirs = stream.get_final_response()
        their_calls = [(item.call_id, item.arguments) for item in theirs.output if item.type == "function_call"]
        assert [(call.id, call.arguments) for call in ours.calls] == their_calls
        assert (ours.text, ours.usage.input_tokens) == (theirs.output_text, theirs.usage.input_tokens)
    assert [len(reply.calls) for reply in replies] == [1, 1, 1, 0]
    finished = next(event["item"] for event in events if event["type"] == "response.output_item.done")
    assert replies[0].parts[0].opaque["encrypted_content"] == finished["encrypted_content"]
    assert replies[0].reasoning.startswith("**Calculating")


async def test_running_out_of_credit_is_not_retried(recording, replay):
    with pytest.raises(ProviderError, match=r"out of credit.*exceeded your current quota") as raised:
        await replay("openai", recording("responses/openai-error.1"))
    assert not isinstance(raised.value, TransientError)


async def test_messages_as_anthropic_reads_them(recording, replay, model_server):
    import anthropic

    ours = await replay("anthropic", recording("anthropic/anthropic-json-tool.2"))
    client = anthropic.Anthropic(base_url=model_server.url.removesuffix("/v1"), api_key="none", max_retries=0)
    asked = [{"role": "user", "content": [{"type": "text", "text": "Hello"}]}]
    with client, client.messages.stream(model="m", max_tokens=10, messages=asked) as stream:
        theirs = stream.get_final_message()
    text, call = theirs.content
    assert (ours.text, calls_of(ours), ours.calls[0].id) == (text.text, [(call.name, call.input)], call.id)
    assert ours.usage == Usage(theirs.usage.input_tokens, theirs.usage.output_tokens)


async def test_gemini(recording, replay):
    events = recording("gemini/google-tool-call-gemini3")
    message = await replay("gemini", events)
    assert (calls_of(message), message.usage) == (SAN_FRANCISCO, Usage(29, 819))
    assert message.calls[0].opaque["signature"] == events[0]["candidates"][0]["content"]["parts"][0]["thoughtSignature"]


async def test_gemini_with_streamed_arguments(recording, replay):
    message = await replay("gemini", recording("gemini/google-stream-no-args-tool-call"))
    assert calls_of(message) == [("read_theme", {}), *(("read_screen", {"id": each}) for each in "ABC")]
    assert message.reasoning.startswith("**Processing User Requests**")


def exhausted(value):
    """Pydantic checks an Iterable only as it is read."""
    if isinstance(value, dict):
        return {key: exhausted(each) for key, each in value.items()}
    return [exhausted(each) for each in value] if isinstance(value, list | Iterator) else value


@pytest.mark.parametrize(
    ("kind", "module", "name"),
    [
        ("openai", "openai.types.responses.response_create_params", "ResponseCreateParamsStreaming"),
        ("anthropic", "anthropic.types.message_create_params", "MessageCreateParamsStreaming"),
    ],
)
async def test_requests_have_only_what_the_maker_declares(chat, model_server, paths, echoed, kind, module, name):
    model_server.use_in(paths, kind)
    model_server.script(reply_in(kind, "Calling.", "one", "two"), reply_in(kind, "Done."))
    chat.conversation.tools = ["echo"]
    await chat.send("Go")
    body = model_server.requests[1].body
    # Validation drops what is not declared, so equality shows that there was none.
    declared = TypeAdapter(getattr(__import__(module, fromlist=[name]), name))
    assert exhausted(declared.validate_python(body)) == body
