-- Format 2. format1.go fills in what SQL cannot, and then drops format1_payments.

-- A process of format 1 reads this column at the start of every write, so from
-- here on it writes nothing. Batches are now sealed in order only within a payer.
ALTER TABLE journal DROP COLUMN sealed_through;
ALTER TABLE journal ADD COLUMN probe_after BIGINT NOT NULL DEFAULT 0;
-- Counts the times that payments became candidates for a repeat.
ALTER TABLE journal ADD COLUMN match_epoch BIGINT NOT NULL DEFAULT 0;

-- Rises with every change to the pauses and faults, here or in payer_faults and customers.
ALTER TABLE journal ADD COLUMN controls_version BIGINT NOT NULL DEFAULT 0;

-- Always empty. A transaction that finds what it read changed inserts a row, and so fails.
CREATE TABLE conflicts (
    found BOOLEAN CONSTRAINT changed_since_read_so_remessa_tries_again CHECK (NOT found)
);

-- What settling never changes of a payment, for up to 64 from the one numbered id. See details.go.
CREATE TABLE details (
    id        ROWKEY PRIMARY KEY,
    summaries BYTEA NOT NULL,
    bodies    BYTEA NOT NULL
);
CREATE INDEX details_span ON details ((id / 64));

DROP INDEX payments_twins;
DROP INDEX payments_due;
DROP INDEX payments_notable;
DROP INDEX payments_postponed;
DROP INDEX payments_owing;
ALTER TABLE payments RENAME TO format1_payments;
CREATE TABLE payments (
    id                  ROWKEY PRIMARY KEY,
    batch               BIGINT  NOT NULL,
    -- Counts the changes to the payment.
    saves               INTEGER NOT NULL DEFAULT 0,
    state               TEXT    NOT NULL DEFAULT 'pending',
    code                TEXT    NOT NULL DEFAULT '',
    reason              TEXT    NOT NULL DEFAULT '',
    holds               INTEGER NOT NULL DEFAULT 0,
    waived              INTEGER NOT NULL DEFAULT 0,
    date                TEXT    NOT NULL,
    due_at              BIGINT  NOT NULL DEFAULT 0,
    parked              BOOLEAN NOT NULL DEFAULT FALSE,
    owes_letter         BOOLEAN NOT NULL DEFAULT FALSE,
    attempt             INTEGER NOT NULL DEFAULT 1,
    calls               INTEGER NOT NULL DEFAULT 0,
    sent_at             BIGINT  NOT NULL DEFAULT 0,
    deadline            BIGINT  NOT NULL DEFAULT 0,
    calling             BOOLEAN NOT NULL DEFAULT FALSE,
    rail_id             TEXT    NOT NULL DEFAULT '',
    settled_at          BIGINT  NOT NULL DEFAULT 0,
    retryable           BOOLEAN NOT NULL DEFAULT FALSE,
    revision            BIGINT  NOT NULL DEFAULT 0,
    updated_at          BIGINT  NOT NULL,
    method              TEXT    NOT NULL,
    cents               BIGINT  NOT NULL,
    instruction         BOOLEAN NOT NULL DEFAULT FALSE,
    -- Keeps people who went unpaid apart from copies, replaced payments and instructions.
    kind                TEXT    NOT NULL DEFAULT 'payment',
    cancels             BOOLEAN NOT NULL DEFAULT FALSE,
    attention           TEXT    NOT NULL DEFAULT '',
    former_dates        TEXT    NOT NULL DEFAULT '',
    original            BIGINT  NOT NULL DEFAULT 0,
    accepted            TEXT    NOT NULL DEFAULT '',
    replaced_by         BIGINT  NOT NULL DEFAULT 0,
    in_doubt            BOOLEAN NOT NULL DEFAULT FALSE,
    failing             BOOLEAN NOT NULL DEFAULT FALSE,
    paid_attempt        INTEGER NOT NULL DEFAULT 0,
    misread             BOOLEAN NOT NULL DEFAULT FALSE,
    by_finding          BOOLEAN NOT NULL DEFAULT FALSE,
    other_payouts       TEXT    NOT NULL DEFAULT '',
    cancelled_as_repeat BOOLEAN NOT NULL DEFAULT FALSE,
    -- What format 1 refused counts as seen.
    unseen              BOOLEAN NOT NULL DEFAULT FALSE
);
INSERT INTO payments (id, batch, state, code, reason, holds, waived, date, due_at, parked, owes_letter, attempt, calls, sent_at,
        deadline, calling, rail_id, settled_at, retryable, revision, updated_at, method, cents, instruction, kind)
    SELECT id, batch, state, code, reason, holds, waived, date, due_at, parked, owes_letter, attempt, calls, sent_at,
        deadline, calling, rail_id, settled_at, retryable, revision, updated_at, method, cents, instruction,
        CASE WHEN instruction THEN 'instruction' ELSE 'payment' END
    FROM format1_payments;
