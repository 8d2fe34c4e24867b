from aigo_desktop.tools.tool import Tool

TOOLS: list[Tool] = []
