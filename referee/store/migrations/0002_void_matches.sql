-- Matches that their game could not finish. Each is also among the withdrawals, and its plan counts
-- it as withdrawn.
CREATE TABLE voids (
    id INTEGER PRIMARY KEY,
    stage_id INTEGER NOT NULL,
    set_id INTEGER NOT NULL,
    lineup TEXT NOT NULL,   -- JSON: a version id for each seat
    cause TEXT NOT NULL,
    trace TEXT NOT NULL,
    faults TEXT NOT NULL,   -- JSON, as in matches
    moves BLOB              -- packed as in moves
);
CREATE INDEX voids_by_stage ON voids (stage_id);

-- How many matches a process was playing at an incident, where that was more than one.
CREATE TABLE incident_tables (
    id INTEGER PRIMARY KEY REFERENCES incidents ON DELETE CASCADE,
    tables INTEGER NOT NULL
);
