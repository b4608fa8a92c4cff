-- `holder` now names where a canvas's name is unique, and `shared_by` those who can reach it.
-- They differ for the default canvas, of which each conversation has its own.
ALTER TABLE canvases ADD COLUMN shared_by TEXT NOT NULL DEFAULT '';
-- Whether its presenter has signed out or been unlinked.
ALTER TABLE canvases ADD COLUMN orphaned INTEGER NOT NULL DEFAULT 0;
UPDATE canvases SET shared_by = holder;
UPDATE canvases SET holder = holder || ' ' || json_extract(caller, '$.session') WHERE name = 'main';

-- Each chat, browser and node has a link of its own, which can end without the others.
CREATE TABLE canvas_links (
    token TEXT PRIMARY KEY,
    content_token TEXT NOT NULL UNIQUE,
    canvas TEXT NOT NULL REFERENCES canvases ON DELETE CASCADE,
    holder TEXT NOT NULL,
    -- The conversation that was given the link, and the caller there. Empty for a browser or node.
    session TEXT NOT NULL,
    caller TEXT,
    UNIQUE (canvas, holder, session)
);
INSERT INTO canvas_links
SELECT token, content_token, token,
    json_extract(caller, '$.principal.surface') || ':' || json_extract(caller, '$.principal.sender'),
    json_extract(caller, '$.session'), caller
FROM canvases;

-- The ids of the nodes that it has replaced, as a JSON list.
ALTER TABLE nodes ADD COLUMN former_ids TEXT NOT NULL DEFAULT '[]';
-- The node whose name it asked for when it paired.
ALTER TABLE nodes ADD COLUMN namesake TEXT;
