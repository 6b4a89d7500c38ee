-- Format 2. format1.go fills in the new columns, and then drops the old hashes.

-- A process of format 1 reads this column at the start of every write, so from
-- here on it writes nothing. Batches are now sealed in order only within a payer.
ALTER TABLE journal DROP COLUMN sealed_through;
ALTER TABLE journal ADD COLUMN probe_after BIGINT NOT NULL DEFAULT 0;
-- Counts the times that payments became candidates for a repeat.
ALTER TABLE journal ADD COLUMN match_epoch BIGINT NOT NULL DEFAULT 0;

ALTER TABLE payments ADD COLUMN fingerprint   BYTEA;
ALTER TABLE payments ADD COLUMN cancels       BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE payments ADD COLUMN attention     TEXT    NOT NULL DEFAULT '';
ALTER TABLE payments ADD COLUMN former_dates  TEXT    NOT NULL DEFAULT '';
ALTER TABLE payments ADD COLUMN original      BIGINT  NOT NULL DEFAULT 0;
ALTER TABLE payments ADD COLUMN accepted      TEXT    NOT NULL DEFAULT '';
ALTER TABLE payments ADD COLUMN replaced_by   BIGINT  NOT NULL DEFAULT 0;
ALTER TABLE payments ADD COLUMN in_doubt      BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE payments ADD COLUMN failing       BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE payments ADD COLUMN paid_attempt  INTEGER NOT NULL DEFAULT 0;
ALTER TABLE payments ADD COLUMN misread       BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE payments ADD COLUMN by_finding    BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE payments ADD COLUMN other_payouts TEXT    NOT NULL DEFAULT '';
DROP INDEX payments_twins;
CREATE INDEX payments_sent ON payments (sent_at) WHERE state = 'pending' AND sent_at > 0;
CREATE INDEX payments_repeating ON payments (original) WHERE original > 0;
CREATE INDEX payments_attention ON payments (attention, id) WHERE attention <> '';
CREATE INDEX payments_in_doubt ON payments (id) WHERE in_doubt;
CREATE INDEX payments_failing ON payments (id) WHERE failing;

-- Where a later payment finds those that it may repeat. Rows are only ever added.
CREATE TABLE match_keys (
    hash    BIGINT  NOT NULL,
    period  INTEGER NOT NULL,
    payment BIGINT  NOT NULL,
    PRIMARY KEY (hash, period, payment)
) INDEXONLY;

ALTER TABLE batches ADD COLUMN payer_group TEXT   NOT NULL DEFAULT '';
ALTER TABLE batches ADD COLUMN labels      TEXT   NOT NULL DEFAULT '[]';
ALTER TABLE batches ADD COLUMN version_of  BIGINT NOT NULL DEFAULT 0;
ALTER TABLE batches ADD COLUMN set_aside   TEXT   NOT NULL DEFAULT '';
ALTER TABLE batches ADD COLUMN retry_at    BIGINT NOT NULL DEFAULT 0;
CREATE INDEX batches_unsealed ON batches (first) WHERE NOT sealed;
CREATE INDEX batches_versions ON batches (version_of) WHERE version_of > 0;

-- What came of each action that had a request id, so that the same request gets the same result.
CREATE TABLE requests (
    id         TEXT PRIMARY KEY,
    result     TEXT   NOT NULL,
    created_at BIGINT NOT NULL
);

-- A backup that format 1 took is recovered as one of format 2 is.
INSERT INTO counters SELECT 'restored', paused_at FROM journal WHERE paused AND paused_by = 'restore'
    ON CONFLICT DO NOTHING;
