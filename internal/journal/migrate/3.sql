-- Format 3.

-- A process of format 2 uses one of these two names at the start of every write, so from
-- here on it writes nothing.
ALTER TABLE journal RENAME COLUMN payers_paused TO any_payer_paused;
DROP TABLE conflicts;

-- Under logical replication, PostgreSQL refuses to update or delete in a table that has no
-- primary key. Every table must have one, and these come before any such statement below.
POSTGRESONLY ALTER TABLE journal ADD PRIMARY KEY (id);
POSTGRESONLY ALTER TABLE events ADD PRIMARY KEY (at, revision, position);
POSTGRESONLY DROP INDEX events_time;

-- Always empty. A transaction that finds what it read changed inserts a row, and so fails.
CREATE TABLE write_conflicts (
    found BOOLEAN PRIMARY KEY CONSTRAINT changed_since_read_so_remessa_tries_again CHECK (NOT found)
);

-- The rail that the journal was last opened with, which alone knows what was paid after a backup.
ALTER TABLE journal ADD COLUMN rail TEXT NOT NULL DEFAULT '';

-- Where the current attempt was sent, and until when a person's finding stops the calls about it.
ALTER TABLE payments ADD COLUMN sent_to        TEXT   NOT NULL DEFAULT '';
ALTER TABLE payments ADD COLUMN no_calls_until BIGINT NOT NULL DEFAULT 0;

-- A payment that is kept past its date counts against the daily limit of this day.
ALTER TABLE payments ADD COLUMN released_on TEXT NOT NULL DEFAULT '';
-- by_finding now marks a finding of "not paid" too, so that the rail is asked before a retry.
UPDATE payments SET by_finding = TRUE WHERE state = 'refused' AND retryable AND code = 'PA' AND EXISTS (
    SELECT 1 FROM events e WHERE e.batch = payments.batch AND e.payment = payments.id AND e.verb = 'found not paid' AND e.at >= payments.sent_at);

-- staging marks a try to stage the batch, and crashes counts the tries that ended in the process's death.
ALTER TABLE batches ADD COLUMN staging BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE batches ADD COLUMN crashes INTEGER NOT NULL DEFAULT 0;

-- A rejection's text with its formats and values, so that the console can show it in either language.
ALTER TABLE answers ADD COLUMN messages TEXT NOT NULL DEFAULT '';

-- What was answered about a spreadsheet's columns, without which its file cannot be read again.
ALTER TABLE batches ADD COLUMN given_answers TEXT NOT NULL DEFAULT '';

-- Set once retention has removed the hashes of the batch's payees. See hashes.go.
ALTER TABLE batches ADD COLUMN hashes_dropped BOOLEAN NOT NULL DEFAULT FALSE;

-- See checksum.go, which computes these for what earlier formats stored.
ALTER TABLE payments ADD COLUMN checksum BIGINT NOT NULL DEFAULT 0;
ALTER TABLE chunks   ADD COLUMN checksum BIGINT NOT NULL DEFAULT 0;
-- The damage that has been found: how many payments of a batch, and which stored files.
CREATE TABLE damaged_batches (
    batch    BIGINT PRIMARY KEY,
    payments INTEGER NOT NULL
);
CREATE TABLE damaged_files (
    blob TEXT PRIMARY KEY
);

-- The stamp of each node's last commit, which the node also keeps in a note outside the journal.
CREATE TABLE stamps (
    node  TEXT   PRIMARY KEY,
    stamp BIGINT NOT NULL
);

-- The batches that left a customer together with their payer, so that the customer cannot pay them again.
CREATE TABLE moved_batches (
    customer TEXT NOT NULL,
    id       TEXT NOT NULL,
    payer    TEXT NOT NULL,
    PRIMARY KEY (customer, id)
);

-- The SHA-256 of each spreadsheet that format 2 accepted, by which it is a replay however it is read now.
CREATE TABLE earlier_sheets (
    hash  BYTEA  NOT NULL,
    batch BIGINT NOT NULL,
    PRIMARY KEY (hash, batch)
);

-- What the payer ordered, in a row for each payment. The rows of format2_details are unpacked into it in Go.
ALTER TABLE details RENAME TO format2_details;
CREATE TABLE details (
    id          ROWKEY,
    line        INTEGER NOT NULL,
    fingerprint BYTEA   NOT NULL,
    -- These three repeat what the body says, as bytes, since PostgreSQL's TEXT refuses a NUL.
    reference   BYTEA   NOT NULL,
    document    BYTEA   NOT NULL,
    payee       BYTEA   NOT NULL,
    -- The item's JSON, or empty after retention.
    body        TEXT    NOT NULL,
    CONSTRAINT details_by_payment PRIMARY KEY (id)
);

