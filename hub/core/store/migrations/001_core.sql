-- Times are seconds since the epoch. Columns that hold a record hold it as JSON.

CREATE TABLE facts (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE sessions (
    key TEXT PRIMARY KEY,
    agent TEXT NOT NULL,
    caller TEXT NOT NULL,
    title TEXT NOT NULL DEFAULT '',
    model TEXT,
    summary TEXT NOT NULL DEFAULT '',
    -- The model sees the summary and the messages after this id; the rest stays stored.
    context_after INTEGER NOT NULL DEFAULT 0,
    created REAL NOT NULL,
    updated REAL NOT NULL
);
CREATE INDEX sessions_by_time ON sessions (updated);

CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    turn INTEGER NOT NULL,
    at REAL NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX messages_by_session ON messages (session, id);
CREATE INDEX messages_by_turn ON messages (turn);

CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT UNIQUE,
    session TEXT NOT NULL,
    inbound TEXT NOT NULL,
    state TEXT NOT NULL,
    starts INTEGER NOT NULL DEFAULT 0,
    awaits TEXT,
    ending TEXT,
    created REAL NOT NULL
);
CREATE INDEX open_turns ON turns (session, id) WHERE state != 'ended';
CREATE INDEX turns_by_call ON turns (awaits) WHERE awaits IS NOT NULL;
CREATE INDEX turns_by_time ON turns (created);

CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT UNIQUE,
    channel TEXT NOT NULL,
    chat TEXT NOT NULL,
    body TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'queued',
    detail TEXT NOT NULL DEFAULT '',
    created REAL NOT NULL
);
CREATE INDEX queued_messages ON outbox (channel, chat, id) WHERE state = 'queued';
CREATE INDEX outbox_by_time ON outbox (created);

CREATE TABLE calls (
    id TEXT PRIMARY KEY,
    at REAL NOT NULL,
    caller TEXT NOT NULL,
    tool TEXT NOT NULL,
    arguments TEXT NOT NULL,
    decision TEXT NOT NULL,
    rule TEXT NOT NULL,
    status TEXT NOT NULL,
    summary TEXT NOT NULL DEFAULT '',
    outcome TEXT
);
CREATE INDEX calls_by_time ON calls (at);
CREATE INDEX calls_by_tool ON calls (tool, at);
CREATE INDEX kept_outcomes ON calls (at) WHERE outcome IS NOT NULL;
CREATE INDEX running_calls ON calls (status) WHERE status = 'running';

CREATE TABLE approvals (
    id TEXT PRIMARY KEY,
    call TEXT NOT NULL UNIQUE,
    request TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'pending',
    decided_by TEXT,
    expires REAL NOT NULL
);
CREATE INDEX pending_approvals ON approvals (expires) WHERE state = 'pending';

CREATE TABLE remembered (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    agent TEXT NOT NULL,
    who TEXT NOT NULL,
    key TEXT NOT NULL,
    place TEXT NOT NULL,
    created REAL NOT NULL,
    UNIQUE (agent, who, key)
);

CREATE TABLE usage (
    day TEXT NOT NULL,
    agent TEXT NOT NULL,
    sender TEXT NOT NULL,
    session TEXT NOT NULL,
    model TEXT NOT NULL,
    requests INTEGER NOT NULL,
    input INTEGER NOT NULL,
    output INTEGER NOT NULL,
    cached INTEGER NOT NULL,
    cost REAL NOT NULL,
    PRIMARY KEY (day, agent, sender, session, model)
) WITHOUT ROWID;
CREATE INDEX usage_by_session ON usage (session);
