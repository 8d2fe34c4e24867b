"""A button that copies text, and shows that it has."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from aigo_desktop.ui.kit.buttons import IconButton


class CopyButton(IconButton):
    def __init__(self, name: str, text: Callable[[], str]) -> None:
        super().__init__("copy", name, size=16)
        self._text = text
        self.clicked.connect(self._copy)

    def _copy(self) -> None:
        QApplication.clipboard().setText(self._text())
        self.set_icon("check", self.accessibleName(), "success")
        QTimer.singleShot(1500, self, lambda: self.set_icon("copy", self.accessibleName()))
