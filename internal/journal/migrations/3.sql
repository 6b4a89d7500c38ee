-- Format 3.

-- A process of format 2 uses one of these two names at the start of every write, so from
-- here on it writes nothing.
ALTER TABLE journal RENAME COLUMN payers_paused TO any_payer_paused;
DROP TABLE conflicts;

-- Always empty. A transaction that finds what it read changed inserts a row, and so fails.
CREATE TABLE write_conflicts (
    found BOOLEAN PRIMARY KEY CONSTRAINT changed_since_read_so_remessa_tries_again CHECK (NOT found)
);
