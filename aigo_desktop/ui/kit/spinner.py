"""Shows that something is under way. It costs nothing while hidden."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from aigo_desktop.ui.kit.icons import paint_icon
from aigo_desktop.ui.kit.theme import scaled


class Spinner(QWidget):
    def __init__(self, size: int = 16) -> None:
        super().__init__()
        self._angle = 0
        self._timer = QTimer(self, interval=60)
        self._timer.timeout.connect(self._turn)
        self.setFixedSize(scaled(size), scaled(size))

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def paintEvent(self, event: QPaintEvent) -> None:
        half = self.width() / 2
        with QPainter(self) as painter:
            painter.translate(half, half)
            painter.rotate(self._angle)
            painter.translate(-half, -half)
            paint_icon(painter, self.rect(), "busy", "link")

    def _turn(self) -> None:
        self._angle = (self._angle + 24) % 360
        self.update()
