"""Builds a page on its first visit. Importing it only then keeps launch quick."""

from PySide6.QtWidgets import QWidget

from aigo_desktop.server.control import ServerControl
from aigo_desktop.ui.appearance import Appearance
from aigo_desktop.ui.host import Host
from aigo_desktop.ui.settings.page import SettingsPage


def build_page(name: str, host: Host, appearance: Appearance, server: ServerControl) -> QWidget:
    if name == "models":
        from aigo_desktop.ui.models.library_page import LibraryPage

        return LibraryPage(host)
    if name == "activity":
        from aigo_desktop.ui.activity.page import ActivityPage

        return ActivityPage(host)
    if name == "memory":
        from aigo_desktop.ui.memory_page import MemoryPage

        return MemoryPage(host)
    return SettingsPage(host, appearance, server)
