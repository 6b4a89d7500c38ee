-- Format 1, for SQLite and PostgreSQL alike. ROWKEY stands for the type that makes
-- an integer primary key the table's own order, and INDEXONLY for what keeps a
-- table in its primary key's index alone. Times are Unix milliseconds,
-- and zero means "none".

-- One row. Every write transaction locks it, so writers take turns.
CREATE TABLE journal (
    version        INTEGER NOT NULL,
    id             TEXT    NOT NULL,
    sandbox        BOOLEAN NOT NULL,
    revision       BIGINT  NOT NULL DEFAULT 0,
    next_number    BIGINT  NOT NULL DEFAULT 1,
    -- Batches are sealed in order. Payments above this number do not count yet.
    sealed_through BIGINT  NOT NULL DEFAULT 0,
    paused         BOOLEAN NOT NULL DEFAULT FALSE,
    paused_at      BIGINT  NOT NULL DEFAULT 0,
    paused_by      TEXT    NOT NULL DEFAULT '',
    pause_reason   TEXT    NOT NULL DEFAULT '',
    fault          TEXT    NOT NULL DEFAULT '',
    fault_since    BIGINT  NOT NULL DEFAULT 0,
    probe_at       BIGINT  NOT NULL DEFAULT 0
);

CREATE TABLE batches (
    first          ROWKEY PRIMARY KEY,
    id             TEXT    NOT NULL UNIQUE,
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
    -- When the oldest unreported news came, or else the last report.
    news_at        BIGINT  NOT NULL DEFAULT 0,
    rounds         INTEGER NOT NULL DEFAULT 0,
    retornos       INTEGER NOT NULL DEFAULT 0,
    purged         BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX batches_unpublished ON batches (first) WHERE published < total;
CREATE INDEX batches_unreported ON batches (first) WHERE revision > reported;
CREATE INDEX batches_numbered ON batches (payer, bank, first) WHERE nsa > 0;

CREATE TABLE payments (
    id          ROWKEY PRIMARY KEY,
    batch       BIGINT  NOT NULL,
    state       TEXT    NOT NULL DEFAULT 'pending',
    code        TEXT    NOT NULL DEFAULT '',
    reason      TEXT    NOT NULL DEFAULT '',
    holds       INTEGER NOT NULL DEFAULT 0,
    waived      INTEGER NOT NULL DEFAULT 0,
    date        TEXT    NOT NULL,
    due_at      BIGINT  NOT NULL DEFAULT 0,
    parked      BOOLEAN NOT NULL DEFAULT FALSE,
    owes_letter BOOLEAN NOT NULL DEFAULT FALSE,
    attempt     INTEGER NOT NULL DEFAULT 1,
    calls       INTEGER NOT NULL DEFAULT 0,
    sent_at     BIGINT  NOT NULL DEFAULT 0,
    deadline    BIGINT  NOT NULL DEFAULT 0,
    calling     BOOLEAN NOT NULL DEFAULT FALSE,
    rail_id     TEXT    NOT NULL DEFAULT '',
    settled_at  BIGINT  NOT NULL DEFAULT 0,
    retryable   BOOLEAN NOT NULL DEFAULT FALSE,
    revision    BIGINT  NOT NULL DEFAULT 0,
    updated_at  BIGINT  NOT NULL,
    line        INTEGER NOT NULL,
    method      TEXT    NOT NULL,
    cents       BIGINT  NOT NULL,
    reference   TEXT    NOT NULL,
    document    TEXT    NOT NULL,
    instruction BOOLEAN NOT NULL DEFAULT FALSE,
    twin        BIGINT  NOT NULL,
    twin_ref    BIGINT  NOT NULL,
    twin_day    INTEGER NOT NULL,
    body        TEXT    NOT NULL
);
-- A payment that settles at its first call touches only the first of these.
CREATE INDEX payments_twins ON payments ((twin_day / 8), twin, id);
CREATE INDEX payments_due ON payments (parked, due_at, id) WHERE due_at > 0;
CREATE INDEX payments_notable ON payments (state, id) WHERE state <> 'pending' AND state <> 'settled';
CREATE INDEX payments_postponed ON payments (due_at) WHERE state = 'scheduled' AND reason <> '';
CREATE INDEX payments_owing ON payments (id) WHERE owes_letter;

-- Kept in step with payments, in the same transaction.
CREATE TABLE tallies (
    batch  BIGINT NOT NULL,
    state  TEXT   NOT NULL,
    method TEXT   NOT NULL,
    count  BIGINT NOT NULL,
    cents  BIGINT NOT NULL,
    PRIMARY KEY (batch, state, method)
);
CREATE INDEX tallies_open ON tallies (state, batch) WHERE count > 0;

CREATE TABLE events (
    revision BIGINT  NOT NULL,
    position INTEGER NOT NULL,
    batch    BIGINT  NOT NULL,
    payment  BIGINT  NOT NULL,
    at       BIGINT  NOT NULL,
    actor    TEXT    NOT NULL,
    verb     TEXT    NOT NULL,
    code     TEXT    NOT NULL,
    reason   TEXT    NOT NULL
);
CREATE INDEX events_subject ON events (batch, payment);
CREATE INDEX events_time ON events (at, revision, position);

-- Files, in pieces compressed with S2. A blob is loose until a row refers to it.
CREATE TABLE chunks (
    blob     TEXT    NOT NULL,
    position INTEGER NOT NULL,
    data     BYTEA   NOT NULL,
    PRIMARY KEY (blob, position)
);
CREATE TABLE loose_blobs (
    blob       TEXT PRIMARY KEY,
    created_at BIGINT NOT NULL
);

CREATE TABLE answers (
    name       TEXT PRIMARY KEY,
    kind       TEXT    NOT NULL,
    batch      BIGINT  NOT NULL,
    number     INTEGER NOT NULL,
    about      TEXT    NOT NULL,
    summary    TEXT    NOT NULL,
    content    TEXT    NOT NULL,
    created_at BIGINT  NOT NULL,
    delivered  BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX answers_batch ON answers (batch, created_at);
CREATE INDEX answers_undelivered ON answers (created_at) WHERE NOT delivered;

CREATE TABLE counters (
    name  TEXT PRIMARY KEY,
    value BIGINT NOT NULL
);

CREATE TABLE nodes (
    id      TEXT PRIMARY KEY,
    queue   TEXT   NOT NULL,
    seen_at BIGINT NOT NULL
);
CREATE TABLE leases (
    name TEXT PRIMARY KEY,
    node TEXT NOT NULL
);