-- A payment that settles at its first call touches only the first of these.
CREATE INDEX payments_sent ON payments (sent_at) WHERE state = 'pending' AND sent_at > 0;
CREATE INDEX payments_due ON payments (parked, due_at, id) WHERE due_at > 0;
-- Lets the scheduler serve batches in turn, and pass over those of a paused payer.
CREATE INDEX payments_due_by_batch ON payments (parked, batch, due_at, id) WHERE due_at > 0;
CREATE INDEX payments_notable ON payments (state, id) WHERE state <> 'pending' AND state <> 'settled';
CREATE INDEX payments_postponed ON payments (due_at) WHERE state = 'scheduled' AND reason <> '';
CREATE INDEX payments_owing ON payments (id) WHERE owes_letter;
CREATE INDEX payments_repeating ON payments (original) WHERE original > 0;
CREATE INDEX payments_attention ON payments (attention, id) WHERE attention <> '';
CREATE INDEX payments_in_doubt ON payments (id) WHERE in_doubt;
CREATE INDEX payments_failing ON payments (id) WHERE failing;
CREATE INDEX payments_unpaid ON payments (kind, id) WHERE kind = 'payment' AND state IN ('refused', 'returned', 'cancelled');
CREATE INDEX payments_unpaid_by_code ON payments (kind, code, id) WHERE kind = 'payment' AND state IN ('refused', 'returned', 'cancelled');

-- Tallies now go by payment.Group, so that no count by reason needs a scan.
DROP TABLE tallies;
CREATE TABLE tallies (
    batch  BIGINT  NOT NULL,
    state  TEXT    NOT NULL,
    method TEXT    NOT NULL,
    kind   TEXT    NOT NULL,
    code   TEXT    NOT NULL,
    holds  INTEGER NOT NULL,
    unseen BOOLEAN NOT NULL,
    count  BIGINT  NOT NULL,
    cents  BIGINT  NOT NULL,
    PRIMARY KEY (batch, state, method, kind, code, holds, unseen)
);
INSERT INTO tallies
    SELECT batch, state, method, kind, CASE WHEN state IN ('pending', 'scheduled', 'held') THEN '' ELSE code END, holds, unseen, COUNT(*), SUM(cents)
    FROM payments GROUP BY 1, 2, 3, 4, 5, 6, 7;
CREATE INDEX tallies_open ON tallies (state, batch) WHERE count > 0;
CREATE INDEX tallies_unseen ON tallies (batch) WHERE unseen AND count > 0;

-- The payers that a fault of their own has paused.
CREATE TABLE payer_faults (
    payer       TEXT PRIMARY KEY,
    fault       TEXT   NOT NULL,
    fault_since BIGINT NOT NULL,
    probe_at    BIGINT NOT NULL,
    probe_after BIGINT NOT NULL
);
-- Whether any payer has a fault, or a customer that is paused or disabled. If not, a claim need not look.
ALTER TABLE journal ADD COLUMN payers_paused BOOLEAN NOT NULL DEFAULT FALSE;

-- Where a later payment finds those that it may repeat. Rows are only ever added. See matchkeys.go.
CREATE TABLE match_keys (
    bucket   BIGINT  NOT NULL,
    period   INTEGER NOT NULL,
    first    BIGINT  NOT NULL,
    checksum BIGINT  NOT NULL,
    keys     BYTEA   NOT NULL,
    PRIMARY KEY (bucket, period, first, checksum)
) INDEXONLY;

-- A batch's id is now unique only within its customer. SQLite cannot drop a
-- constraint, so the table is made anew. An empty customer is the institution.
CREATE TABLE customers_batches (
    first          ROWKEY PRIMARY KEY,
    id             TEXT    NOT NULL,
    key            BYTEA   NOT NULL UNIQUE,
    total          INTEGER NOT NULL,
    date           TEXT    NOT NULL,
    format         TEXT    NOT NULL,
    payer          TEXT    NOT NULL,
    submitter      TEXT    NOT NULL,
    confined       BOOLEAN NOT NULL,
    accepted_at    BIGINT  NOT NULL,
    cents          BIGINT  NOT NULL,
    file_name      TEXT    NOT NULL,
    delivery       TEXT    NOT NULL,
    source         TEXT    NOT NULL,
    bank           TEXT    NOT NULL,
    nsa            INTEGER NOT NULL,
    notes          TEXT    NOT NULL,
    needs_approval BOOLEAN NOT NULL,
    approved_by    TEXT    NOT NULL DEFAULT '',
    after_restore  BOOLEAN NOT NULL,
    staged         INTEGER NOT NULL DEFAULT 0,
    sealed         BOOLEAN NOT NULL DEFAULT FALSE,
    published      INTEGER NOT NULL DEFAULT 0,
    published_at   BIGINT  NOT NULL DEFAULT 0,
    revision       BIGINT  NOT NULL DEFAULT 0,
    reported       BIGINT  NOT NULL DEFAULT 0,
    -- When the oldest unreported outcome came, or else the last report.
    news_at        BIGINT  NOT NULL DEFAULT 0,
    rounds         INTEGER NOT NULL DEFAULT 0,
    retornos       INTEGER NOT NULL DEFAULT 0,
    purged         BOOLEAN NOT NULL DEFAULT FALSE
);
INSERT INTO customers_batches SELECT * FROM batches;
DROP TABLE batches;
ALTER TABLE customers_batches RENAME TO batches;
ALTER TABLE batches ADD COLUMN customer TEXT NOT NULL DEFAULT '';
CREATE UNIQUE INDEX batches_named ON batches (customer, id);
CREATE INDEX batches_unpublished ON batches (first) WHERE published < total;
CREATE INDEX batches_unreported ON batches (first) WHERE revision > reported;
CREATE INDEX batches_numbered ON batches (payer, bank, first) WHERE nsa > 0;

