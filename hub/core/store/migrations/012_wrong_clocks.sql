-- A code that was used or cancelled stays so when the clock goes back.
ALTER TABLE link_codes ADD COLUMN spent INTEGER NOT NULL DEFAULT 0;

-- The audit trail is listed in the order of writing, which no clock can change.
DROP INDEX calls_by_tool;
CREATE INDEX calls_by_tool ON calls (tool);
