-- Browsers signed in to the control page. `token` is a SHA-256 digest.
CREATE TABLE browsers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    token TEXT NOT NULL UNIQUE,
    label TEXT NOT NULL,
    created REAL NOT NULL,
    seen REAL NOT NULL
);
