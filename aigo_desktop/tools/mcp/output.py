"""Turns a server's result into a tool's output. Media become files, so that no base64 reaches the model."""

import base64
import json
import mimetypes
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from mcp import types

from aigo_desktop.conversation.messages import new_id
from aigo_desktop.conversation.results import Output
from aigo_desktop.system.no_follow import create_new, ensure_folder

MEDIA_FOLDER = "mcp-results"


def to_output(result: types.CallToolResult, folder: Path) -> Output:
    """Blocks."""
    texts: list[str] = []
    attached: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for block in result.content:
        match block.resource if isinstance(block, types.EmbeddedResource) else block:
            case types.TextContent(text=text) | types.TextResourceContents(text=text):
                if not _repeats(text, result.structured_content):
                    texts.append(text)
            case types.ResourceLink() as link:
                attached["links"].append(link.model_dump(include={"uri", "name", "description"}, exclude_none=True))
            case (
                types.ImageContent(data=data, mime_type=kind)
                | types.AudioContent(data=data, mime_type=kind)
                | types.BlobResourceContents(blob=data, mime_type=kind)
            ):
                kind = kind or "application/octet-stream"
                try:
                    saved = _save(base64.b64decode(data), kind, folder / MEDIA_FOLDER)
                except (ValueError, OSError) as error:  # The call itself succeeded, and must not be repeated.
                    texts.append(f"[An attachment could not be saved: {error}]")
                else:
                    attached["images" if kind.startswith("image/") else "files"].append(saved)
    text = "\n".join(texts)
    output: Output = {"text": text} if texts else {}
    # Python servers wrap any plain answer like this.
    if result.structured_content not in (None, {"result": text}):
        output["structured"] = result.structured_content
    return output | attached


def _repeats(text: str, structured: object) -> bool:
    """The protocol asks servers to send structured content twice, which would cost the model twice."""
    with suppress(ValueError, RecursionError):
        return structured is not None and bool(json.loads(text) == structured)
    return False


def _save(content: bytes, kind: str, folder: Path) -> dict[str, Any]:
    path = folder / f"{new_id()}{mimetypes.guess_extension(kind) or '.bin'}"
    ensure_folder(folder)
    with create_new(path) as file:
        file.write(content)
    return {"path": str(path), "mime_type": kind, "bytes": len(content)}
