-- Each `record` is the JSON of its type in `model::session`.
CREATE TABLE workspaces (id INTEGER PRIMARY KEY AUTOINCREMENT, record TEXT NOT NULL);

CREATE TABLE sessions (id INTEGER PRIMARY KEY AUTOINCREMENT, record TEXT NOT NULL);

-- Apart from the sessions, since only one that is opened needs it.
CREATE TABLE layouts (
    session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    last_pane INTEGER NOT NULL,
    record TEXT NOT NULL
);

-- `text` is UTF-8 with SGR and OSC 8 sequences, as an LZ4 block after its length.
CREATE TABLE scrollback (
    pane INTEGER PRIMARY KEY,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    directory TEXT NOT NULL,
    text BLOB NOT NULL
);
CREATE INDEX scrollback_of_session ON scrollback (session);
