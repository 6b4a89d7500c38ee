package ingest

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/crashpoint"
	"github.com/remessa/remessa/internal/kit/etag"
	"github.com/remessa/remessa/internal/kit/panics"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// maxNameBytes is what a file system allows. A name given over HTTP may be longer.
const maxNameBytes = 255

// ErrConflict means that the batchId is taken by a batch with other content.
var ErrConflict = message.Errorf("a batch with this batchId and other content was accepted before")

// ErrNotStored wraps an error of the journal.
var ErrNotStored = message.Errorf("the journal did not take the batch")

// Journal stores accepted batches, and the answers to files that were not accepted.
type Journal interface {
	SheetsOfOtherPayers(ctx context.Context, customer splitter.CustomerName, payer string) (map[string]map[string]bool, error)
	EarlierSheets(ctx context.Context, customer splitter.CustomerName, payer string, hash []byte) ([]*payment.Batch, error)
	Directory(ctx context.Context) (*account.Directory, error)
	PolicyInForce(ctx context.Context, name splitter.CustomerName) (account.ApprovalPolicy, error)
	BankAccounts(ctx context.Context) (account.Accounts, error)
	HasBankOrder(ctx context.Context, name account.Name, seuNumero string) (bool, error)
	Batch(ctx context.Context, customer splitter.CustomerName, id string) (*payment.Batch, error)
	Family(ctx context.Context, b *payment.BatchHeader) ([]*payment.Batch, error)
	OpenBlob(ctx context.Context, id payment.BlobID) io.Reader
	LastNSA(ctx context.Context, payer, bank string) (int, error)
	StoreBlob(ctx context.Context, produce func(io.Writer) error) (payment.BlobID, error)
	Admit(ctx context.Context, b *payment.Batch) (existing *payment.Batch, err error)
	AddAnswer(ctx context.Context, a *outbound.Answer) error
	AddRejection(ctx context.Context, customer splitter.CustomerName, r outbound.Rejection, now time.Time) error
	AwaitStandby(ctx context.Context) error
	Published() <-chan struct{}
}

// An Acceptor is the one path by which a batch enters the journal.
type Acceptor struct {
	Journal Journal
	// Customer is whose batches it accepts. See [Acceptor.For].
	Customer splitter.CustomerName
	Policy   Policy
	// SpoolDir holds the private copies being verified.
	SpoolDir string
	Space    *Space
	Now      func() time.Time
	Log      *slog.Logger
}

// For returns an acceptor with a customer's payers and accounts, as they are now.
func (a *Acceptor) For(ctx context.Context, name splitter.CustomerName) (*Acceptor, error) {
	accounts, err := a.Journal.BankAccounts(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotStored, err)
	}
	own := *a
	own.Policy.Accounts = accounts.Where(func(s *account.Saved) bool { return s.Customer == name })
	if name == account.Institution {
		return &own, nil
	}
	directory, err := a.Journal.Directory(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotStored, err)
	}
	customer := directory.Customer(name)
	if customer == nil || customer.Disabled {
		return nil, payment.StateError("the customer is disabled, and takes no batches")
	}
	own.Customer, own.Policy.Payers = name, customer.Payers
	own.Policy.OnePayerPerFile = true
	return &own, nil
}

// With returns an acceptor for an upload that gives something beside the file.
func (a *Acceptor) With(given format.Given) *Acceptor {
	own := *a
	own.Policy.Given = given
	if chosen := a.Policy.Accounts.Named(account.Name(given.Account)); chosen != nil && given.Payer == "" {
		own.Policy.Given.Payer = chosen.Payer
	}
	return &own
}

// ForInbox returns an acceptor for files that may still be growing.
func (a *Acceptor) ForInbox() *Acceptor {
	own := *a
	own.Policy.NeedsTotal = true
	return &own
}

// A Copy is a verified file that nobody else can change.
type Copy struct {
	*Report
	file *os.File
	size int64
}

// Content reads the copy from its start. It is nil for a file that was too large to copy.
func (c *Copy) Content() io.Reader {
	if c.file == nil {
		return nil
	}
	return io.NewSectionReader(c.file, 0, c.size)
}

// Close discards the copy.
func (c *Copy) Close() { _ = c.file.Close() }

// smallWorkbookBytes is the size of a workbook of about 10,000 payments.
const smallWorkbookBytes = 512 << 10

