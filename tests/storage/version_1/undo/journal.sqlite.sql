PRAGMA journal_mode = WAL;
PRAGMA user_version = 1;
CREATE TABLE turns (
    id INTEGER PRIMARY KEY, conversation TEXT NOT NULL, turn TEXT NOT NULL,
    time REAL NOT NULL, undone INTEGER NOT NULL DEFAULT 0, UNIQUE (conversation, turn));
CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT, turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    path BLOB NOT NULL, destination BLOB, before TEXT, after TEXT,
    applied INTEGER NOT NULL, problem TEXT NOT NULL, performed REAL);
CREATE INDEX steps_by_turn ON steps (turn);
CREATE INDEX steps_by_time ON steps (performed);
CREATE TABLE claims (
    id TEXT PRIMARY KEY, conversation TEXT NOT NULL, turn TEXT NOT NULL, folder BLOB,
    watching INTEGER NOT NULL DEFAULT 0, started REAL NOT NULL);
CREATE TABLE baseline (
    path BLOB PRIMARY KEY, stamp TEXT NOT NULL, entry TEXT NOT NULL, time REAL NOT NULL) WITHOUT ROWID;
INSERT INTO turns VALUES (1, 'c1', '3', 1798235834.717, 0);
INSERT INTO steps VALUES (1, 1, CAST('$NOTES' AS BLOB), NULL, '{"kind": "file", "size": 23, "mode": 420, "modified_ns": 1798235834564644101, "digest": "0236ea05dcad05df3cf912fd6a7496579b4dba601d531b8be7657ddf3c7f1933", "target": "", "in_trash": false}', '{"kind": "file", "size": 10, "mode": 420, "modified_ns": 1798235834718016345, "digest": "bb5af84c55c3fbef82fad4b5cc2e29950fbf1b9aca7b7fbcc42bbfcec5ea2ed9", "target": "", "in_trash": false}', 1, '', 1798235834.73);
