-- `channel` is an account ("telegram", "telegram/work"); `platform` has no account part.

-- A message from its arrival until the agent has it. Then only enough stays to know a repeat.
CREATE TABLE channel_inbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL,
    key TEXT NOT NULL,
    chat TEXT NOT NULL,
    message TEXT NOT NULL,
    sender TEXT NOT NULL,
    body TEXT,
    urgent INTEGER NOT NULL,
    created REAL NOT NULL,
    UNIQUE (channel, key)
);
CREATE INDEX waiting_inbound ON channel_inbox (channel, chat, id) WHERE body IS NOT NULL;
CREATE INDEX inbound_by_message ON channel_inbox (channel, chat, message);

-- Chats and threads in which someone was let in. `person` is set if it began as a private chat.
CREATE TABLE channel_chats (
    channel TEXT NOT NULL,
    chat TEXT NOT NULL,
    thread TEXT NOT NULL,
    person TEXT,
    server TEXT,
    last_seen TEXT NOT NULL,
    last_request TEXT NOT NULL,
    updated REAL NOT NULL,
    PRIMARY KEY (channel, chat, thread)
) WITHOUT ROWID;

-- People who were let in, as of their latest message. `aliases` is a JSON list.
CREATE TABLE channel_senders (
    channel TEXT NOT NULL,
    sender TEXT NOT NULL,
    aliases TEXT NOT NULL,
    language TEXT NOT NULL,
    updated REAL NOT NULL,
    PRIMARY KEY (channel, sender)
) WITHOUT ROWID;

-- Groups that an owner turned on from inside.
CREATE TABLE channel_groups (
    channel TEXT NOT NULL,
    chat TEXT NOT NULL,
    name TEXT NOT NULL,
    require_mention INTEGER NOT NULL,
    PRIMARY KEY (channel, chat)
) WITHOUT ROWID;

-- Each piece of an outgoing message that the platform took, so that a retry sends only the rest.
CREATE TABLE channel_pieces (
    parcel INTEGER NOT NULL REFERENCES outbox ON DELETE CASCADE,
    position INTEGER NOT NULL,
    channel TEXT NOT NULL,
    chat TEXT NOT NULL,
    message TEXT NOT NULL,
    problem TEXT NOT NULL,
    PRIMARY KEY (parcel, position)
) WITHOUT ROWID;
CREATE INDEX pieces_by_message ON channel_pieces (channel, message);

CREATE TABLE linked_people (
    platform TEXT NOT NULL,
    sender TEXT NOT NULL,
    channel TEXT NOT NULL,
    name TEXT NOT NULL,
    owner INTEGER NOT NULL,
    PRIMARY KEY (platform, sender)
) WITHOUT ROWID;

CREATE TABLE link_codes (
    digest TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    owner INTEGER NOT NULL,
    expires REAL NOT NULL
) WITHOUT ROWID;
