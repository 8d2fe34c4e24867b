"""The table's rows. It holds their ids, and reads only the entries that are looked at."""

import time
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor

from aigo_desktop.conversation.arguments import arguments_or_empty
from aigo_desktop.permissions.gate import APPLY_CHANGES
from aigo_desktop.storage.activity import ActivityEntry, ActivityLog
from aigo_desktop.system.plain_text import reveal_hidden
from aigo_desktop.tools.registry import Registry
from aigo_desktop.ui.activity.wording import approver_of, outcome_of, surface_of, tone_of
from aigo_desktop.ui.kit.theme import colors

Index = QModelIndex | QPersistentModelIndex
TITLES = ("When", "Tool", "Action", "From", "Approved by", "Outcome")
_TOP = QModelIndex()
_ROWS_PER_READ = 50
_MOST_ENTRIES_KEPT = 500
_LONGEST_CELL = 200


def _when(entry: ActivityEntry) -> str:
    moment = time.localtime(entry.time)
    return time.strftime("%H:%M:%S" if moment[:3] == time.localtime()[:3] else "%Y-%m-%d", moment)


class ActivityModel(QAbstractTableModel):
    def __init__(self, log: ActivityLog, registry: Registry) -> None:
        super().__init__()
        self._log = log
        self._registry = registry
        self._cells: dict[ActivityEntry, list[str]] = {}
        self._entries: dict[int, ActivityEntry] = {}
        self.ids: list[int] = []

    def show(self, ids: list[int]) -> int:
        """Gives the number of rows added on top, in which case the selection is kept."""
        added = len(ids) - len(self.ids)
        self._forget()
        if not self.ids or added < 0 or ids[added:] != self.ids:
            self.beginResetModel()
            self.ids = ids
            self.endResetModel()
            return 0
        if added:
            self.beginInsertRows(_TOP, 0, added - 1)
            self.ids = ids
            self.endInsertRows()
        self.dataChanged.emit(self.index(0, 0), self.index(len(ids) - 1, len(TITLES) - 1))
        return added

    def entry(self, row: int) -> ActivityEntry | None:
        if not 0 <= row < len(self.ids):
            return None
        if self.ids[row] not in self._entries:
            if len(self._entries) > _MOST_ENTRIES_KEPT:
                self._forget()
            first = row - row % _ROWS_PER_READ
            self._entries |= self._log.entries(self.ids[first : first + _ROWS_PER_READ])
        return self._entries.get(self.ids[row])

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.ids)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(TITLES)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        is_title = orientation is Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return TITLES[section] if is_title else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        title = TITLES[index.column()]
        if role == Qt.ItemDataRole.DisplayRole and (entry := self.entry(index.row())):
            return self._cells_of(entry)[index.column()]
        if role == Qt.ItemDataRole.ForegroundRole and title != "Action" and (entry := self.entry(index.row())):
            tone = tone_of(entry) if title == "Outcome" else "neutral"
            return QColor(colors().muted if tone == "neutral" else getattr(colors(), tone))
        return None

    def _cells_of(self, entry: ActivityEntry) -> list[str]:
        if entry not in self._cells:
            cells = (
                _when(entry),
                entry.tool,
                self._action_of(entry),
                surface_of(entry),
                approver_of(entry),
                outcome_of(entry),
            )
            self._cells[entry] = [" ".join(reveal_hidden(cell[:_LONGEST_CELL]).split()) for cell in cells]
        return self._cells[entry]

    def _action_of(self, entry: ActivityEntry) -> str:
        if entry.tool == APPLY_CHANGES:
            return entry.message
        tool, arguments = self._registry.find(entry.tool), arguments_or_empty(entry.arguments)
        is_readable = arguments or entry.arguments in ("", "{}")
        return tool.summarise(arguments) if tool and is_readable else f"{entry.tool} {entry.arguments}"

    def _forget(self) -> None:
        self._entries.clear()
        self._cells.clear()
