"""The record of every tool call, on every surface."""

from dataclasses import astuple, dataclass

from aigo_desktop.storage.database import Database
from aigo_desktop.storage.paths import DataPaths

MIGRATIONS = [
    [
        """CREATE TABLE activity (
            id INTEGER PRIMARY KEY, time REAL NOT NULL, surface TEXT NOT NULL, conversation_id TEXT NOT NULL,
            tool TEXT NOT NULL, arguments TEXT NOT NULL, approved_by TEXT NOT NULL, outcome TEXT NOT NULL,
            message TEXT NOT NULL, duration_ms INTEGER NOT NULL)""",
    ],
]
UNFINISHED = "unfinished"
_COLUMNS = "time, surface, conversation_id, tool, arguments, approved_by, outcome, message, duration_ms"


@dataclass(frozen=True)
class ActivityEntry:
    time: float
    surface: str
    conversation_id: str
    tool: str
    arguments: str
    approved_by: str
    """An `ApprovedBy`, or empty for a call that never ran."""
    outcome: str = UNFINISHED
    """`success`, an error kind, or `unfinished` while it runs and after a crash."""
    message: str = ""
    duration_ms: int = 0


class ActivityLog:
    def __init__(self, paths: DataPaths) -> None:
        self._database = Database(paths.root / "activity.db", MIGRATIONS)

    def record(self, entry: ActivityEntry, replacing: int | None = None) -> int:
        with self._database.transaction() as connection:
            sql = f"INSERT OR REPLACE INTO activity (id, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
            return connection.execute(sql, (replacing, *astuple(entry))).lastrowid or 0

    def latest(self, limit: int = 100) -> list[ActivityEntry]:
        rows = self._database.query(f"SELECT {_COLUMNS} FROM activity ORDER BY id DESC LIMIT ?", [limit])
        return [ActivityEntry(*row) for row in rows]

    def close(self) -> None:
        self._database.close()
