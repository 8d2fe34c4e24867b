"""Chooses a conversation's tools, from whatever the registry holds."""

from collections.abc import Callable
from functools import partial
from itertools import groupby

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFrame, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from aigo_desktop.tools.registry import Registry
from aigo_desktop.tools.tool import Tool
from aigo_desktop.ui.kit.banner import Banner
from aigo_desktop.ui.kit.buttons import Button
from aigo_desktop.ui.kit.icons import icon
from aigo_desktop.ui.kit.labels import RISK_TONES, Label, named, tooltip_text
from aigo_desktop.ui.kit.layout import Stretch, column, row
from aigo_desktop.ui.kit.theme import colors, scaled
from aigo_desktop.ui.tool_look import CATEGORIES, HOW_OFTEN


class ToolSelector(QFrame):
    def __init__(
        self,
        anchor: QWidget,
        registry: Registry,
        tools: list[Tool],
        selected: Callable[[], list[Tool]],
        choose: Callable[[list[str] | None], None],
        advice: str,
    ) -> None:
        super().__init__(anchor, Qt.WindowType.Popup)
        self.setObjectName("popup")
        self.setAccessibleName("Tool selector")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._selected, self._choose = selected, choose
        self.items: dict[str, QTreeWidgetItem] = {}
        self._tree = named(QTreeWidget(columnCount=2), "Tools by category")
        self._tree.setHeaderHidden(True)
        self._tree.header().setStretchLastSection(False)
        self._tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._tree.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self._tree.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        order = list(CATEGORIES)
        for category, members in groupby(sorted(tools, key=lambda t: order.index(t.category)), lambda t: t.category):
            self._add_group(*CATEGORIES[category], list(members), registry)
        self._tree.expandAll()
        self._show_selection()
        # Ticking a category changes each of its tools in turn.
        self._settle = QTimer(self, singleShot=True, interval=0)
        self._settle.timeout.connect(self._take_selection)
        self._tree.itemChanged.connect(lambda: self._settle.start())
        presets: dict[str, list[str] | None] = {"All": list(self.items), "None": [], "Default": None}
        buttons = [Button(name, partial(self._preset, names), "ghost") for name, names in presets.items()]
        header = row(6, Label("Tools", "strong"), Stretch(), *buttons, spacing=0)
        column(header, Banner(advice, "warning"), Stretch(self._tree), spacing=6, margins=8, on=self)
        above = anchor.mapToGlobal(QPoint())
        self.resize(scaled(380), min(scaled(460), above.y() - self.screen().availableGeometry().top() - 12))
        self.move(above.x(), above.y() - self.height() - 6)
        self._tree.setFocus()

    def _add_group(self, title: str, icon_name: str, tools: list[Tool], registry: Registry) -> None:
        group = QTreeWidgetItem(self._tree, [title])
        group.setIcon(0, icon(icon_name))
        group.setFlags(group.flags() | Qt.ItemFlag.ItemIsAutoTristate)
        for tool in tools:
            risk = registry.risk_of(tool)
            item = self.items[tool.name] = QTreeWidgetItem(group, [tool.name, f"● {risk.capitalize()}"])
            item.setForeground(1, QColor(getattr(colors(), RISK_TONES[risk])))
            item.setToolTip(0, tooltip_text(registry.description_of(tool)))
            item.setToolTip(1, tooltip_text(HOW_OFTEN[risk]))

    def _show_selection(self) -> None:
        names = {tool.name for tool in self._selected()}
        for name, item in self.items.items():
            item.setCheckState(0, Qt.CheckState.Checked if name in names else Qt.CheckState.Unchecked)

    def _take_selection(self) -> None:
        self._choose([name for name, item in self.items.items() if item.checkState(0) == Qt.CheckState.Checked])

    def _preset(self, names: list[str] | None) -> None:
        self._choose(names)
        self._show_selection()
        self._settle.stop()
