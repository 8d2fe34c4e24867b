"""Tools that need the desktop app: the clipboard, notifications and the memory bank."""

from aigo_desktop.tools.desktop.clipboard import read_clipboard, write_clipboard
from aigo_desktop.tools.desktop.memory import delete_memory, save_memory, search_memory
from aigo_desktop.tools.desktop.notifications import send_notification

TOOLS = [read_clipboard, write_clipboard, send_notification, search_memory, save_memory, delete_memory]