-- A reason is now a code with values: see reasons.go, which converts them. Only the bank's hours
-- gave a scheduled payment a reason.
ALTER TABLE payments ADD COLUMN postponed BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE payments SET postponed = TRUE WHERE state = 'scheduled' AND reason <> '';
DROP INDEX payments_postponed;
CREATE INDEX payments_postponed ON payments (due_at) WHERE postponed;

-- Paying by file. See payment.BankOrder and payment.BankFile.
ALTER TABLE payments ADD COLUMN awaits_file    BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE payments ADD COLUMN bank_file      TEXT    NOT NULL DEFAULT '';
ALTER TABLE payments ADD COLUMN bank_date      TEXT    NOT NULL DEFAULT '';
ALTER TABLE payments ADD COLUMN nosso_numero   TEXT    NOT NULL DEFAULT '';
ALTER TABLE payments ADD COLUMN bank_codes     TEXT    NOT NULL DEFAULT '';
ALTER TABLE payments ADD COLUMN end_to_end_id  TEXT    NOT NULL DEFAULT '';
ALTER TABLE payments ADD COLUMN authentication TEXT    NOT NULL DEFAULT '';
CREATE INDEX payments_awaiting_file ON payments (batch, date) WHERE awaits_file;
CREATE TABLE bank_files (
    id             TEXT    PRIMARY KEY,
    account        TEXT    NOT NULL,
    name           TEXT    NOT NULL,
    agreement      TEXT    NOT NULL,
    nsa            INTEGER NOT NULL,
    created_at     BIGINT  NOT NULL UNIQUE,
    content        TEXT    NOT NULL,
    total          INTEGER NOT NULL,
    cents          BIGINT  NOT NULL,
    first_date     TEXT    NOT NULL,
    needs_approval BOOLEAN NOT NULL,
    state          TEXT    NOT NULL,
    staged_as      TEXT    NOT NULL DEFAULT '',
    hand_overs     INTEGER NOT NULL DEFAULT 0,
    taken_by       TEXT    NOT NULL DEFAULT '',
    taken_at       BIGINT  NOT NULL DEFAULT 0,
    requested      TEXT    NOT NULL DEFAULT '',
    requested_by   TEXT    NOT NULL DEFAULT ''
);
CREATE INDEX bank_files_by_state ON bank_files (state, account, created_at);
CREATE TABLE bank_file_events (
    file     TEXT    NOT NULL,
    position INTEGER NOT NULL,
    at       BIGINT  NOT NULL,
    actor    TEXT    NOT NULL,
    verb     TEXT    NOT NULL,
    reason   TEXT    NOT NULL,
    PRIMARY KEY (file, position)
);
-- Every attempt that is in a file, by which a retorno's records are matched. A voided file has none.
CREATE TABLE bank_orders (
    account    TEXT    NOT NULL,
    seu_numero TEXT    NOT NULL,
    payment    BIGINT  NOT NULL,
    attempt    INTEGER NOT NULL,
    file       TEXT    NOT NULL,
    date       TEXT    NOT NULL,
    PRIMARY KEY (account, seu_numero)
) INDEXONLY;
CREATE INDEX bank_orders_by_file ON bank_orders (file, payment);
-- What the marker file in each account's own folder says.
CREATE TABLE bank_folders (
    account TEXT PRIMARY KEY,
    marker  TEXT NOT NULL
);

-- A payment's child rows. child_saves counts the saves that changed them, so zero means that it has none.
ALTER TABLE payments ADD COLUMN child_saves INTEGER NOT NULL DEFAULT 0;
-- See payment.Attempt. The current attempt is in the payment's own row.
CREATE TABLE attempts (
    payment    BIGINT  NOT NULL,
    position   INTEGER NOT NULL,
    number     INTEGER NOT NULL,
    sent_to    TEXT    NOT NULL,
    sent_at    BIGINT  NOT NULL,
    rail_id    TEXT    NOT NULL,
    outcome    TEXT    NOT NULL,
    by_finding BOOLEAN NOT NULL,
    main       BOOLEAN NOT NULL,
    PRIMARY KEY (payment, position)
) INDEXONLY;
-- See payment.Link. The index finds the links that lead to a payment.
CREATE TABLE links (
    payment BIGINT NOT NULL,
    kind    TEXT   NOT NULL,
    other   BIGINT NOT NULL,
    basis   TEXT   NOT NULL,
    PRIMARY KEY (payment, kind, other)
) INDEXONLY;
CREATE INDEX links_other ON links (other, kind);
CREATE TABLE former_dates (
    payment  BIGINT  NOT NULL,
    position INTEGER NOT NULL,
    day      INTEGER NOT NULL,
    PRIMARY KEY (payment, position)
) INDEXONLY;

