"""What the agent needs of a chat model, whatever its wire format."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from aigo_desktop.conversation.messages import Message, Part, Usage
from aigo_desktop.system.errors import AigoError


class ProviderError(AigoError):
    """The model could not be reached, or refused the request."""


@dataclass(frozen=True)
class ModelInfo:
    """None means that the provider does not say."""

    id: str
    context_window: int | None = None
    supports_tools: bool | None = None
    supports_images: bool | None = None


@dataclass(frozen=True)
class ToolDefinition:
    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class ChatRequest:
    model: str
    system: str
    messages: Sequence[Message]
    tools: Sequence[ToolDefinition] = field(default_factory=tuple)
    temperature: float | None = None
    top_p: float | None = None
    max_output_tokens: int | None = None


@dataclass(frozen=True)
class TextDelta:
    text: str


@dataclass(frozen=True)
class ReasoningDelta:
    text: str


@dataclass(frozen=True)
class Reply:
    """The last event of a stream: the whole message, which replaces what the deltas built."""

    parts: list[Part]
    usage: Usage
    hit_length_limit: bool = False


StreamEvent = TextDelta | ReasoningDelta | Reply


class Provider(Protocol):
    @property
    def origin(self) -> str:
        """Stored with each message that it writes; opaque fields go back only to the same origin."""
        ...

    def stream(self, request: ChatRequest) -> AsyncIterator[StreamEvent]: ...

    async def list_models(self) -> list[ModelInfo]: ...

    async def describe(self, model: str) -> ModelInfo: ...
