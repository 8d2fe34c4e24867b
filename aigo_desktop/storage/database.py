"""A SQLite file with a versioned schema, shared safely between threads and processes."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from aigo_desktop.storage.versioned_file import StorageError

Migration = Sequence[str]


class Database:
    """Migration N takes the schema from version N to N + 1. A released migration is never edited.

    Reads never wait, so a small indexed one is fine on the event loop. Writes can, so they belong on a thread.
    """

    def __init__(self, path: Path, migrations: Sequence[Migration]) -> None:
        self.path = path
        self._migrations = migrations
        self._connections: dict[int, sqlite3.Connection] = {}
        self._opening = threading.Lock()
        self._migrated = False

    def open(self) -> None:
        """Happens by itself on first use; call it to learn of a damaged file early."""
        with self._opening:
            if not self._migrated:
                from filelock import FileLock

                self.path.parent.mkdir(parents=True, exist_ok=True)
                # Switching to WAL ignores the busy timeout, so two first starts must take turns.
                with FileLock(f"{self.path}.lock"), self._reporting(), closing(self._connect()) as connection:
                    self._migrate(connection)
                self._migrated = True

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[sqlite3.Row]:
        with self._reporting():
            return self._connection().execute(sql, parameters).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._reporting(), self._connection() as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()

    def _connection(self) -> sqlite3.Connection:
        thread = threading.get_ident()
        if thread not in self._connections:
            self.open()
            self._connections[thread] = self._connect()
        return self._connections[thread]

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, timeout=30, isolation_level=None, check_same_thread=False)
        connection.row_factory = sqlite3.Row
        connection.execute("PRAGMA foreign_keys = ON")
        return connection

    def _migrate(self, connection: sqlite3.Connection) -> None:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        latest = len(self._migrations)
        if version > latest:
            raise StorageError(f"{self.path} was saved by a newer AIGO Desktop. Update the app to open it.")
        if version == latest:
            return
        backup = self.path.with_name(f"{self.path.name}.v{version}.backup")
        if version:
            with closing(sqlite3.connect(backup)) as copy:
                connection.backup(copy)
        connection.execute("PRAGMA journal_mode = WAL")
        try:
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                for migration in self._migrations[version:]:
                    for statement in migration:
                        connection.execute(statement)
                connection.execute(f"PRAGMA user_version = {latest}")
        except sqlite3.Error as error:
            if not version:
                raise
            raise StorageError(
                f"{self.path} could not be upgraded ({error}). It is unchanged, and there is a copy in {backup}. "
                "The release that you used before still opens it."
            ) from error

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                advice = "It has not been changed. Restore it from a backup, or move it elsewhere to start without it."
            elif code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
                advice = "Check that the disk has space and that you may write to this folder."
            else:
                raise
            raise StorageError(f"{self.path} cannot be used: {error}. {advice}") from error
