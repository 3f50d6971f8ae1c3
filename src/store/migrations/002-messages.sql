-- `session` is null for an agent that is no session's member, whose messages go with its pane.
-- `images` is a JSON list of file names. `text` is last, so that reading another column does not page through it.
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    pane INTEGER NOT NULL,
    session INTEGER REFERENCES sessions ON DELETE CASCADE,
    progress TEXT NOT NULL,
    sent INTEGER NOT NULL,
    sender TEXT NOT NULL,
    recipient TEXT NOT NULL,
    images TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX messages_of_pane ON messages (pane, progress);
CREATE INDEX messages_of_session ON messages (session);
CREATE INDEX messages_by_age ON messages (progress, sent);
