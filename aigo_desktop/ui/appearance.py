"""Applies the chosen theme and text size, and follows the system's light and dark."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QApplication

from aigo_desktop.ui.kit.theme import DARK, LIGHT, apply_theme
from aigo_desktop.ui.window_state import TEXT_SIZES, WindowState

_SCHEMES = {"system": Qt.ColorScheme.Unknown, "light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}


class Appearance(QObject):
    def __init__(self, application: QApplication, state: WindowState) -> None:
        super().__init__()
        self._application = application
        self._applied: object = None
        self.state = state
        application.setStyle("Fusion")
        application.styleHints().colorSchemeChanged.connect(self._apply)
        self.set_theme(state.theme)

    def set_theme(self, theme: str) -> None:
        self.state.theme = theme
        self._application.styleHints().setColorScheme(_SCHEMES[theme])  # for the title bar and native dialogs
        self._apply()

    def set_text_size(self, size: int) -> None:
        self.state.text_size = size
        self._apply()

    def step_text_size(self, direction: int) -> None:
        place = TEXT_SIZES.index(self.state.text_size) + direction
        self.set_text_size(TEXT_SIZES[max(0, min(place, len(TEXT_SIZES) - 1))])

    def _apply(self) -> None:
        system_is_dark = self._application.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = self.state.theme == "dark" or (self.state.theme == "system" and system_is_dark)
        if (wanted := (dark, self.state.text_size)) != self._applied:
            self._applied = wanted
            apply_theme(self._application, DARK if dark else LIGHT, self.state.text_size / 100)
