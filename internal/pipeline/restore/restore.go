// Package restore reads an account's archive folder into a restored journal: the remessas that
// left since the backup, and the retornos that came. Each step may be repeated, or run on two nodes at once.
package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"strings"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/format/cnabfile"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/kit/folder"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/internal/pipeline/receive"
	"github.com/remessa/remessa/internal/pipeline/transmit"
	"github.com/remessa/remessa/settlement/bankfile"
)

const (
	archiveDir           = "archive"
	lookEvery            = 500 * time.Millisecond
	ordersPerTransaction = 1_000
)

// An ArchiveReader reads the archives that a restore has marked as unread.
type ArchiveReader struct {
	Journal  *journal.Journal
	Folders  transmit.Folders
	Receiver *receive.Receiver
	Rules    *payment.Rules
	Sandbox  bool
	Now      func() time.Time
	Log      *slog.Logger
}

// Run reads archives until ctx ends.
func (r *ArchiveReader) Run(ctx context.Context) {
	loop.Loop{Name: "read the accounts' archives after a restore", Every: lookEvery, Log: r.Log}.Run(ctx, r.ReadAll)
}

// ReadAll reads each unread archive. One that fails stops no other.
func (r *ArchiveReader) ReadAll(ctx context.Context) error {
	accounts, err := r.Journal.BankAccounts(ctx)
	for _, a := range accounts {
		if !a.ArchiveUnread {
			continue
		}
		if failure := r.read(ctx, a); failure != nil {
			err = errors.Join(err, fmt.Errorf("account %s: %w", a.Name, failure))
		}
	}
	return err
}

func (r *ArchiveReader) read(ctx context.Context, a *account.Saved) error {
	root, err := r.Folders.Open(ctx, a.Name)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(archiveDir, 0o770); err != nil {
		return err
	}
	entries, err := folder.List(root, archiveDir)
	if err != nil {
		return err
	}
	var remessas, retornos []string
	for _, entry := range entries {
		name := entry.Name()
		switch _, isRetorno := receive.ArchivedID(name); {
		case !entry.Type().IsRegular() || strings.HasPrefix(name, "."):
		case isRetorno:
			retornos = append(retornos, name)
		default:
			remessas = append(remessas, name)
		}
	}
	if err := r.readEach(ctx, a, root, remessas, r.readRemessa); err != nil {
		return err
	}
	if err := r.matchPayments(ctx); err != nil {
		return err
	}
	if err := r.readEach(ctx, a, root, retornos, r.readRetorno); err != nil {
		return err
	}
	r.Log.Info("read an account's archive", "account", a.Name, "remessas", len(remessas), "retornos", len(retornos))
	return r.Journal.SetArchiveRead(ctx, a.Name)
}

func (r *ArchiveReader) readEach(
	ctx context.Context, a *account.Saved, root *os.Root, names []string, read func(context.Context, *account.Saved, string, io.Reader) error,
) error {
	for _, name := range names {
		file, err := root.Open(path.Join(archiveDir, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			err = errors.Join(read(ctx, a, name, file), file.Close())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *ArchiveReader) readRemessa(ctx context.Context, a *account.Saved, name string, content io.Reader) error {
	f, named := transmit.ArchivedFile(name)
	if !named || strings.HasPrefix(f.Name, transmit.SandboxPrefix) != r.Sandbox {
		return nil
	}
	switch _, err := r.Journal.BankFile(ctx, f.ID); {
	case err == nil:
		return r.Journal.SetInArchive(ctx, f.ID)
	case !errors.Is(err, payment.ErrNotFound):
		return err
	}
	blob, err := r.Journal.StoreBlob(ctx, func(w io.Writer) error {
		_, err := io.Copy(w, content)
		return err
	})
	if err != nil {
		return err
	}
	f.Account, f.Agreement, f.Content = a.Name, a.Agreement, blob
	if err := r.storeOrders(ctx, a, &f); err != nil || f.Total == 0 {
		return err
	}
	found := f.HandOver(payment.Cause{At: r.Now(), Actor: payment.ActorRestore, Reason: reason.FoundInArchive.With()})
	return r.Journal.AddArchivedFile(ctx, a, f, found)
}

// storeOrders also fills in what the bytes say of the file. Of a damaged file it keeps the orders that can be read.
func (r *ArchiveReader) storeOrders(ctx context.Context, a *account.Saved, f *payment.BankFile) error {
	content := r.Journal.OpenBlob(ctx, f.Content)
	if r.Sandbox {
		content = bankfile.Unmask(content, a.Bank)
	}
	reader := cnab.NewReader(content)
	var orders []payment.ArchivedOrder
	for o, err := range reader.Orders() {
		if err != nil {
			return err
		}
		header, details := &reader.Summary().Header, cnabfile.DetailsOf(o)
		at, date, hashes := header.Created, details.Payment.Date, fingerprint.Of(&details)
		f.NSA, f.CreatedAt = cmp.Or(header.NSA, f.NSA), time.Date(at.Year(), at.Month(), at.Day(), at.Hour(), at.Minute(), at.Second(), 0, calendar.SaoPaulo)
		f.Total, f.AmountCents, f.FirstDate = f.Total+1, f.AmountCents+o.AmountCents, min(cmp.Or(f.FirstDate, date), date)
		if o.Payroll {
			f.Agreement = cmp.Or(a.PayrollAgreement, a.Agreement)
		}
		orders = append(orders, payment.ArchivedOrder{
			Account: a.Name, SeuNumero: o.Reference, File: f.ID, NSA: f.NSA, FiledAt: f.CreatedAt, Date: date,
			AmountCents: o.AmountCents, Destination: hashes.Destination, Document: hashes.Document,
		})
		if len(orders) == ordersPerTransaction {
			if err := r.Journal.AddArchivedOrders(ctx, orders); err != nil {
				return err
			}
			orders = orders[:0]
		}
	}
	if !reader.Summary().Accepted() {
		r.Log.Error("a file in the archive is damaged or is no remessa, so the bank may have orders that are not known", "account", a.Name, "ordersRead", f.Total)
	}
	return r.Journal.AddArchivedOrders(ctx, orders)
}

// matchPayments covers the batches that the journal has already. The stager does the same for each later one.
func (r *ArchiveReader) matchPayments(ctx context.Context) error {
	batches, err := r.Journal.MayBeInArchive(ctx)
	if err != nil {
		return err
	}
	for _, b := range batches {
		if err := r.Journal.FindInArchive(ctx, b, r.Now()); err != nil {
			return err
		}
	}
	for _, b := range batches {
		if err := r.Journal.HoldRepeatsOfArchive(ctx, r.Rules, b, r.Now()); err != nil {
			return err
		}
	}
	return nil
}

func (r *ArchiveReader) readRetorno(ctx context.Context, a *account.Saved, name string, content io.Reader) error {
	id, _ := receive.ArchivedID(name)
	if _, err := r.Journal.Retorno(ctx, id); !errors.Is(err, payment.ErrNotFound) {
		return err
	}
	_, err := r.Receiver.Take(ctx, a, payment.ActorRestore, name, content)
	if errors.As(err, new(*bankfile.BadRetorno)) {
		r.Log.Error("a retorno in the archive cannot be read: fetch it from the bank again", "account", a.Name)
		return nil
	}
	return err
}
