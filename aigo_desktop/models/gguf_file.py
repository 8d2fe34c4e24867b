"""Reads the few facts that the library shows from a GGUF file's header."""

import re
import struct
from dataclasses import dataclass
from pathlib import Path

from aigo_desktop.system.errors import AigoError

# The largest vocabularies make a header of about 16 MB.
_HEADER_BYTES = 32 * 2**20
_STRING = 8
_INTEGER_FORMATS = {0: "<B", 1: "<b", 2: "<H", 3: "<h", 4: "<I", 5: "<i", 10: "<Q", 11: "<q"}
_PART = re.compile(r"-(\d{5})-of-(\d{5})(?=\.gguf$)", re.IGNORECASE)
_JINJA_CODE = re.compile(r"\{#.*?(?:#\}|\Z)|\{[{%](.*?)(?:[%}]\}|\Z)", re.DOTALL)
_JINJA_STRING = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*["]""", re.DOTALL)


@dataclass(frozen=True)
class Header:
    context_window: int | None
    """What the model was trained for."""
    supports_tools: bool


def read_header(path: Path) -> Header:
    """Raises AigoError unless the file holds a language model."""
    try:
        with path.open("rb") as file:
            data = file.read(_HEADER_BYTES)
    except OSError as error:
        raise AigoError(f"{path} cannot be read: {error.strerror}. Check the path, or connect its drive.") from error
    architecture = _value(data, "general.architecture")
    if not data.startswith(b"GGUF") or not architecture:
        raise AigoError(f"{path.name} is not a GGUF model. Choose a .gguf file that has finished downloading.")
    if not _value(data, f"{architecture}.block_count") or _value(data, f"{architecture}.pooling_type"):
        raise AigoError(
            f"{path.name} is not a chat model (its kind is {str(architecture)[:40]!r}). "
            "Choose the main file of an instruction-tuned language model."
        )
    window = _value(data, f"{architecture}.context_length")
    template = _value(data, "tokenizer.chat_template")
    return Header(
        window if isinstance(window, int) and window > 0 else None,
        template_uses_tools(str(template or "")) or bool(_value(data, "tokenizer.chat_template.tool_use")),
    )


def template_uses_tools(template: str) -> bool:
    """A chat template that never reads its `tools` variable drops the definitions without a word."""
    code = " ".join(_JINJA_STRING.sub("", block) for block in _JINJA_CODE.findall(template))
    return re.search(r"(?<![\w.])tools\b", code) is not None


def parts_of(name: str) -> list[str]:
    """A large model is split into `…-00001-of-00003.gguf` and so on. The engine is given the first."""
    if not (part := _PART.search(name)):
        return [name]
    return [_PART.sub(f"-{number:05}-of-{part[2]}", name) for number in range(1, max(int(part[2]), 1) + 1)]


def title_of(name: str) -> str:
    """A file's name without its folder, part number and extension."""
    return Path(_PART.sub("", name)).stem


def _value(data: bytes, key: str) -> str | int | None:
    """Searches for the length-prefixed key. Walking to it instead would mean parsing a million tokens and merges."""
    name = key.encode()
    if (start := data.find(struct.pack("<Q", len(name)) + name)) < 0:
        return None
    start += 8 + len(name)
    try:
        (kind,) = struct.unpack_from("<I", data, start)
        if kind == _STRING:
            (length,) = struct.unpack_from("<Q", data, start + 4)
            return data[start + 12 : start + 12 + length].decode(errors="replace")
        return int(struct.unpack_from(_INTEGER_FORMATS[kind], data, start + 4)[0])
    except (struct.error, KeyError):
        return None
