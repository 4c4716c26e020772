-- The stages whose field and places are final.
CREATE TABLE finished_stages (
    stage_id INTEGER PRIMARY KEY REFERENCES stages
);

-- Each version in a finished stage, as it was when that ended.
CREATE TABLE final_entries (
    stage_id INTEGER NOT NULL REFERENCES finished_stages ON DELETE CASCADE,
    version_id INTEGER NOT NULL REFERENCES versions,
    status TEXT NOT NULL,
    reason TEXT NOT NULL,
    place INTEGER,              -- NULL where places go by rating, and for a version that had left
    timing TEXT NOT NULL,       -- JSON, as in timings
    failures INTEGER NOT NULL,  -- its faults outside matches
    PRIMARY KEY (stage_id, version_id)
);
