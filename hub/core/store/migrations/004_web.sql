CREATE TABLE canvases (
    token TEXT PRIMARY KEY,
    content_token TEXT NOT NULL UNIQUE,
    holder TEXT NOT NULL,
    name TEXT NOT NULL,
    title TEXT NOT NULL,
    site TEXT NOT NULL,
    version INTEGER NOT NULL DEFAULT 1,
    visible INTEGER NOT NULL DEFAULT 1,
    caller TEXT NOT NULL,
    updated_at REAL NOT NULL DEFAULT 0,
    html TEXT NOT NULL,
    UNIQUE (holder, name)
);

-- What was evaluated since the content was last presented.
CREATE TABLE canvas_scripts (
    id TEXT PRIMARY KEY,
    canvas TEXT NOT NULL REFERENCES canvases ON DELETE CASCADE,
    source TEXT NOT NULL
);
CREATE INDEX canvas_scripts_by_canvas ON canvas_scripts (canvas);

CREATE TABLE canvas_nodes (
    node TEXT PRIMARY KEY,
    canvas TEXT NOT NULL REFERENCES canvases ON DELETE CASCADE
);
