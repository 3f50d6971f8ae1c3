-- A database of version 1. Never change it: every later release must open it.
PRAGMA user_version = 1;
CREATE TABLE workspaces (id INTEGER PRIMARY KEY AUTOINCREMENT, record TEXT NOT NULL);
CREATE TABLE sessions (id INTEGER PRIMARY KEY AUTOINCREMENT, record TEXT NOT NULL);
CREATE TABLE layouts (
    session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    last_pane INTEGER NOT NULL,
    record TEXT NOT NULL
);
CREATE TABLE scrollback (
    pane INTEGER PRIMARY KEY,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    directory TEXT NOT NULL,
    text BLOB NOT NULL
);
CREATE INDEX scrollback_of_session ON scrollback (session);
INSERT INTO workspaces VALUES (1, '{"id": 1, "name": "shop", "folders": ["/shop"], "trusted": [{"folder": "/shop", "command": "make"}]}');
INSERT INTO sessions VALUES (1, '{"id": 1, "workspace": 1, "name": null, "topic": "Fix the cart", "pinned": true, "phase": "Open", "checkouts": [{"path": "/shop", "branch": "main", "worktree": null, "missing": false}], "members": [{"name": "pretend", "pane": 4, "choice": {"agent": "pretend", "model": "large", "effort": "high", "mode": null, "instructions": null, "arguments": ["--flag"]}, "conversation": {"id": "c1", "transcript": null}}], "approvals": "safe", "first_port": 20000, "created": 1798000000000, "shown": 1798000001000}');
INSERT INTO sessions VALUES (2, '{"id": 2, "workspace": 1, "name": "Old work", "topic": "Fix the cart", "pinned": false, "phase": {"Removed": {"kept_bytes": 4096, "dropped": ["target"]}}, "checkouts": [{"path": "/gone", "branch": "old", "worktree": {"top": "/gone", "repository": "/shop"}, "missing": false}], "members": [{"name": "pretend", "pane": 5, "choice": {"agent": "pretend", "model": "large", "effort": "high", "mode": null, "instructions": null, "arguments": ["--flag"]}, "conversation": null}], "approvals": null, "first_port": null, "created": 1798000000000, "shown": null}');
INSERT INTO layouts VALUES (1, 9, '{"id": 3, "session": 1, "tabs": [{"name": "main", "root": {"Split": {"axis": "Horizontal", "children": [[0.6, {"Pane": 4}], [0.4, {"Pane": 9}]]}}, "focus": 9, "zoomed": false}], "active": 0, "sidebar": true, "closes_with_last_pane": false, "recent": [4, 9]}');
INSERT INTO scrollback VALUES (4, 1, '/shop', x'18000000f0091b5b303b316d6561726c6965721b5b306d0d0a776f726473');
