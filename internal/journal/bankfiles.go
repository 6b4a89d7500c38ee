package journal

import (
	"context"
	"errors"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/accounts"
	"github.com/remessa/remessa/internal/journal/bankfiles"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/reason"
)

// ChangeBankFile lets change decide on a file with no other writer in between, and saves the result together with
// what it means for the file's payments. change may run more than once, each time on a fresh copy.
func (j *Journal) ChangeBankFile(ctx context.Context, id payment.FileID, change payment.FileChange) (f *payment.BankFile, err error) {
	err = j.writeOrRefuse(ctx, 0, func(t *tx) (refusal, err error) {
		if f, err = bankfiles.Get(t.Ctx, t, id); err != nil {
			return nil, err
		}
		a, facts, err := t.factsOf(f)
		if err != nil {
			return nil, err
		}
		event, refusal := change(f, facts)
		if refusal != nil {
			return refusal, nil
		}
		switch event.Verb {
		case payment.VerbVoid:
			err = errors.Join(
				t.eachInFile(f, func(e *payment.Entry) { e.TakeOutOfFile(event.Cause) }),
				t.Exec(`DELETE FROM bank_orders WHERE file = ?`, string(id)),
				bankfiles.ReturnNSA(t.Tx, a, f))
		case payment.VerbFindNotReceived:
			err = t.eachInFile(f, func(e *payment.Entry) { e.FindNotReceived(event.Cause) })
		default:
		}
		return nil, errors.Join(err, bankfiles.Update(t.Tx, f), t.addFileEvent(f, event))
	})
	return f, err
}

// pausesOf returns an account, and the facts that are the same for all of its files. The rail's faults are not among them.
func (t *tx) pausesOf(name account.Name) (*account.Saved, payment.FileFacts, error) {
	a, err := accounts.Get(t.Ctx, t, name)
	if err != nil {
		return nil, payment.FileFacts{}, err
	}
	payer, err := t.payerControls(a.Payer)
	return a, payment.FileFacts{
		Restoring: t.controls.Restoring() || a.Restoring(), Paused: t.controls.Paused || payer.Stopped || a.Paused || a.Restoring(),
	}, err
}

func (t *tx) factsOf(f *payment.BankFile) (*account.Saved, payment.FileFacts, error) {
	a, facts, err := t.pausesOf(f.Account)
	if err != nil {
		return nil, facts, err
	}
	if f.State == payment.FileHandedOver {
		if facts.SignaturesNeeded, err = t.signaturesNeededFor(f); err != nil {
			return nil, facts, err
		}
	}
	facts.Answered, err = sqldb.Value[bool](t.Ctx, t,
		`SELECT EXISTS (SELECT 1 FROM bank_orders o CROSS JOIN retorno_records r WHERE o.file = ? AND r.account = o.account AND r.seu_numero = o.seu_numero)`, string(f.ID))
	if err != nil {
		return nil, facts, err
	}
	// A payment has an attention if an earlier attempt has turned up at the bank. One that is held with no codes is held by silence alone.
	facts.Unchanged, err = sqldb.Value[int](t.Ctx, t, `SELECT COUNT(*) FROM bank_orders o CROSS JOIN payments p
		WHERE o.file = ? AND p.id = o.payment AND p.bank_file = o.file AND NOT p.in_doubt AND p.bank_codes = '' AND p.attention = ''
		AND (p.state = 'pending' OR p.state = 'held' AND p.holds = ? AND ?)`, string(f.ID), int64(payment.HoldUnknown), f.HandOvers > 0)
	return a, facts, err
}

// addFileEvent adds to the file's own history, and to the history of what people did.
func (t *tx) addFileEvent(f *payment.BankFile, e payment.Event) error {
	if e.Verb == "" {
		return nil
	}
	audited := e
	audited.Reason = reason.AboutFile.With(f.Account, f.ID, e.Reason.Message())
	t.addEvent(0, 0, audited)
	return errors.Join(bankfiles.AddEvent(t.Tx, f.ID, e), t.noticeFileEvent(f, e))
}

const inFileAfter = `WHERE id IN (SELECT payment FROM bank_orders WHERE file = ? AND payment > ? ORDER BY payment LIMIT ?) ORDER BY id`

// eachInFile changes the payments whose current attempt is in a file, a page at a time.
func (t *tx) eachInFile(f *payment.BankFile, change func(*payment.Entry)) error {
	for after := int64(0); ; {
		entries, err := t.entries(t.Ctx, t, inFileAfter, string(f.ID), after, pageSize)
		if err != nil || len(entries) == 0 {
			return err
		}
		for _, e := range entries {
			if after = e.Number; e.BankOrder.File != f.ID {
				continue
			}
			was := *e
			change(e)
			if err := t.save(e, &was); err != nil {
				return err
			}
		}
	}
}

// EntriesInFile returns a page of a file's payments, after a number. A voided file has none.
func (s Scoped) EntriesInFile(ctx context.Context, id payment.FileID, after int64, limit int) ([]*payment.Entry, error) {
	return s.journal.entries(ctx, s.journal, `WHERE id IN (SELECT o.payment `+s.ordersInFile()+` AND o.payment > ? ORDER BY o.payment LIMIT ?) ORDER BY id`,
		s.args(string(id), after, limit)...)
}

// CountInFile counts those of a file's payments that are in the scope.
func (s Scoped) CountInFile(ctx context.Context, id payment.FileID) (int, error) {
	return sqldb.Value[int](ctx, s.journal, `SELECT COUNT(*) `+s.ordersInFile(), s.args(string(id))...)
}

func (s Scoped) ordersInFile() string {
	return `FROM bank_orders o CROSS JOIN payments p WHERE ` + s.holdsSealed() + ` AND o.file = ? AND p.id = o.payment`
}

// VoidableFiles lists the files that never left, and have one of a span of payments or, with originals, a payment that one of those repeats.
func (j *Journal) VoidableFiles(ctx context.Context, first, last int64, originals bool) ([]*payment.BankFile, error) {
	return bankfiles.Where(ctx, j, bankfiles.IsWaiting+` AND f.hand_overs = 0 AND (
		EXISTS (SELECT 1 FROM bank_orders WHERE file = f.id AND payment BETWEEN ? AND ?) OR
		? AND EXISTS (SELECT 1 FROM bank_orders WHERE file = f.id AND payment IN (SELECT other FROM links WHERE payment BETWEEN ? AND ? AND `+linksOriginal+`)))
		ORDER BY f.created_at DESC`, first, last, originals, first, last)
}
