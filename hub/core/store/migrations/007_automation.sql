CREATE TABLE automations (
    id TEXT PRIMARY KEY,
    body TEXT NOT NULL,
    next_run REAL
);
CREATE INDEX automations_due ON automations (next_run) WHERE next_run IS NOT NULL;

CREATE TABLE automation_runs (
    id TEXT NOT NULL UNIQUE,
    automation TEXT NOT NULL REFERENCES automations ON DELETE CASCADE,
    cause TEXT NOT NULL,
    status TEXT NOT NULL,
    started REAL NOT NULL,
    ended REAL,
    summary TEXT NOT NULL DEFAULT '',
    -- What a run needs to go on after a restart; dropped when it ends.
    progress TEXT,
    parcel INTEGER,
    delivery TEXT
);
CREATE INDEX automation_runs_history ON automation_runs (automation);
CREATE INDEX automation_runs_open ON automation_runs (automation) WHERE ended IS NULL;
CREATE INDEX automation_runs_parcel ON automation_runs (parcel) WHERE parcel IS NOT NULL;

-- Idempotency keys of requests to hooks.
CREATE TABLE hook_requests (
    hook TEXT NOT NULL,
    key TEXT NOT NULL,
    digest TEXT NOT NULL,
    run TEXT,
    at REAL NOT NULL,
    PRIMARY KEY (hook, key)
) WITHOUT ROWID;
