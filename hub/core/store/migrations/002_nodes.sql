CREATE TABLE nodes (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    keys TEXT NOT NULL,
    -- Its password on the embedded broker, or a phone page's token for the relay.
    secret TEXT NOT NULL,
    declaration TEXT NOT NULL,
    always_on INTEGER NOT NULL DEFAULT 0,
    -- Whether the owner has been told of the present outage.
    reported INTEGER NOT NULL DEFAULT 0,
    last_seen REAL,
    paired_at REAL NOT NULL
);

-- Spent codes stay for a day, so that a late try is told why it failed.
CREATE TABLE node_codes (
    code TEXT PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    expires REAL NOT NULL,
    node TEXT,
    node_key BLOB,
    answer TEXT
);

CREATE TABLE node_queue (
    id TEXT PRIMARY KEY,
    node TEXT NOT NULL REFERENCES nodes ON DELETE CASCADE,
    call TEXT NOT NULL,
    exp INTEGER NOT NULL
);
CREATE INDEX node_queue_by_node ON node_queue (node);

CREATE TABLE node_events (
    node TEXT NOT NULL REFERENCES nodes ON DELETE CASCADE,
    id TEXT NOT NULL,
    exp INTEGER NOT NULL,
    PRIMARY KEY (node, id)
) WITHOUT ROWID;

-- No reference to nodes: a call whose node was removed must fail, not choose again.
CREATE TABLE node_choices (
    call TEXT PRIMARY KEY,
    node TEXT NOT NULL,
    name TEXT NOT NULL,
    expires REAL NOT NULL
) WITHOUT ROWID;

-- Sealed before a removed node's keys were destroyed, for when it comes back.
CREATE TABLE node_farewells (
    node TEXT PRIMARY KEY,
    frame BLOB NOT NULL
);
