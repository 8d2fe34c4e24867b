PRAGMA journal_mode = WAL;
PRAGMA user_version = 1;
CREATE TABLE conversations (
    id TEXT PRIMARY KEY, body TEXT NOT NULL, updated_at REAL NOT NULL, deleted_at REAL);
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    parent_id INTEGER NOT NULL, active INTEGER NOT NULL, role TEXT NOT NULL, status TEXT NOT NULL,
    body TEXT NOT NULL);
CREATE INDEX messages_on_screen ON messages (conversation_id, active, id, role);
CREATE INDEX messages_by_parent ON messages (conversation_id, parent_id);
CREATE TABLE results (
    message_id INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE, position INTEGER NOT NULL,
    body TEXT NOT NULL, PRIMARY KEY (message_id, position));
CREATE VIRTUAL TABLE message_text USING fts5 (text, tokenize = 'trigram');
CREATE TRIGGER forget_text AFTER DELETE ON messages
    BEGIN DELETE FROM message_text WHERE rowid = old.id; END;
INSERT INTO conversations VALUES ('c1', '{"title": "Door code", "mode": "agent", "model": "home/small", "tools": ["read_file"], "folders": ["/documents"], "permitted_paths": ["/other/a.txt"], "max_steps": 9, "pinned": true, "created_at": 1700000000.0}', 1798235835.22, NULL);
INSERT INTO messages VALUES (1, 'c1', 0, 0, 'user', 'complete', '{"parts": [{"type": "text", "text": "First try", "opaque": {}}], "origin": "", "model": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cached_tokens": 0}, "created_at": 1700000000.0, "duration": 0, "summary": ""}');
INSERT INTO messages VALUES (2, 'c1', 1, 0, 'assistant', 'interrupted', '{"parts": [{"type": "text", "text": "Cut sh", "opaque": {}}], "origin": "", "model": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cached_tokens": 0}, "created_at": 1700000000.0, "duration": 0, "summary": ""}');
INSERT INTO messages VALUES (3, 'c1', 0, 1, 'user', 'complete', '{"parts": [{"type": "text", "text": "What is the door code?", "opaque": {}}, {"type": "attachment", "path": "door.png", "media_type": "image/png"}], "origin": "", "model": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cached_tokens": 0}, "created_at": 1700000000.0, "duration": 0, "summary": ""}');
INSERT INTO messages VALUES (4, 'c1', 3, 1, 'assistant', 'complete', '{"parts": [{"type": "reasoning", "text": "Read it.", "opaque": {"signature": "s"}}, {"type": "call", "id": "a", "name": "read_file", "arguments": "{\"path\": \"notes.txt\"}", "opaque": {}}, {"type": "call", "id": "b", "name": "delete_file", "arguments": "{\"path\": \"x\"}", "opaque": {}}], "origin": "home", "model": "small", "usage": {"input_tokens": 10, "output_tokens": 5, "cached_tokens": 2}, "created_at": 1700000000.0, "duration": 1.5, "summary": ""}');
INSERT INTO results VALUES (4, 0, '{"tool": "read_file", "success": true, "output": {"content": "4711"}, "error": null, "duration_ms": 3}');
INSERT INTO results VALUES (4, 1, '{"tool": "delete_file", "success": false, "output": null, "error": {"kind": "denied", "message": "No."}, "duration_ms": 0}');
INSERT INTO message_text (rowid, text) VALUES (1, 'First try');
INSERT INTO message_text (rowid, text) VALUES (2, 'Cut sh');
INSERT INTO message_text (rowid, text) VALUES (3, 'What is the door code?');
