import sqlite3
from contextlib import closing

import pytest

from aigo_desktop.storage.database import Database
from aigo_desktop.storage.versioned_file import StorageError

FIRST = ["CREATE TABLE notes (text TEXT)"]
SECOND = ["ALTER TABLE notes ADD COLUMN stars INTEGER DEFAULT 5"]
FAILS_HALFWAY = ["DELETE FROM notes", "CREATE TABLE half (way)", "INSERT INTO missing VALUES (1)"]


@pytest.fixture
def path(tmp_path):
    """A version-1 database with one note."""
    with closing(Database(tmp_path / "notes.db", [FIRST])) as database, database.transaction() as connection:
        connection.execute("INSERT INTO notes VALUES ('kept')")
    return database.path


def rows(path, migrations, sql="SELECT * FROM notes"):
    with closing(Database(path, migrations)) as database:
        return [tuple(row) for row in database.query(sql)]


def test_a_new_database_is_in_wal_mode_and_needs_no_backup(path):
    assert rows(path, [FIRST], "PRAGMA journal_mode") == [("wal",)]
    assert not list(path.parent.glob("*.backup"))


def test_an_upgrade_keeps_the_data_and_a_copy_of_the_old_version(path):
    assert rows(path, [FIRST, SECOND]) == [("kept", 5)]
    assert rows(path.with_name("notes.db.v1.backup"), [FIRST]) == [("kept",)]


def test_a_migration_that_fails_halfway_is_rolled_back_and_reported(path):
    with pytest.raises(StorageError, match=r"could not be upgraded.*unchanged.*notes\.db\.v1\.backup"):
        rows(path, [FIRST, SECOND, FAILS_HALFWAY])
    assert rows(path, [FIRST]) == [("kept",)]
    assert rows(path, [FIRST], "SELECT name FROM sqlite_master") == [("notes",)]
    assert rows(path, [FIRST, SECOND]) == [("kept", 5)]


def test_a_newer_release_s_database_is_left_alone(path):
    rows(path, [FIRST, SECOND])
    before = path.read_bytes()
    with pytest.raises(StorageError, match="newer AIGO Desktop"):
        rows(path, [FIRST])
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"not a database " * 100, lambda data: data[:4096], lambda data: data[:4096] + b"\xff" * 4096],
    ids=["other content", "cut short", "a page overwritten"],
)
def test_a_damaged_database_is_reported_and_never_overwritten(path, damage):
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(StorageError, match=r"notes\.db cannot be used.*has not been changed"):
        rows(path, [FIRST])
    assert path.read_bytes() == damaged


def test_a_failed_transaction_changes_nothing(path):
    with closing(Database(path, [FIRST])) as database:
        with pytest.raises(sqlite3.OperationalError), database.transaction() as connection:
            for statement in FAILS_HALFWAY:
                connection.execute(statement)
        assert [tuple(row) for row in database.query("SELECT * FROM notes")] == [("kept",)]


def test_a_full_disk_is_explained(path):
    with closing(Database(path, [FIRST])) as database:
        database.query("PRAGMA max_page_count = 2")
        with pytest.raises(StorageError, match="disk has space"), database.transaction() as connection:
            connection.execute("INSERT INTO notes VALUES (zeroblob(100000))")
    assert rows(path, [FIRST]) == [("kept",)]


def test_a_reader_does_not_wait_for_a_writer(path):
    with closing(Database(path, [FIRST])) as writer, writer.transaction() as connection:
        connection.execute("DELETE FROM notes")
        assert rows(path, [FIRST]) == [("kept",)]
