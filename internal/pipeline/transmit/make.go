package transmit

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/kit/crashpoint"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/settlement/bankfile"
	"github.com/remessa/remessa/splitter"
)

const (
	// A file's payments are marked sent in one transaction, which holds up every other writer.
	// On a server it must also end within the database's time-out.
	maxPaymentsLocal  = 100_000
	maxPaymentsRemote = 20_000

	paymentsPerRead = 500
	// maxTries is how often a file is written anew because one of its payments changed meanwhile.
	maxTries = 5
)

// SandboxPrefix begins the name of every file that a sandbox makes.
const SandboxPrefix = "SANDBOX-"

// Close puts every payment of an account that is not held, dated up to a day, into files. After an error, those that it returns stand.
func (t *Transmitter) Close(ctx context.Context, name account.Name, through splitter.Date, cause payment.Cause) ([]*payment.BankFile, error) {
	return t.makeAll(ctx, name, through, func(*payment.Entry) bool { return true }, cause)
}

func (t *Transmitter) makeAll(
	ctx context.Context, name account.Name, through splitter.Date, wanted func(*payment.Entry) bool, cause payment.Cause,
) (made []*payment.BankFile, err error) {
	lock, _ := t.making.LoadOrStore(name, &sync.Mutex{})
	lock.(*sync.Mutex).Lock()
	defer lock.(*sync.Mutex).Unlock()
	for tries := 1; ; {
		files, full, err := t.makeRound(ctx, name, through, wanted, cause)
		made = append(made, files...)
		if errors.Is(err, payment.ErrChanged) && tries < maxTries {
			tries++
		} else if err != nil || !full {
			return made, err
		}
	}
}

// makeRound makes one file of each kind. full means that some payments found no room.
func (t *Transmitter) makeRound(
	ctx context.Context, name account.Name, through splitter.Date, wanted func(*payment.Entry) bool, cause payment.Cause,
) (made []*payment.BankFile, full bool, err error) {
	a, err := t.Journal.BankAccount(ctx, name)
	if err != nil {
		return nil, false, err
	}
	if paused, err := t.isPaused(ctx, a); err != nil || paused {
		return nil, false, cmp.Or[error](err, payment.ErrFilesPaused)
	}
	p := &plan{place: bankfile.NewPlacer(&a.BankAccount), hours: a.HoursOver(t.Hours), sandbox: t.Sandbox, now: t.Now(), room: maxPaymentsLocal}
	if t.Journal.IsRemote() {
		p.room = maxPaymentsRemote
	}
	if err := t.Journal.CarryOverUnfiled(ctx, name, p.now); err != nil {
		return nil, false, err
	}
	for e, err := range t.Journal.Unfiled(ctx, name, through) {
		if err != nil {
			return nil, false, err
		}
		if full = wanted(e) && !p.add(e); full {
			break
		}
	}
	for numbers := range slices.Chunk(p.toHold, paymentsPerRead) {
		if err := t.Journal.ChangeAll(ctx, numbers, func(e *payment.Entry) { p.placeOrHold(e) }); err != nil {
			return nil, false, err
		}
	}
	for _, planned := range p.files {
		f, err := t.makeFile(ctx, name, planned, cause)
		if err != nil {
			return made, false, err
		}
		made = append(made, f)
	}
	return made, full, nil
}

// A plan sorts payments into files and lots. It keeps only their numbers.
type plan struct {
	place   bankfile.Placer
	hours   *account.Hours
	sandbox bool
	now     time.Time
	// room is how many more payments it takes.
	room   int
	cents  int64
	files  []*plannedFile
	toHold []int64
}

type plannedFile struct {
	payment.BankFile
	kind       bankfile.Kind
	placements []bankfile.Placement
	lots       map[bankfile.Placement][]payment.Filing
}

// add reports false if the plan is full.
func (p *plan) add(e *payment.Entry) bool {
	if p.room == 0 || p.cents > 0 && e.AmountCents > bankfile.MaxTotalCents-p.cents {
		return false
	}
	place, payDay, ok := p.placeOrHold(e)
	if !ok {
		if e.State == payment.Held {
			p.toHold = append(p.toHold, e.Number)
		}
		return true
	}
	i := slices.IndexFunc(p.files, func(f *plannedFile) bool { return f.kind == place.FileKind })
	if i < 0 {
		i, p.files = len(p.files), append(p.files, &plannedFile{kind: place.FileKind, lots: map[bankfile.Placement][]payment.Filing{}})
	}
	f := p.files[i]
	if f.lots[place] == nil {
		f.placements = append(f.placements, place)
	}
	f.lots[place] = append(f.lots[place], e.Filing(payDay))
	f.Total, f.AmountCents, f.FirstDate = f.Total+1, f.AmountCents+e.AmountCents, min(cmp.Or(f.FirstDate, payDay), payDay)
	f.NeedsApproval = f.NeedsApproval || e.NeedsApproval()
	p.room, p.cents = p.room-1, p.cents+e.AmountCents
	return true
}

