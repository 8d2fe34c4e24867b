PRAGMA journal_mode = WAL;
PRAGMA user_version = 1;
CREATE TABLE activity (
    id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, surface TEXT NOT NULL,
    conversation_id TEXT NOT NULL, tool TEXT NOT NULL, approved_by TEXT NOT NULL, outcome TEXT NOT NULL,
    duration_ms INTEGER NOT NULL, message TEXT NOT NULL, arguments TEXT NOT NULL);
INSERT INTO activity VALUES (1, 1798235834.565, 'chat', 'c1', 'write_file', 'click', 'success', 76, '', '{"path": "notes.txt", "content": "Replaced.\n"}');
