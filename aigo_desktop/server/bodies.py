"""What the routes take and give, for validation and for the OpenAPI description."""

from typing import Any, Literal

from fastapi import UploadFile
from pydantic import BaseModel, ConfigDict, Field

from aigo_desktop.conversation.results import ErrorKind
from aigo_desktop.permissions.risk import Risk
from aigo_desktop.tools.tool import Category


class Problem(BaseModel):
    kind: ErrorKind
    message: str = Field(description="Names the cause and the way out.")


class Refusal(BaseModel):
    error: Problem


class ToolEntry(BaseModel):
    name: str
    description: str
    category: Category
    risk: Risk
    parameters: dict[str, Any] = Field(description="A JSON Schema of the arguments.")
    aliases: list[str]
    available_in_headless: bool


class ToolList(BaseModel):
    tools: list[ToolEntry]


class ToolRequest(BaseModel):
    # A misspelt "arguments" must not run the tool with none.
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"name": "calculator", "arguments": {"expression": "6 * 7"}}]}
    )

    name: str = Field(max_length=200, description="A tool's name or alias.")
    arguments: dict[str, Any] | None = None


class Result(BaseModel):
    tool: str
    success: bool
    output: dict[str, Any] | None
    error: Problem | None
    duration_ms: int


class TranscriptionForm(BaseModel):
    """OpenAI's form. Its other fields, `model` among them, are accepted and ignored: Settings choose the model."""

    file: UploadFile
    language: str = Field("", max_length=50)
    response_format: Literal["json", "verbose_json", "text", "srt", "vtt"] = "json"
    stream: bool = Field(False, description="Must be false.")
    allow_download: bool = Field(False, description="Download the speech model if it is not on this computer yet.")


class TimedText(BaseModel):
    id: int
    start: float
    end: float
    text: str


class Transcription(BaseModel):
    text: str
    language: str
    duration: float
    segments: list[TimedText]


class EncodedImage(BaseModel):
    b64_json: str


class GeneratedImages(BaseModel):
    data: list[EncodedImage]
    model: str
    output_format: str
    ignored: list[str] = Field(description="Parameters that this model does not take.")
