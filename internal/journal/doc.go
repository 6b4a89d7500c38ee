// Package journal keeps every batch and payment, in SQLite or PostgreSQL, with one copy of
// the SQL. Writers take turns, across processes too, so every change sees the
// last; and each returns only once it is on disk.
//
// docs/contributor/journal.md describes the path of a write, and the invariants.
//
// # Tables
//
// A payment's row number is its nosso número. A batch owns a run of consecutive numbers, and other tables name
// the batch by the first of them. A payment's id holds its batch's key and its sequence, so finding it needs no
// index. Times are Unix milliseconds. A reason is stored as its code, a space, and its values in JSON.
//
//   - journal is the head row: the format, id and revision, and the pause and fault of all sending.
//   - batches says how far each batch has been staged, published and reported.
//   - payments has each payment's state, holds, reason and current attempt. Its column due_at is the schedule.
//   - details has what settling never changes: the item's JSON and its fingerprint.
//   - attempts, links and former_dates are a payment's child rows. They are rewritten whole, and
//     payments.child_saves counts those saves, so a reader that finds the count changed reads again. A payment
//     has at most one original, which is its copy, repeat or target link, and at most one main payout, which
//     the retorno reports.
//   - tallies has each batch's counts and amounts, so that no page has to count payments.
//   - events is the history, and answers lists the files for the outboxes.
//   - bank_orders has each attempt that is in a bank file. A retorno's records find their payments there.
//   - match_keys is the index by which a later payment finds those that it may repeat.
//   - search_names and search_terms are the index of the search.
//   - stamps has the time of each node's last commit, which shows whether the journal has lost one.
//   - write_conflicts is always empty. Inserting a row fails, which is how a check ends its transaction.
//
// Most other tables belong to a small store in a sub-package, such as customers or webhooks. [Journal] embeds
// the stores, and they share its transactions through sqldb.Database.
//
// # Digests
//
// A file's digest is that of its payments as they are read, and payment ids derive from it. So a new reading or
// refusal of a spreadsheet's row must come after the row is hashed. Only what changes who or how much is paid
// may add to the digest. The table earlier_sheets has the SHA-256 of each spreadsheet that format 2 accepted,
// by which it stays a replay however it is read now.
//
// # After a restore
//
// notes.go finds out that the journal has gone back in time. restore.go and restorecustomers.go pause sending,
// put the unfinished payments in doubt, and revoke what may have been revoked. The stager then asks the rail
// about each payment in doubt, and the package pipeline/restore reads each bank account's archive into
// archive.go. The rules are in payment/restore.go and payment/restoreguards.go.
package journal
