-- A turn that one session asked of another: a sub-agent's task, or a message.
CREATE TABLE errands (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    session TEXT NOT NULL,
    agent TEXT NOT NULL,
    turn INTEGER NOT NULL,
    -- The caller whose chat gets the report.
    asker TEXT NOT NULL,
    label TEXT NOT NULL,
    -- The first message of the back-and-forth that this one belongs to.
    exchange TEXT NOT NULL,
    state TEXT NOT NULL,
    discard INTEGER NOT NULL,
    created REAL NOT NULL,
    deadline REAL
);
CREATE INDEX errands_by_origin ON errands (origin);
CREATE INDEX errands_by_exchange ON errands (exchange);
CREATE INDEX running_errands ON errands (state) WHERE state = 'running';
