"""OpenAI's Chat Completions format, as spoken by local engines and most hosted providers."""

from collections.abc import AsyncGenerator, Iterator
from dataclasses import asdict

from aigo_desktop.conversation.messages import Reasoning
from aigo_desktop.providers.chat_stream import THINKING_CHUNK, ChatAssembler
from aigo_desktop.providers.discovery import describe_model, listed_models
from aigo_desktop.providers.endpoint import Endpoint, Json, bearer, present
from aigo_desktop.providers.gemini import NO_SIGNATURE
from aigo_desktop.providers.protocol import ChatRequest, ModelInfo, ModelTurn, StreamEvent, UserTurn
from aigo_desktop.system.http import HttpClients


class ChatCompletions:
    def __init__(self, base_url: str, api_key: str, http: HttpClients) -> None:
        self._endpoint = Endpoint(base_url, bearer(api_key), http)
        self.origin = f"chat-completions {self._endpoint.address}"

    def stream(self, request: ChatRequest) -> AsyncGenerator[StreamEvent, None]:
        assembler = ChatAssembler({tool.name: tool.parameters for tool in request.tools})
        return self._endpoint.stream("/chat/completions", self._body(request), assembler)

    async def list_models(self) -> list[ModelInfo]:
        return await listed_models(self._endpoint)

    async def describe(self, model: str) -> ModelInfo:
        return await describe_model(self._endpoint, model)

    def _body(self, request: ChatRequest) -> Json:
        host = self._endpoint.host
        messages = [{"role": "system", "content": request.system}] if request.system else []
        for turn in request.turns:
            messages += [_user_message(turn)] if isinstance(turn, UserTurn) else _model_messages(turn, host)
        # OpenAI's reasoning models refuse the old name, and many other servers ignore the new one.
        limit = "max_completion_tokens" if host.endswith(("openai.com", "azure.com")) else "max_tokens"
        return present(
            model=request.model,
            messages=messages,
            tools=[{"type": "function", "function": asdict(tool)} for tool in request.tools],
            stream=True,
            # Mistral refuses fields that it does not know, and sends usage unasked.
            stream_options=None if host.endswith("mistral.ai") else {"include_usage": True},
            temperature=request.temperature,
            top_p=request.top_p,
            **{limit: request.max_output_tokens},
        )


def _user_message(turn: UserTurn) -> Json:
    images = [{"type": "image_url", "image_url": {"url": image.url}} for image in turn.images]
    return {"role": "user", "content": [*images, {"type": "text", "text": turn.text}] if images else turn.text}


def _model_messages(turn: ModelTurn, host: str) -> Iterator[Json]:
    message: Json = {"role": "assistant", "content": turn.text}
    if host.endswith("deepseek.com") and turn.calls:
        message["reasoning_content"] = ""  # required even of calls that another model made
    for part in turn.parts:
        if isinstance(part, Reasoning):
            field = part.opaque.get("field")
            if field == THINKING_CHUNK:
                thinking = {"type": field, field: [{"type": "text", "text": part.text}]}
                message["content"] = [thinking, *([{"type": "text", "text": turn.text}] if turn.text else [])]
            elif field:
                message[field] = part.text
            message |= present(reasoning_details=part.opaque.get("details"))
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments_json}}
        | call.opaque
        for call in turn.calls
    ]
    if host.endswith("googleapis.com") and calls:
        calls[0].setdefault("extra_content", {"google": {"thought_signature": NO_SIGNATURE}})
    yield message | present(tool_calls=calls)
    for call in turn.calls:
        yield {"role": "tool", "tool_call_id": call.id, "content": call.result}
