"""Connects the MCP servers that a command needs, without letting a stuck one hold it up."""

from aigo_desktop.app import App
from aigo_desktop.cli.output import complain

PATIENCE_SECONDS = 15


async def start_mcp(app: App, needed: list[str] | None = None) -> None:
    """A server whose tool is named in `needed` gets all the time it takes; None means whichever start promptly."""
    if needed is not None and all(map(app.registry.find, needed)):
        return
    await (app.mcp.start_within(PATIENCE_SECONDS) if needed is None else app.mcp.start(needed))
    for problem in app.mcp.problems():
        complain(problem)
