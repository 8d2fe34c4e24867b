"""The one envelope in which every tool call ends, on every surface."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

from aigo_desktop.system.errors import AigoError

Output = dict[str, Any]


class ErrorKind(StrEnum):
    UNKNOWN_TOOL = "unknown_tool"
    INVALID_ARGUMENTS = "invalid_arguments"
    DENIED = "denied"
    NOT_PERMITTED = "not_permitted"
    BLOCKED = "blocked"
    NOT_FOUND = "not_found"
    ALREADY_EXISTS = "already_exists"
    TOO_LARGE = "too_large"
    TIMEOUT = "timeout"
    CANCELLED = "cancelled"
    NOT_CONFIGURED = "not_configured"
    UNAVAILABLE = "unavailable"
    NETWORK = "network"
    INTERPRETER_NOT_FOUND = "interpreter_not_found"
    SYNTAX_ERROR = "syntax_error"
    RUNTIME_ERROR = "runtime_error"
    NONZERO_EXIT = "nonzero_exit"
    FAILED = "failed"


class ToolError(AigoError):
    """Raised anywhere under a tool call to end it with this kind of failure, keeping any output so far."""

    def __init__(self, kind: ErrorKind, message: str, output: Output | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.message = message
        self.output = output


@dataclass(frozen=True)
class Failure:
    kind: ErrorKind
    message: str


@dataclass(frozen=True)
class ToolResult:
    tool: str
    output: Output | None = None
    error: Failure | None = None
    duration_ms: int = 0

    @property
    def success(self) -> bool:
        return self.error is None

    def to_json(self) -> dict[str, Any]:
        return {
            "tool": self.tool,
            "success": self.success,
            "output": self.output,
            "error": self.error and {"kind": self.error.kind.value, "message": self.error.message},
            "duration_ms": self.duration_ms,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        error = data["error"] and Failure(ErrorKind(data["error"]["kind"]), data["error"]["message"])
        return cls(data["tool"], data["output"], error, data["duration_ms"])
