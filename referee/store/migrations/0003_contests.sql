-- Links with which people join by themselves.
CREATE TABLE invitations (
    id INTEGER PRIMARY KEY,
    code TEXT NOT NULL UNIQUE,
    created_at REAL NOT NULL,
    expires_at REAL,                -- NULL: never
    most INTEGER,                   -- NULL: any number may join
    roster_only INTEGER NOT NULL,
    joined INTEGER NOT NULL DEFAULT 0,
    revoked INTEGER NOT NULL DEFAULT 0
);

-- Entrants from a roster who have never had a token. An invitation can give them their first.
CREATE TABLE unclaimed_accounts (
    owner_id INTEGER PRIMARY KEY REFERENCES owners
);

-- Who did what.
CREATE TABLE audit_log (
    id INTEGER PRIMARY KEY,
    at REAL NOT NULL,
    owner_id INTEGER NOT NULL REFERENCES owners,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    detail TEXT NOT NULL
);

-- The bytes that a version's build took in the cache when it was checked.
CREATE TABLE build_sizes (
    version_id INTEGER PRIMARY KEY REFERENCES versions,
    size INTEGER NOT NULL
);
