"""Names a server's tools `<server>__<tool>`, in the form that every provider accepts."""

import hashlib
import re

SEPARATOR = "__"
MAX_LENGTH = 64
_MAX_PREFIX_LENGTH = 24


def prefix_for(server: str) -> str:
    """Never holds the separator, so that one server cannot name a tool as another's."""
    prefix = re.sub(r"[^A-Za-z0-9-]+", "_", server).strip("_")
    if not prefix[:1].isalpha():
        prefix = f"mcp_{prefix}".rstrip("_")
    if len(prefix) > _MAX_PREFIX_LENGTH or not server.isascii():
        prefix = _with_digest(prefix, server, _MAX_PREFIX_LENGTH)
    return prefix + SEPARATOR


def tool_names(server: str, tools: list[str]) -> dict[str, str]:
    """Our name for each of the server's. It does not depend on their order, because settings keep these names."""
    prefix = prefix_for(server)
    room = MAX_LENGTH - len(prefix)
    names: dict[str, str] = {}
    taken = set(tools)
    for tool in sorted(taken):
        name = re.sub(r"[^A-Za-z0-9_-]", "_", tool)
        if len(name) > room or not tool.isascii() or (name != tool and name in taken):
            name = _with_digest(name, tool, room)
        taken.add(name)
        names[tool] = prefix + name
    return names


def _with_digest(name: str, original: str, limit: int) -> str:
    digest = hashlib.sha256(original.encode(errors="replace")).hexdigest()[:6]
    return f"{name[: limit - len(digest) - 1].rstrip('_')}_{digest}"
