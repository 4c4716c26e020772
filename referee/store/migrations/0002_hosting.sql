-- Those who may hold a token: the entrants and the organiser.
CREATE TABLE accounts (
    owner_id INTEGER PRIMARY KEY REFERENCES owners,
    folded TEXT NOT NULL UNIQUE,        -- the name without letter case
    token TEXT UNIQUE,                  -- its SHA-256; NULL once revoked
    details TEXT NOT NULL DEFAULT '{}', -- JSON: the roster's other columns
    extension REAL,
    finalist TEXT
);

-- See Bot in referee/model/roster.py.
ALTER TABLE bots ADD COLUMN chosen INTEGER REFERENCES versions;
ALTER TABLE bots ADD COLUMN decided_at REAL NOT NULL DEFAULT 0;
ALTER TABLE bots ADD COLUMN held TEXT;

CREATE TABLE submissions (
    id INTEGER PRIMARY KEY,
    owner_id INTEGER NOT NULL REFERENCES owners,
    bot TEXT NOT NULL,
    program TEXT NOT NULL,
    code TEXT NOT NULL,
    size INTEGER NOT NULL,
    received_at REAL NOT NULL,
    state TEXT NOT NULL DEFAULT 'queued',
    version_id INTEGER REFERENCES versions,
    summary TEXT NOT NULL DEFAULT '',
    report TEXT NOT NULL DEFAULT '',
    setbacks INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX submissions_by_owner ON submissions (owner_id);
CREATE INDEX submissions_by_state ON submissions (state);

-- Who asked for each plan of unrated matches.
CREATE TABLE challenges (
    first_id INTEGER PRIMARY KEY REFERENCES plans ON DELETE CASCADE,
    owner_id INTEGER NOT NULL REFERENCES owners,
    asked_at REAL NOT NULL
);
CREATE INDEX challenges_by_owner ON challenges (owner_id, asked_at);

-- What a bot writes may tell the cards of any plan so far, so each piece notes the latest plan.
ALTER TABLE output ADD COLUMN horizon INTEGER NOT NULL DEFAULT 0;
-- How many bytes the version had written before this piece.
ALTER TABLE output ADD COLUMN start INTEGER NOT NULL DEFAULT 0;
CREATE TRIGGER output_added AFTER INSERT ON output BEGIN
    UPDATE output SET horizon = (SELECT coalesce(max(first_id), 0) FROM plans), start = coalesce((
        SELECT start + length(text) FROM output
        WHERE version_id = new.version_id AND id < new.id ORDER BY id DESC LIMIT 1
    ), 0) WHERE id = new.id;
END;
CREATE TRIGGER output_grown AFTER UPDATE OF text ON output BEGIN
    UPDATE output SET horizon = (SELECT coalesce(max(first_id), 0) FROM plans) WHERE id = new.id;
END;
ALTER TABLE incidents ADD COLUMN horizon INTEGER NOT NULL DEFAULT 0;
CREATE TRIGGER incident_added AFTER INSERT ON incidents BEGIN
    UPDATE incidents SET horizon = (SELECT coalesce(max(first_id), 0) FROM plans) WHERE id = new.id;
END;