// largeWorkbook keeps large workbooks to one of the [openWorkbooks], so that a small one never waits behind them.
var largeWorkbook sync.Mutex

// Verify copies a file to disk and inspects the copy. The caller closes it.
func (a *Acceptor) Verify(r io.Reader) (*Copy, error) {
	return a.spool(r, func(c *Copy) (*Report, error) {
		if c.size > smallWorkbookBytes && FormatOf(bufio.NewReader(c.Content())) == payment.XLSX {
			largeWorkbook.Lock()
			defer largeWorkbook.Unlock()
		}
		report, err := Inspect(c.Content(), &a.Policy, calendar.DateOf(a.Now()))
		if errors.As(err, new(*panics.Error)) {
			a.Log.Error("cannot read a file, which is rejected", "customer", a.Customer, "error", err)
			return Rejection(message.New("the service failed while it read this file: tell whoever runs it, since the log says where")), nil
		}
		return report, err
	})
}

// Reject is [Acceptor.Verify] for a file that must be rejected without being inspected.
func (a *Acceptor) Reject(r io.Reader, why message.Message) (*Copy, error) {
	return a.spool(r, func(*Copy) (*Report, error) { return Rejection(why), nil })
}

func (a *Acceptor) spool(r io.Reader, inspect func(*Copy) (*Report, error)) (*Copy, error) {
	file, err := os.CreateTemp(a.SpoolDir, "spool-")
	if err != nil {
		return nil, err
	}
	c := &Copy{file: file}
	// Once unlinked, the file cannot be opened by others or left behind by a crash.
	if err = os.Remove(file.Name()); err == nil {
		c.size, err = a.Space.Copy(file, io.LimitReader(r, MaxBytes+1))
	}
	switch {
	case err != nil:
	case c.size > MaxBytes:
		c.Report = TooLarge()
	default:
		c.Report, err = inspect(c)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Origin says how a batch arrived.
type Origin struct {
	// Customer is who an upload is for.
	Customer  splitter.CustomerName
	Submitter string
	// OwnBatchesOnly is set for a submitter who sees only their own batches.
	OwnBatchesOnly bool
	// Limits are the submitter's.
	Limits   account.Limits
	FileName string
	Given    format.Given
	// Delivery identifies one arrival of a file. It repeats only when that arrival is
	// processed again after a crash, which is not a replay.
	Delivery string
	// Shown, if set, is the version of the preview that the submitter decided on.
	Shown etag.Tag
	// Resubmits is set by [Acceptor.Reopen].
	Resubmits *payment.Batch
}

// MaySee reports whether this submitter may know of one of the customer's batches.
func (o Origin) MaySee(b *payment.Batch) bool {
	return (!o.OwnBatchesOnly || o.Submitter == b.Submitter) && o.Limits.AllowsPayer(b.Payer) &&
		(!o.Limits.HidePayroll || b.IsOpenTo(o.Submitter))
}

// ReplayNotes returns the notes for whoever sends a batch again: those of its first delivery, if this
// submitter may know, and any others about this copy, which may have another column, say. It leaves out
// what the copy would pay today, since "its date has passed" would make a paid batch look refused.
func (o Origin) ReplayNotes(first *payment.Batch, c *Copy) (notes []message.Message) {
	if o.MaySee(first) {
		notes = slices.Clone(first.Notes)
	}
	for _, note := range placed(c.readerNotes) {
		if !slices.ContainsFunc(notes, func(m message.Message) bool { return m.String() == note.String() }) {
			notes = append(notes, note)
		}
	}
	return notes
}

// ReplayNotice says what became of a batch that arrives again, if this submitter may know.
func (o Origin) ReplayNotice(first *payment.Batch) message.Message {
	if !o.MaySee(first) {
		return message.New("another submitter sent it first, and sending it again changes nothing: ask an operator what became of it")
	}
	return first.ReplayNotice()
}

// Accept stores a copy whose report is Accepted. When it returns, the batch is
// durable. If the journal had it already, it returns that one as replayed, with its [Origin.ReplayNotes].
func (a *Acceptor) Accept(ctx context.Context, c *Copy, origin Origin) (batch *payment.Batch, replayed bool, err error) {
	if !c.Accepted {
		return nil, false, message.Errorf("the file was rejected")
	}
	if batch, err = a.BatchOf(ctx, c, origin); errors.Is(err, payment.ErrOthersPayer) {
		return nil, false, err
	} else if err != nil {
		return nil, false, fmt.Errorf("%w: %w", ErrNotStored, err)
	}
	existing, err := a.Journal.Batch(ctx, batch.Customer, batch.ID)
	if err == nil {
		// The sender may be retrying because the batch's commit timed out, waiting for the standby.
		err = a.Journal.AwaitStandby(ctx)
	} else if errors.Is(err, payment.ErrNotFound) {
		// A replay is answered whatever the quota, since its sender must learn that it was accepted.
		if err := a.Space.Check(a.Customer); err != nil {
			return nil, false, err
		}
		if batch.Source, err = a.Store(ctx, c); err == nil {
			existing, err = a.Journal.Admit(ctx, batch)
			a.Space.Charge(a.Customer, c.size+int64(batch.Total)*bytesPerPayment)
		}
		if err == nil && existing != nil { // A concurrent request stored it first. Read it again to get its tallies.
			existing, err = a.Journal.Batch(ctx, batch.Customer, batch.ID)
		}
	}
	switch {
	case errors.Is(err, payment.ErrOthersPayer):
		return nil, false, err
	case err != nil:
		return nil, false, fmt.Errorf("%w: %w", ErrNotStored, err)
	case existing == nil:
		a.Log.Info("batch accepted", "batchId", batch.ID, "customer", batch.Customer, "total", batch.Total)
		crashpoint.Reach(crashpoint.BatchStored)
		return batch, false, nil
	case existing.Key != batch.Key:
		return nil, false, ErrConflict
	}
	existing.Notes = origin.ReplayNotes(existing, c)
	return existing, origin.Delivery == "" || origin.Delivery != existing.Delivery, nil
}

// Store saves a copy in the journal. The copy expires unless a batch refers to it.
func (a *Acceptor) Store(ctx context.Context, c *Copy) (payment.BlobID, error) {
	return a.Journal.StoreBlob(ctx, func(w io.Writer) error {
		_, err := a.Space.Copy(w, c.Content())
		return err
	})
}

// BatchOf returns the batch that a copy would be if it were accepted now. It stores nothing.
func (a *Acceptor) BatchOf(ctx context.Context, c *Copy, origin Origin) (*payment.Batch, error) {
	if err := a.requireNotSentAsFormerPayer(ctx, c); err != nil {
		return nil, err
	}
	if !origin.Limits.AllowsPayer(c.Payer) {
		return nil, payment.ErrOthersPayer
	}
	if c.noAccount != nil {
		return nil, c.noAccount
	}
	policy, err := a.Journal.PolicyInForce(ctx, a.Customer)
	if err != nil {
		return nil, err
	}
	now := a.Now()
	batch := &payment.Batch{
		BatchHeader: payment.BatchHeader{
			Batch: c.Batch(calendar.DateOf(now)), Format: c.format, Payer: c.Payer,
			Submitter: origin.Submitter, OwnBatchesOnly: origin.OwnBatchesOnly, AcceptedAt: now, Account: c.account,
			NeedsApproval: policy.AboveCents > 0 && c.AmountCents > policy.AboveCents,
			OwnPayerOnly:  len(origin.Limits.Payers) > 0, OwnPayrollOnly: origin.Limits.HidePayroll, Payroll: c.payroll || c.given.Payroll,
		},
		SignaturesNeeded: policy.SignaturesNeeded(),
		AmountCents:      c.AmountCents,
		FileName:         origin.FileName[:min(len(origin.FileName), maxNameBytes)],
		Delivery:         origin.Delivery,
		Bank:             c.Bank,
		PayerName:        c.payerName,
		NSA:              c.nsa,
		Debit:            c.debit,
		GivenPayroll:     c.given.Payroll,
		GivenDate:        c.given.Date,
		GivenAnswers:     c.given.Answers.Query().Encode(),
	}
	batch.Customer, batch.Notes = a.Customer, c.NoteMessages()
	if origin.Resubmits != nil {
		markResubmitted(batch, origin.Resubmits)
	}
	if batch.NSA == 0 {
		return batch, nil
	}
	// An NSA (file sequence number) that is out of order only gets a note, since many senders
	// never increment it.
	last, err := a.Journal.LastNSA(ctx, c.Payer, c.Bank)
	if last != 0 && c.nsa != last+1 {
		batch.Notes = append(batch.Notes, message.New("the file's NSA is %d, and that of the payer's last file was %d", c.nsa, last))
	}
	return batch, err
}
