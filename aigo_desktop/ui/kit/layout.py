"""Rows and columns, written as expressions."""

from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QLayout, QScrollArea, QVBoxLayout, QWidget

Box = TypeVar("Box", bound=QBoxLayout)
Margins = int | tuple[int, int, int, int]


class Stretch:
    """Takes the spare room: alone as a gap, or by growing the item that it wraps."""

    def __init__(self, item: QWidget | QLayout | None = None) -> None:
        self.item = item


Item = QWidget | QLayout | Stretch | int
"""A number is a gap in pixels."""


def row(*items: Item, spacing: int = 8, margins: Margins = 0, on: QWidget | None = None) -> QHBoxLayout:
    return _fill(QHBoxLayout(), items, spacing, margins, on)


def column(*items: Item, spacing: int = 8, margins: Margins = 0, on: QWidget | None = None) -> QVBoxLayout:
    return _fill(QVBoxLayout(), items, spacing, margins, on)


def add(box: QBoxLayout, *items: Item) -> None:
    for item in items:
        stretch = int(isinstance(item, Stretch))
        content = item.item if isinstance(item, Stretch) else item
        if content is None:
            box.addStretch(1)
        elif isinstance(content, int):
            box.addSpacing(content)
        elif isinstance(content, QLayout):
            box.addLayout(content, stretch)
        else:
            box.addWidget(content, stretch)


def clear(layout: QLayout) -> None:
    """Deletes everything in it."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)
            inner.deleteLater()


def boxed(layout: QLayout, name: str = "") -> QFrame:
    """A widget around a layout, to show and hide as one or to style by name."""
    frame = QFrame()
    frame.setObjectName(name)
    frame.setLayout(layout)
    return frame


def card(*items: Item, spacing: int = 10, margins: Margins = 16) -> QFrame:
    return boxed(column(*items, spacing=spacing, margins=margins), "card")


def divider() -> QFrame:
    line = QFrame()
    line.setObjectName("divider")
    line.setFixedHeight(1)
    return line


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setWidget(boxed(layout, "content"))
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area


def _fill(box: Box, items: tuple[Item, ...], spacing: int, margins: Margins, parent: QWidget | None) -> Box:
    box.setSpacing(spacing)
    box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    if parent is not None:
        parent.setLayout(box)
    add(box, *items)
    return box
