package journal

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/archived"
	"github.com/remessa/remessa/internal/journal/retornos"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// entriesPerMatch keeps the seu números of one transaction within a statement's limit of values.
const entriesPerMatch = 500

// findArchive is for an account that a person has just saved. former is nil if it is new.
func (t *tx) findArchive(name account.Name, former *account.Saved) error {
	switch {
	case former == nil: // The lost part of a restored journal may have had it too.
		return t.Exec(`UPDATE bank_accounts SET archive_unread = TRUE WHERE name = ? AND EXISTS (SELECT 1 FROM counters WHERE name = ?)`,
			string(name), recoveredCounter)
	case former.ArchiveUnread: // Its folder may be lost. No file is staged since the restore, so a new folder can take its place.
		return t.Exec(`DELETE FROM bank_folders WHERE account = ?`, string(name))
	}
	return nil
}

// MayBeInArchive lists the batches that have a payment which may have gone to a bank since a backup.
func (j *Journal) MayBeInArchive(ctx context.Context) ([]*payment.BatchHeader, error) {
	return sqldb.All(ctx, j, headerTargets, selectHeaders+`WHERE account <> '' AND (NOT sealed OR first IN (
		SELECT batch FROM tallies WHERE state IN ('pending', 'scheduled', 'held', 'refused') AND count > 0)) ORDER BY first`)
}

// HasArchivedOrders reports whether an archive has shown orders that are no payment's.
func (j *Journal) HasArchivedOrders(ctx context.Context) (bool, error) { return archived.Any(ctx, j) }

// FindInArchive marks as sent each payment of a batch that an archive has, and applies what its bank has said of it.
func (j *Journal) FindInArchive(ctx context.Context, b *payment.BatchHeader, now time.Time) error {
	files, err := archived.Files(ctx, j)
	if err != nil {
		return err
	}
	return j.inChunks(ctx, b, `state NOT IN ('settled', 'returned')`, func(t *tx, numbers []int64, editor *Editor) (err error) {
		var claimed []int64
		// Each order that is found moves its payment on, and later attempts come into view.
		for sought := numbers; len(sought) > 0; claimed = append(claimed, sought...) {
			if sought, err = t.claimArchived(editor, sought, now); err != nil {
				return err
			}
		}
		claimed = slices.Compact(slices.Sorted(slices.Values(claimed)))
		heard, err := retornos.Read(t.Ctx, t, t.SelectNumbers, claimed)
		if err != nil {
			return err
		}
		return editor.Each(numbers, func(e *payment.Entry) error {
			if files[e.BankOrder.File] {
				e.ConfirmInArchive(now)
			}
			if attempts := heard[e.Number].Attempts; len(attempts) > 0 {
				e.ApplyBankNews(attempts, "", now) // Deadlines are kept by their own sweep.
			}
			return nil
		})
	})
}

// claimArchived returns the payments that had an order.
func (t *tx) claimArchived(editor *Editor, numbers []int64, now time.Time) (claimed []int64, err error) {
	var sought []string
	err = editor.Each(numbers, func(e *payment.Entry) error {
		sought = append(sought, e.SeuNumerosSinceBackup(t.sandbox)...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	orders, err := archived.BySeuNumero(t.Ctx, t, sought)
	if err != nil || len(orders) == 0 {
		return nil, err
	}
	err = editor.Each(numbers, func(e *payment.Entry) (err error) {
		first := e.Attempt
		for i, seuNumero := range e.SeuNumerosSinceBackup(t.sandbox) {
			if o := orders[seuNumero]; o != nil {
				e.FindInArchive(o, first+i, now)
				claimed, err = append(claimed, e.Number), errors.Join(err, archived.Claim(t.Tx, o, e))
			}
		}
		return err
	})
	return slices.Compact(claimed), err
}

// HoldRepeatsOfArchive holds the unsent payments of a batch that look like an archived order which is no payment's.
func (j *Journal) HoldRepeatsOfArchive(ctx context.Context, rules *payment.Rules, b *payment.BatchHeader, now time.Time) error {
	return j.inChunks(ctx, b, `state IN ('pending', 'scheduled', 'held') AND sent_at = 0`, func(t *tx, numbers []int64, editor *Editor) error {
		return editor.Each(numbers, func(e *payment.Entry) error {
			orders, err := archived.ToPayeeOf(t.Ctx, t, e)
			rules.HoldIfInArchive(e, orders, now)
			return err
		})
	})
}

// inChunks edits the payments of a batch that meet a condition, sealed or not, in one transaction for each chunk.
func (j *Journal) inChunks(ctx context.Context, b *payment.BatchHeader, condition string, edit func(*tx, []int64, *Editor) error) error {
	for from := b.First; from <= b.Last(); from += entriesPerMatch {
		numbers, err := sqldb.Column[int64](ctx, j, `SELECT id FROM payments WHERE id BETWEEN ? AND ? AND `+condition+` ORDER BY id`,
			from, min(from+entriesPerMatch-1, b.Last()))
		if err == nil && len(numbers) > 0 {
			err = j.write(ctx, func(t *tx) error {
				return t.edit(numbers, func(editor *Editor) error { return edit(t, numbers, editor) })
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
