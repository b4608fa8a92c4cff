-- The network address from which a browser was last used.
ALTER TABLE browsers ADD COLUMN address TEXT NOT NULL DEFAULT '';

-- Who asked for a code, so that it ends when they are signed out or unlinked.
ALTER TABLE node_codes ADD COLUMN made_by TEXT NOT NULL DEFAULT '';
ALTER TABLE link_codes ADD COLUMN made_by TEXT NOT NULL DEFAULT '';

-- The page reads a chat's turns and messages, newest first.
CREATE INDEX turns_by_session ON turns (session, id);
CREATE INDEX outbox_by_chat ON outbox (channel, chat, id);
