"""What a row needs from outside itself. Rows come and go with scrolling, so they keep no state of their own."""

from collections.abc import Callable
from dataclasses import dataclass

from aigo_desktop.ui.chat.open_chat import OpenChat
from aigo_desktop.ui.host import Host
from aigo_desktop.ui.transcript.markdown_view import TextView


@dataclass(frozen=True)
class RowContext:
    host: Host
    chat: OpenChat
    adopt: Callable[[TextView], None]
    """Joins a text view to the selection that runs across messages."""
    hold: Callable[[], None]
    """Called before a click makes a row taller, so that what was clicked stays put."""
