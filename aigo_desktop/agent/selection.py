"""Which tools a conversation offers its model."""

from aigo_desktop.conversation.messages import Conversation
from aigo_desktop.permissions.questions import Surface
from aigo_desktop.tools.registry import Registry
from aigo_desktop.tools.tool import Tool

# A CPU reads a few tool definitions a minute, so a small model starts with these.
SMALL_MODEL_TOOLS = frozenset(
    {"read_file", "list_directory", "write_file", "calculator", "get_current_time", "run_python"}
)


def selected_tools(conversation: Conversation, surface: Surface, registry: Registry, small_model: bool) -> list[Tool]:
    """What the tool selector shows as ticked. Saved selections may use aliases, or name tools that are gone."""
    selectable = registry.selectable(surface)
    if conversation.tools is None:
        return [tool for tool in selectable if not small_model or tool.name in SMALL_MODEL_TOOLS]
    return [tool for tool in selectable if not {tool.name, *tool.aliases}.isdisjoint(conversation.tools)]
