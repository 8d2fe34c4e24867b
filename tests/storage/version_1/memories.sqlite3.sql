PRAGMA journal_mode = WAL;
PRAGMA user_version = 1;
CREATE TABLE memories (id INTEGER PRIMARY KEY AUTOINCREMENT, text TEXT NOT NULL, updated REAL NOT NULL);
CREATE VIRTUAL TABLE memory_terms USING fts5(
    terms, tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M* So'");
INSERT INTO memories VALUES (1, 'Prefers metric units.', 1798235835.155);
INSERT INTO memory_terms (rowid, terms) VALUES (1, 'prefers metric units.');
