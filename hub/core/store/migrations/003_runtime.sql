-- Commands that are running. A row that outlives the hub is a command that was cut off.
CREATE TABLE processes (
    id TEXT PRIMARY KEY,
    mark TEXT NOT NULL,
    command TEXT NOT NULL,
    caller TEXT NOT NULL,
    remove TEXT NOT NULL,
    background INTEGER NOT NULL DEFAULT 0
);
