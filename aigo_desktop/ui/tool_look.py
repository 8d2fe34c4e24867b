"""How tools and their arguments are shown, wherever they appear."""

import json
from typing import Any

from aigo_desktop.permissions.risk import Risk
from aigo_desktop.system.plain_text import reveal_hidden
from aigo_desktop.tools.tool import Category

CATEGORIES = {
    Category.FILESYSTEM: ("Files", "folder"),
    Category.WEB: ("Web", "globe"),
    Category.UTILITY: ("Utilities", "calculator"),
    Category.DATA: ("Data", "table"),
    Category.CODE: ("Code", "terminal"),
    Category.AUDIO: ("Audio", "audio"),
    Category.IMAGE: ("Images", "image"),
    Category.DESKTOP: ("Desktop", "desktop"),
    Category.INTERACTIVE: ("Questions", "help"),
    Category.MCP: ("MCP servers", "plug"),
}
"""Each category's title and icon."""
HOW_OFTEN = {
    Risk.LOW: "Low: never asks",
    Risk.MEDIUM: "Medium: asks once",
    Risk.HIGH: "High: asks each time",
    Risk.CRITICAL: "Critical: always asks",
}


def exact_json(value: Any) -> str:
    return reveal_hidden(json.dumps(value, indent=2, ensure_ascii=False))
