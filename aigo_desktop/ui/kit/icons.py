"""Line icons from resources/icons.json, drawn in a colour of the theme."""

import json
from functools import cache

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPaintEvent, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from aigo_desktop.system.resources import resource_path
from aigo_desktop.ui.kit.theme import colors, scaled

_ICON_PIXELS = 72


@cache
def _outlines() -> dict[str, str]:
    outlines: dict[str, str] = json.loads(resource_path("icons.json").read_bytes())
    return outlines


@cache
def _renderer(name: str, color: str) -> QSvgRenderer:
    stroke = f'stroke="{color}" stroke-width="1.8" stroke-linecap="round" stroke-linejoin="round"'
    return QSvgRenderer(f'<svg viewBox="0 0 24 24"><path d="{_outlines()[name]}" fill="none" {stroke}/></svg>'.encode())


def paint_icon(painter: QPainter, area: QRect, name: str, color: str = "muted") -> None:
    """`color` is a field of Colors."""
    _renderer(name, getattr(colors(), color)).render(painter, QRectF(area))


def icon(name: str, color: str = "muted") -> QIcon:
    """In today's colours, so for short-lived things such as menus."""
    return _icon(name, color, getattr(colors(), color))


@cache
def _icon(name: str, color: str, _shade: str) -> QIcon:
    pixmap = QPixmap(_ICON_PIXELS, _ICON_PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        paint_icon(painter, pixmap.rect(), name, color)
    return QIcon(pixmap)


class Icon(QWidget):
    def __init__(self, name: str, color: str = "muted", size: int = 18) -> None:
        super().__init__()
        self._name, self._color = name, color
        self.setFixedSize(QSize(scaled(size), scaled(size)))

    def set_icon(self, name: str, color: str = "muted") -> None:
        self._name, self._color = name, color
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_icon(painter, self.rect(), self._name, self._color)
