-- Names the work that a call left running, if a restart does not end it.
ALTER TABLE calls ADD COLUMN ticket TEXT;
CREATE INDEX calls_with_tickets ON calls (ticket) WHERE ticket IS NOT NULL;

-- A queued call gets a new id when its node has to put it off.
ALTER TABLE node_queue ADD COLUMN first_id TEXT;
ALTER TABLE node_queue ADD COLUMN tried INTEGER NOT NULL DEFAULT 0;
