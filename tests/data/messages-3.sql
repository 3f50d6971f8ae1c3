-- What makes sessions-1.sql a database of version 3. Never change it: every later release must open it.
PRAGMA user_version = 3;
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, pane INTEGER NOT NULL, session INTEGER REFERENCES sessions ON DELETE CASCADE,
    progress TEXT NOT NULL, sent INTEGER NOT NULL, sender TEXT NOT NULL, recipient TEXT NOT NULL, images TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX messages_of_pane ON messages (pane, progress);
CREATE INDEX messages_of_session ON messages (session);
CREATE INDEX messages_by_age ON messages (progress, sent);
CREATE TABLE decisions (id INTEGER PRIMARY KEY, session INTEGER REFERENCES sessions ON DELETE CASCADE, record TEXT NOT NULL);
CREATE INDEX decisions_of_session ON decisions (session);
INSERT INTO messages VALUES (7, 4, 1, 'queued', 1798761600000, 'user', 'pretend', '[]', 'Add a test.');
INSERT INTO messages VALUES (8, 4, 1, 'queued', 1798761600000, 'user', 'pretend', '[]', 'Withdrawn.');
DELETE FROM messages WHERE id = 8;