-- Format 2's search index was packed. These tables are filled from the details, in Go.
DROP TABLE search_names;
DROP TABLE search_terms;
DROP TABLE search_rail_ids;
-- The columns name, ending and term hold a payment's search.Keys.
CREATE TABLE search_names (
    payment ROWKEY PRIMARY KEY,
    batch   BIGINT NOT NULL,
    name    TEXT   NOT NULL,
    ending  TEXT   NOT NULL
);
CREATE TABLE search_terms (
    segment BIGINT NOT NULL,
    term    TEXT   NOT NULL,
    payment BIGINT NOT NULL,
    batch   BIGINT NOT NULL,
    PRIMARY KEY (segment, term, payment)
) INDEXONLY;
-- Only the start of an id is indexed, since PostgreSQL would refuse to record an outcome with a very long one.
CREATE INDEX payments_by_rail_id ON payments (substr(rail_id, 1, 100)) WHERE rail_id <> '';

-- An account's customer is its payer's, in customer_payers. The column settings holds an account.BankAccount, in JSON.
CREATE TABLE bank_accounts (
    name             TEXT    PRIMARY KEY,
    payer            TEXT    NOT NULL,
    settings         TEXT    NOT NULL,
    next_nsa         INTEGER NOT NULL,
    next_payroll_nsa INTEGER NOT NULL,
    archive_unread   BOOLEAN NOT NULL DEFAULT FALSE,
    nsa_unconfirmed  BOOLEAN NOT NULL DEFAULT FALSE,
    paused           BOOLEAN NOT NULL DEFAULT FALSE,
    paused_at        BIGINT  NOT NULL DEFAULT 0,
    paused_by        TEXT    NOT NULL DEFAULT '',
    pause_reason     TEXT    NOT NULL DEFAULT ''
);
ALTER TABLE batches ADD COLUMN account TEXT NOT NULL DEFAULT '';
ALTER TABLE batches ADD COLUMN given_payroll BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE batches ADD COLUMN own_payer_only BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE batches ADD COLUMN own_payroll_only BOOLEAN NOT NULL DEFAULT FALSE;
-- Earlier releases did not record which batches were payrolls, so each of theirs may be one.
ALTER TABLE batches ADD COLUMN payroll BOOLEAN NOT NULL DEFAULT TRUE;
CREATE INDEX batches_by_account ON batches (account, first) WHERE account <> '';
-- After a restore: the journal's files that an archive has too, and the archived orders that are no payment's. See payment.ArchivedOrder.
CREATE TABLE archived_files (
    file TEXT PRIMARY KEY
);
CREATE TABLE archived_orders (
    seu_numero  TEXT    PRIMARY KEY,
    account     TEXT    NOT NULL,
    file        TEXT    NOT NULL,
    nsa         INTEGER NOT NULL,
    filed_at    BIGINT  NOT NULL,
    date        TEXT    NOT NULL,
    cents       BIGINT  NOT NULL,
    destination BIGINT  NOT NULL,
    document    BIGINT  NOT NULL
);
CREATE INDEX archived_orders_by_destination ON archived_orders (destination);
CREATE INDEX archived_orders_by_document ON archived_orders (document);

-- The checksum of a row of match keys now covers its first payment too.
UPDATE match_keys SET checksum = checksum + first;

-- The column retryable stood for two things: an attempt that failed, and a copy whose original went unpaid.
ALTER TABLE payments RENAME COLUMN retryable TO attempt_failed;
ALTER TABLE payments ADD COLUMN original_unpaid BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE payments SET original_unpaid = TRUE, attempt_failed = FALSE WHERE attempt_failed AND code = 'BB' AND sent_at = 0;

-- A payment that a new version left out is now a kind of its own. No line of that version names it.
UPDATE payments SET kind = 'left-out' WHERE kind = 'replaced' AND NOT EXISTS (
    SELECT 1 FROM payments r WHERE r.original > 0 AND r.original = payments.id AND r.batch = payments.replaced_by AND NOT r.instruction);