-- The account that a JSON batch is paid from, if it names one.
ALTER TABLE batches ADD COLUMN debit_bank    TEXT NOT NULL DEFAULT '';
ALTER TABLE batches ADD COLUMN debit_branch  TEXT NOT NULL DEFAULT '';
ALTER TABLE batches ADD COLUMN debit_account TEXT NOT NULL DEFAULT '';

-- The date that came with the upload of a spreadsheet, which is needed to read it again.
ALTER TABLE batches ADD COLUMN given_date TEXT NOT NULL DEFAULT '';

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

CREATE TABLE customers (
    name           TEXT PRIMARY KEY,
    approval_above BIGINT  NOT NULL,
    paused_at      BIGINT  NOT NULL DEFAULT 0,
    -- A JSON list, or null to follow the institution's setting.
    hold_repeats   TEXT    NOT NULL,
    repeat_days    INTEGER NOT NULL,
    webhook_url    TEXT    NOT NULL,
    webhook_secret TEXT    NOT NULL,
    disabled       BOOLEAN NOT NULL
);
-- A payer that is not here is the institution's. A retired one has left its customer, and its batches have not.
CREATE TABLE customer_payers (
    payer    TEXT PRIMARY KEY,
    customer TEXT    NOT NULL,
    retired  BOOLEAN NOT NULL
);
CREATE TABLE customer_tokens (
    customer TEXT  NOT NULL,
    name     TEXT  NOT NULL,
    role     TEXT  NOT NULL,
    hash     BYTEA NOT NULL,
    PRIMARY KEY (customer, name)
);
-- Both the cookie and the token are hashes.
CREATE TABLE sessions (
    cookie     BYTEA PRIMARY KEY,
    token      BYTEA  NOT NULL,
    expires_at BIGINT NOT NULL
);
ALTER TABLE answers ADD COLUMN customer TEXT NOT NULL DEFAULT '';
CREATE INDEX answers_undelivered_to ON answers (customer, created_at) WHERE NOT delivered;

-- Events for webhooks. Of those that have the same "once", only the first is kept.
CREATE TABLE webhooks (
    number     ROWKEY PRIMARY KEY,
    id         TEXT    NOT NULL,
    customer   TEXT    NOT NULL,
    batch      BIGINT  NOT NULL,
    once       TEXT    NOT NULL,
    body       TEXT    NOT NULL,
    created_at BIGINT  NOT NULL,
    tries      INTEGER NOT NULL DEFAULT 0,
    -- Set when the endpoint has refused this one event.
    due_at     BIGINT  NOT NULL DEFAULT 0,
    delivered  BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX webhooks_listed ON webhooks (customer, number);
CREATE INDEX webhooks_waiting ON webhooks (customer, due_at, number) WHERE NOT delivered;
CREATE INDEX webhooks_age ON webhooks (created_at);
CREATE UNIQUE INDEX webhooks_once ON webhooks (once) WHERE once <> '';
-- An endpoint has a row only while events wait for it.
CREATE TABLE webhook_endpoints (
    customer      TEXT PRIMARY KEY,
    due_at        BIGINT  NOT NULL DEFAULT 0,
    -- The tries in a row that found it down.
    failures      INTEGER NOT NULL DEFAULT 0,
    cause         TEXT    NOT NULL DEFAULT '',
    failing_since BIGINT  NOT NULL DEFAULT 0
);
CREATE INDEX webhook_endpoints_due ON webhook_endpoints (due_at);

-- The search's index, whose rows internal/journal/search describes. Each covers many payments of one
-- batch. Its id is the first of them, plus for terms the start of their bucket.
CREATE TABLE search_names (
    id      ROWKEY PRIMARY KEY,
    batch   BIGINT NOT NULL,
    endings TEXT   NOT NULL,
    names   TEXT   NOT NULL
);
CREATE TABLE search_terms (
    id       ROWKEY PRIMARY KEY,
    batch    BIGINT NOT NULL,
    postings TEXT   NOT NULL
);
CREATE TABLE search_rail_ids (
    id       ROWKEY PRIMARY KEY,
    batch    BIGINT NOT NULL,
    postings TEXT   NOT NULL
);

-- A backup that format 1 took is recovered as one of format 2 is.
INSERT INTO counters SELECT 'restored', paused_at FROM journal WHERE paused AND paused_by = 'restore'
    ON CONFLICT DO NOTHING;
