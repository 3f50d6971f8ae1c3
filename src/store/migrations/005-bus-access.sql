-- One row at most: the port that the bus last listened on.
CREATE TABLE bus_port (id INTEGER PRIMARY KEY CHECK (id = 1), port INTEGER NOT NULL);

-- `digest` is the SHA-256 of the secret, which itself is never stored.
CREATE TABLE bus_secrets (
    pane INTEGER PRIMARY KEY,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    digest BLOB NOT NULL
);
CREATE INDEX bus_secrets_of_session ON bus_secrets (session);

-- The content is the file that `sha256` names, in the session's folder of artifacts.
CREATE TABLE artifacts (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    name TEXT NOT NULL,
    publisher TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    sha256 TEXT NOT NULL,
    executable INTEGER NOT NULL,
    PRIMARY KEY (session, name)
);