// placeOrHold says where a payment goes, and for which day. It holds one that would be late, or that cannot be written.
func (p *plan) placeOrHold(e *payment.Entry) (place bankfile.Placement, payDay splitter.Date, ok bool) {
	if !e.Fileable() {
		return place, "", false
	}
	item, err := itemOf(e, p.sandbox)
	if err == nil {
		payDay = payment.PayDay(&item.Payment, p.hours, p.now)
		if e.HoldIfOverdue(&item.Payment, p.hours, payDay, p.now) {
			return place, "", false
		}
		item.Payment.Date = payDay
		place, err = p.place(item)
	}
	if err != nil {
		e.HoldUnwritable(err, p.now)
	}
	return place, payDay, err == nil
}

// itemOf returns a payment as the bank is to see it, with our seu número in place of the payer's.
func itemOf(e *payment.Entry, sandbox bool) (*splitter.Item, error) {
	details, err := e.Details()
	details.Payment.Reference = e.SeuNumero(sandbox)
	details.Blocked = false // A payment that is not held has been released.
	return &splitter.Item{Envelope: e.Envelope(), Details: details}, err
}

// makeFile writes a file and reads it back, and only then has the journal make it, if nothing has changed meanwhile.
func (t *Transmitter) makeFile(ctx context.Context, name account.Name, planned *plannedFile, cause payment.Cause) (*payment.BankFile, error) {
	a, err := t.Journal.BankAccount(ctx, name)
	if err != nil {
		return nil, err
	}
	f := &planned.BankFile
	if f.CreatedAt, err = t.Journal.ReserveFileSecond(ctx, t.Now()); err != nil {
		return nil, err
	}
	f.ID, f.State = payment.FileID(strings.ToLower(rand.Text()[:16])), payment.FileMade
	f.Account, f.Customer, f.Agreement, f.NSA = a.Name, a.Customer, a.Agreement, a.NextNSA
	payroll := a.PayrollAgreement != "" && planned.kind.Agreement == a.PayrollAgreement
	if payroll {
		f.Agreement, f.NSA = a.PayrollAgreement, a.NextPayrollNSA
	}
	created := f.CreatedAt.In(calendar.SaoPaulo)
	if f.Name = a.NameFile(payroll, f.NSA, created); t.Sandbox {
		f.Name = SandboxPrefix + f.Name
	}

	filings := make([]payment.Filing, 0, f.Total)
	for _, place := range planned.placements {
		filings = append(filings, planned.lots[place]...)
	}
	clear(planned.lots) // Otherwise both copies would be kept until the file is made.
	remessa := &bankfile.Remessa{Account: &a.BankAccount, Kind: planned.kind, NSA: f.NSA, Created: created, Sandbox: t.Sandbox}
	if f.Content, err = t.Journal.StoreBlob(ctx, func(w io.Writer) error { return remessa.Write(w, t.items(ctx, filings)) }); err != nil {
		return nil, err
	}
	if err := remessa.Compare(t.Journal.OpenBlob(ctx, f.Content)); err != nil {
		return nil, err
	}
	crashpoint.Reach(crashpoint.FileStored)

	cause.At = t.Now()
	if err := t.Journal.MakeBankFile(ctx, &journal.NewBankFile{BankFile: f, From: a, Filings: filings, Sandbox: t.Sandbox, Cause: cause}); err != nil {
		return nil, err
	}
	crashpoint.Reach(crashpoint.FileMade)
	t.Log.Info("made a bank file", "account", name, "fileId", f.ID, "nsa", f.NSA, "payments", f.Total, "actor", cause.Actor)
	return f, nil
}

// items reads the payments again, a few at a time.
func (t *Transmitter) items(ctx context.Context, all []payment.Filing) iter.Seq2[*splitter.Item, error] {
	return func(yield func(*splitter.Item, error) bool) {
		for filings := range slices.Chunk(all, paymentsPerRead) {
			entries, err := t.Journal.EntriesByNumber(ctx, payment.NumbersOf(filings))
			for _, filing := range filings {
				e := entries[filing.Number]
				if err != nil || !filing.Fits(e) {
					yield(nil, cmp.Or[error](err, payment.ErrChanged))
					return
				}
				item, err := itemOf(e, t.Sandbox)
				item.Payment.Date = filing.PayDay.Date()
				if !yield(item, err) {
					return
				}
			}
		}
	}
}
