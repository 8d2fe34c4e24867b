"""Tools that run code in the sandbox."""

from aigo_desktop.tools.code.command import run_command
from aigo_desktop.tools.code.python import run_python
from aigo_desktop.tools.tool import Tool

TOOLS: list[Tool] = [run_python, run_command]