DELETE FROM tallies WHERE kind IN ('replaced', 'left-out');
INSERT INTO tallies SELECT batch, state, method, kind, code, 0, FALSE, COUNT(*), SUM(cents)
    FROM payments WHERE kind IN ('replaced', 'left-out') GROUP BY batch, state, method, kind, code;

-- See bankrecord.Retorno. content is a blob, or empty after retention.
CREATE TABLE retornos (
    id          TEXT PRIMARY KEY,
    account     TEXT    NOT NULL,
    name        TEXT    NOT NULL,
    received_at BIGINT  NOT NULL,
    received_by TEXT    NOT NULL,
    content     TEXT    NOT NULL,
    records     INTEGER NOT NULL,
    matched     INTEGER NOT NULL,
    applied     BOOLEAN NOT NULL,
    archived    BOOLEAN NOT NULL
);
CREATE INDEX retornos_by_account ON retornos (account, received_at);
CREATE INDEX retornos_unfinished ON retornos (received_at) WHERE NOT (applied AND archived);
-- See bankrecord.Record. A record is about the row of bank_orders with its account and seu_numero, if there is one.
CREATE TABLE retorno_records (
    retorno        TEXT    NOT NULL,
    line           INTEGER NOT NULL,
    account        TEXT    NOT NULL,
    seu_numero     TEXT    NOT NULL,
    nosso_numero   TEXT    NOT NULL,
    class          TEXT    NOT NULL,
    codes          TEXT    NOT NULL,
    code           TEXT    NOT NULL,
    meaning        TEXT    NOT NULL,
    preview        BOOLEAN NOT NULL,
    cents          BIGINT  NOT NULL,
    destination    TEXT    NOT NULL,
    paid_on        TEXT    NOT NULL,
    authentication TEXT    NOT NULL,
    PRIMARY KEY (retorno, line)
) INDEXONLY;
CREATE INDEX retorno_records_by_order ON retorno_records (account, seu_numero);
CREATE INDEX bank_orders_by_payment ON bank_orders (payment);
CREATE INDEX payments_awaiting_bank ON payments (bank_file, id) WHERE bank_file <> '' AND (state = 'pending' OR (state = 'held' AND code <> ''));

-- The institution's own tokens have the customer ''. limits is JSON.
ALTER TABLE customer_tokens ADD COLUMN person     TEXT   NOT NULL DEFAULT '';
ALTER TABLE customer_tokens ADD COLUMN known_to   TEXT   NOT NULL DEFAULT '[]';
ALTER TABLE customer_tokens ADD COLUMN limits     TEXT   NOT NULL DEFAULT '{}';
ALTER TABLE customer_tokens ADD COLUMN expires_at BIGINT NOT NULL DEFAULT 0;
-- By full name, so that it also has the tokens of the settings.
CREATE TABLE token_uses (
    token TEXT PRIMARY KEY,
    at    BIGINT NOT NULL
);
-- A webhook secret that was replaced goes on signing for a while.
ALTER TABLE customers ADD COLUMN former_secret       TEXT   NOT NULL DEFAULT '';
ALTER TABLE customers ADD COLUMN former_secret_until BIGINT NOT NULL DEFAULT 0;

-- The part of the audit trail that belongs to no batch. changes is a JSON list of old and new values.
CREATE TABLE trail (
    number   ROWKEY PRIMARY KEY,
    at       BIGINT NOT NULL,
    actor    TEXT   NOT NULL,
    customer TEXT   NOT NULL,
    action   TEXT   NOT NULL,
    subject  TEXT   NOT NULL,
    changes  TEXT   NOT NULL,
    reason   TEXT   NOT NULL
);
CREATE INDEX trail_by_time ON trail (at, number);

