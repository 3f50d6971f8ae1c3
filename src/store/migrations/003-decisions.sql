-- `record` is the JSON of `model::approval::Logged`. `session` is null for a pane that is in none.
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    session INTEGER REFERENCES sessions ON DELETE CASCADE,
    record TEXT NOT NULL
);
CREATE INDEX decisions_of_session ON decisions (session);
