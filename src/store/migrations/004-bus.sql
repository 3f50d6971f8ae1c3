-- A member's mail is read in order, so three message ids give the receipts of all of it: see `team::Standing`.
CREATE TABLE bus_members (
    pane INTEGER PRIMARY KEY,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    told INTEGER NOT NULL,
    handed INTEGER NOT NULL,
    read INTEGER NOT NULL,
    paused INTEGER NOT NULL,
    owes_report INTEGER NOT NULL,
    has_left INTEGER NOT NULL
);

-- Its ids come from the same count as those of `messages`. `sender_pane` is null for a report. `key` is a digest.
-- There is no index of panes, since each commit would then write a page for every recipient.
CREATE TABLE bus_messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    pane INTEGER NOT NULL,
    sent INTEGER NOT NULL,
    sender_pane INTEGER,
    sender TEXT NOT NULL,
    recipient TEXT NOT NULL,
    key TEXT,
    text TEXT NOT NULL
);
CREATE INDEX bus_messages_of_session ON bus_messages (session);

-- `record` is the JSON of `model::team::Task`.
CREATE TABLE tasks (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    id INTEGER NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (session, id)
);