-- See account.Person. code_step is the time step of the last code used, so that each works once.
CREATE TABLE people (
    id          TEXT    PRIMARY KEY,
    customer    TEXT    NOT NULL,
    name        TEXT    NOT NULL,
    email       TEXT    NOT NULL,
    language    TEXT    NOT NULL,
    role        TEXT    NOT NULL,
    limits      TEXT    NOT NULL,
    removed     BOOLEAN NOT NULL,
    password    TEXT    NOT NULL,
    code_secret TEXT    NOT NULL,
    issuer      TEXT    NOT NULL,
    subject     TEXT    NOT NULL,
    code_step   BIGINT  NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX people_by_email ON people (email) WHERE NOT removed;
-- A one-time link, by the hash of its secret. With no person, it makes the first administrator.
CREATE TABLE person_links (
    hash       BYTEA  PRIMARY KEY,
    person     TEXT   NOT NULL,
    expires_at BIGINT NOT NULL
);
-- A session has either a token or a person.
ALTER TABLE sessions ADD COLUMN person TEXT NOT NULL DEFAULT '';

-- The approval settings that a node last had, as JSON, so that the trail can say how the next differ.
ALTER TABLE journal ADD COLUMN host_controls TEXT NOT NULL DEFAULT '{}';

-- Changes of a policy, or of who approves, that wait for signatures or once did. body is JSON.
CREATE TABLE pending_changes (
    id       TEXT   PRIMARY KEY,
    asked_at BIGINT NOT NULL,
    state    TEXT   NOT NULL,
    body     TEXT   NOT NULL
);

-- See account.ApprovalPolicy. Every customer has a row, and the institution may have one with an empty name.
CREATE TABLE approval_policies (
    customer      TEXT PRIMARY KEY,
    above         BIGINT  NOT NULL,
    daily_above   BIGINT  NOT NULL,
    changed_above BIGINT  NOT NULL,
    signatures    INTEGER NOT NULL
);
INSERT INTO approval_policies SELECT name, approval_above, 0, 0, 0 FROM customers;
ALTER TABLE customers DROP COLUMN approval_above;

-- What people are to be told by mail. told lists the ids of those who have been, while the notice waits.
CREATE TABLE notices (
    kind        TEXT    NOT NULL,
    subject     TEXT    NOT NULL,
    occasion    TEXT    NOT NULL,
    created_at  BIGINT  NOT NULL,
    waiting     BOOLEAN NOT NULL DEFAULT TRUE,
    told        TEXT    NOT NULL DEFAULT '',
    tries       INTEGER NOT NULL DEFAULT 0,
    due_at      BIGINT  NOT NULL DEFAULT 0,
    quiet_until BIGINT  NOT NULL DEFAULT 0,
    PRIMARY KEY (kind, subject)
);
CREATE INDEX notices_waiting ON notices (due_at, created_at) WHERE waiting;

-- See approval.Signature. An earlier format's approval was one signature, of which the scope is not known.
CREATE TABLE signatures (
    batch    BIGINT  NOT NULL,
    position INTEGER NOT NULL,
    signer   TEXT    NOT NULL,
    at       BIGINT  NOT NULL,
    scope    BYTEA   NOT NULL,
    used     BOOLEAN NOT NULL,
    PRIMARY KEY (batch, position)
);
INSERT INTO signatures SELECT first, 0, approved_by, COALESCE((SELECT MAX(at) FROM events e
    WHERE e.batch = b.first AND e.payment = 0 AND e.verb = 'approved'), accepted_at), key, TRUE FROM batches b WHERE approved_by <> '';
ALTER TABLE batches ADD COLUMN signatures_needed INTEGER NOT NULL DEFAULT 1;
ALTER TABLE batches ADD COLUMN grounds           INTEGER NOT NULL DEFAULT 0;
-- No earlier than the batch's own date, nor than any of its payments'. The daily limit reads no batch whose last date has passed.
ALTER TABLE batches ADD COLUMN last_date TEXT NOT NULL DEFAULT '';
UPDATE batches SET last_date = COALESCE((SELECT MAX(p.date) FROM payments p
    WHERE p.id BETWEEN batches.first AND batches.first + batches.total - 1 AND p.date > batches.date), date);
CREATE INDEX batches_by_last_date ON batches (customer, last_date);
-- Those who have signed the request about a file, with a space between them.
ALTER TABLE bank_files ADD COLUMN signed_by TEXT NOT NULL DEFAULT '';

-- The name in each payer's latest CNAB file, by which the console shows a payer that has no bank account.
CREATE TABLE payer_names (
    payer TEXT PRIMARY KEY,
    name  TEXT NOT NULL
);

-- Set once a payment of the batch has gone unpaid, so that a new batch is compared only with such batches.
ALTER TABLE batches ADD COLUMN had_unpaid BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE batches SET had_unpaid = TRUE WHERE first IN (SELECT batch FROM tallies WHERE state IN ('refused', 'returned', 'cancelled'));
CREATE INDEX batches_with_unpaid ON batches (payer_group, customer, news_at) WHERE had_unpaid;
-- The publisher need not step over the batches that wait to be staged.
DROP INDEX batches_unpublished;
CREATE INDEX batches_unpublished ON batches (first) WHERE published < total AND sealed;
