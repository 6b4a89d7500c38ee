package transmit

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/bankrecord"
	"github.com/remessa/remessa/internal/testing/bankdouble"
	"github.com/remessa/remessa/internal/testing/direct"
	"github.com/remessa/remessa/internal/testing/rig"
)

const name = "bradesco"

// A fixture has one account, with one batch that waits for a file.
type fixture struct {
	*direct.Site
	tr     *Transmitter
	batch  *payment.Batch
	root   *os.Root
	bank   *bankdouble.Bank
	client *bankdouble.Client
}

func newFixture(t *testing.T, channel account.Channel) *fixture {
	t.Helper()
	s, payer := direct.New(t), rig.Header("237", 1).Payer
	_, _, err := s.SaveBankAccount(t.Context(), auth.Admin, name, account.BankAccount{
		Payer: rig.Payer, PayerName: "ACME LTDA", Bank: "237", Branch: payer.Branch, Account: payer.Account, Agreement: "123456", NextNSA: 11, Channel: channel,
	})
	rig.Must(t, err)
	x := &fixture{Site: s, bank: bankdouble.New(bankdouble.Switches{})}
	x.tr = x.node(t.TempDir())
	x.client = &bankdouble.Client{Bank: x.bank, Folder: filepath.Join(x.tr.Folders.Base, name)}
	x.batch = s.Send("pending=2", rig.TED(1, direct.Today), rig.Boleto(2, direct.Today))
	x.root, err = x.tr.Folders.Open(t.Context(), name)
	rig.Must(t, err)
	t.Cleanup(func() { _ = x.root.Close() })
	return x
}

func (x *fixture) node(base string) *Transmitter {
	return &Transmitter{
		Journal: x.Journal, Folders: Folders{base, x.Journal}, Now: x.Now, Log: slog.New(slog.DiscardHandler),
		WithLease: func(ctx context.Context, _ string, work func(context.Context) error) error { return work(ctx) },
	}
}

func (x *fixture) byAna() payment.Cause { return payment.Cause{At: x.Time, Actor: "ana"} }

func (x *fixture) made() *payment.BankFile {
	x.T.Helper()
	files, err := x.tr.Close(x.T.Context(), name, "2027-01-06", x.byAna())
	rig.Must(x.T, err)
	rig.Equal(x.T, "files", len(files), 1)
	return files[0]
}

func (x *fixture) staged() *payment.BankFile {
	x.T.Helper()
	f := x.made()
	rig.Must(x.T, x.tr.stage(x.T.Context(), x.root, f))
	return f
}

func (x *fixture) step(node *Transmitter) error {
	// Nothing publishes the batch here, so the loop is told that it has waited long enough for that.
	return (&accountLoop{Transmitter: node, name: name, gatheringSince: time.Now().Add(-2 * gatherFor)}).step(x.T.Context())
}

// require runs the loop twice, with the bank's client in between, and checks where a file ends and how often the bank got one.
func (x *fixture) require(f *payment.BankFile, state payment.FileState, uploads int) {
	x.T.Helper()
	for range 2 {
		rig.Must(x.T, x.step(x.tr))
		rig.Must(x.T, x.client.Collect())
	}
	now, err := x.Journal.BankFile(x.T.Context(), f.ID)
	rig.Must(x.T, err)
	rig.Equal(x.T, "the file's state", now.State, state)
	rig.Equal(x.T, "uploads", x.bank.Uploads(), uploads)
}

func requireIs(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func TestHandOver_GoesOnFromAnyStep(t *testing.T) {
	t.Parallel()
	for step, reach := range map[string]func(*fixture) *payment.BankFile{
		"made": (*fixture).made,
		"staged, and not recorded": func(x *fixture) *payment.BankFile {
			f := x.made()
			rig.Must(x.T, writeSynced(x.root, stagingDir+"/"+stagingPrefix(f)+"HALF", strings.NewReader("237")))
			return f
		},
		"recorded": (*fixture).staged,
		"renamed, and taken by the client": func(x *fixture) *payment.BankFile {
			f := x.staged()
			rig.Must(x.T, errors.Join(moveStaged(x.root, f, outDir+"/"+f.Name), x.client.Collect()))
			return f
		},
	} {
		t.Run(step, func(t *testing.T) {
			t.Parallel()
			x := newFixture(t, account.Folder)
			x.require(reach(x), payment.FileHandedOver, 1)
			rig.Equal(t, "orders", len(x.bank.Orders()), 2)
			rig.Equal(t, "left in staging", len(rig.List(x.client.Folder+"/staging", "", "")), 0)
			rig.Equal(t, "archived", len(rig.List(x.client.Folder+"/archive", "", ".REM")), 1)
		})
	}
}

func TestHandOver_HappensOnceAmongNodesWithoutALease(t *testing.T) {
	t.Parallel()
	x := newFixture(t, account.Folder)
	var nodes sync.WaitGroup
	for range 6 {
		nodes.Go(func() { _ = x.step(x.node(x.tr.Folders.Base)) }) // A node that loses a race may fail.
	}
	nodes.Wait()
	f, err := x.Journal.BankFile(t.Context(), x.Entries(x.batch)[0].BankOrder.File)
	rig.Must(t, err)
	x.require(f, payment.FileHandedOver, 1)
}

func TestHandOver_IsNotJudgedFromAnotherFolder(t *testing.T) {
	t.Parallel()
	x := newFixture(t, account.Folder)
	f, stranger := x.staged(), x.node(t.TempDir())
	rig.Must(t, os.MkdirAll(filepath.Join(stranger.Folders.Base, name, stagingDir), 0o750))
	requireIs(t, x.step(stranger), account.ErrNotOurFolder)
	rig.Contains(t, stranger.Void(t.Context(), f, x.byAna()).Error(), "does not see")
	x.require(f, payment.FileHandedOver, 1)
}

func TestHandOver_WaitsWhilePaused(t *testing.T) {
	t.Parallel()
	x := newFixture(t, account.Folder)
	f := x.staged()
	rig.Must(t, x.Journal.SetAccountPaused(t.Context(), name, true, x.byAna()))
	x.require(f, payment.FileStaged, 0)
	rig.Must(t, x.Journal.SetAccountPaused(t.Context(), name, false, x.byAna()))
	x.require(f, payment.FileHandedOver, 1)
}

func TestHandOver_VoidsAFileWhoseDateHasPassed(t *testing.T) {
	t.Parallel()
	x := newFixture(t, account.Folder)
	f := x.staged()
	x.SetDay(direct.Tomorrow)
	x.require(f, payment.FileVoided, 0)

	x.Pay()
	x.require(f, payment.FileVoided, 1)
	x.Require(x.batch, "pending=1 held=1") // The boleto was due yesterday.
	order := x.bank.Orders()[0]
	rig.Equal(t, "the date", cnab.DateOf(order.Date), direct.Tomorrow)
	rig.Equal(t, "the NSA, which leaves no gap", order.NSA, 11)
}

func TestVoid_OfAStagedFile(t *testing.T) {
	t.Parallel()
	t.Run("that is still there", func(t *testing.T) {
		t.Parallel()
		x := newFixture(t, account.Folder)
		f := x.staged()
		slow := *f
		rig.Must(t, x.tr.Void(t.Context(), f, x.byAna()))
		requireIs(t, x.tr.handOver(t.Context(), x.root, &slow), payment.ErrChanged)
		x.require(f, payment.FileVoided, 0)
		rig.Equal(t, "unsent", x.Entries(x.batch)[0].Unsent(), true)
	})
	t.Run("that died after taking it away", func(t *testing.T) {
		t.Parallel()
		x := newFixture(t, account.Folder)
		f := x.staged()
		rig.Must(t, moveStaged(x.root, f, stagedPath(f)+withdrawnSuffix))
		x.require(f, payment.FileVoided, 0)
	})
	t.Run("that has just left", func(t *testing.T) {
		t.Parallel()
		x := newFixture(t, account.Folder)
		f := x.staged()
		rig.Must(t, errors.Join(moveStaged(x.root, f, outDir+"/"+f.Name), x.client.Collect()))
		requireIs(t, x.tr.Void(t.Context(), f, x.byAna()), payment.ErrFileLeft)
		x.require(f, payment.FileHandedOver, 1)
		rig.Equal(t, "unsent", x.Entries(x.batch)[0].Unsent(), false)
	})
}

func TestAgain_IsRefusedWhileTheFileIsInOut(t *testing.T) {
	t.Parallel()
	x := newFixture(t, account.Folder)
	f := x.made()
	rig.Must(t, x.tr.handOver(t.Context(), x.root, f))
	for _, action := range []payment.FileAction{payment.FileAgain, payment.FileNeverArrived} {
		rig.Contains(t, x.tr.Decide(t.Context(), f, action, x.byAna()).Error(), "still in")
		rig.Contains(t, x.node(t.TempDir()).Decide(t.Context(), f, action, x.byAna()).Error(), "does not see")
	}
	rig.Must(t, x.root.Remove(outDir+"/"+f.Name))
	rig.Must(t, x.tr.Decide(t.Context(), f, payment.FileAgain, x.byAna()))
	x.require(f, payment.FileHandedOver, 1)
}

func TestMake_KeepsNothingIfAPaymentWasCancelledMeanwhile(t *testing.T) {
	t.Parallel()
	x := newFixture(t, account.Download)
	a, err := x.Journal.BankAccount(t.Context(), name)
	rig.Must(t, err)
	entries := x.Entries(x.batch)
	picked := &journal.NewBankFile{BankFile: &payment.BankFile{ID: "f", Account: name, Agreement: a.Agreement}, From: a, Cause: x.byAna()}
	for _, e := range entries {
		picked.Filings = append(picked.Filings, e.Filing(e.Date))
	}
	_, err = x.Act(t.Context(), auth.Admin, entries[1].ID().String(), payment.Cancel, &operator.ActionInput{Reason: "a test"})
	rig.Must(t, err)
	requireIs(t, x.Journal.MakeBankFile(t.Context(), picked), payment.ErrChanged)

	f := x.made()
	rig.Equal(t, "payments", f.Total, 1)
	rig.Equal(t, "NSA", f.NSA, 11)
}

func TestMake_TakesOnlyOneDaysLimitOfWhatWaitedForDays(t *testing.T) {
	x := newFixture(t, account.Download)
	x.SetPolicy(account.ApprovalPolicy{DailyAboveCents: x.batch.AmountCents})
	x.SetDay(direct.Tomorrow)
	next := rig.TED(3, direct.Tomorrow)
	next.AmountCents = x.batch.AmountCents
	x.Send("pending=1", next)
	rig.Equal(t, "the file's total", x.made().AmountCents, x.batch.AmountCents)
	x.Require(x.batch, "held=2")
}

func TestMake_GivesEachFileItsOwnSecond(t *testing.T) {
	t.Parallel()
	x := newFixture(t, account.Download)
	first := x.made()
	x.Send("pending=1", rig.TED(3, direct.Today))
	rig.Equal(t, "seconds apart, on a clock that stands still", x.made().CreatedAt.Sub(first.CreatedAt).Seconds(), 1)
}

func TestDownload_GoesToOneOfThoseWhoAskAtOnce(t *testing.T) {
	t.Parallel()
	x := newFixture(t, account.Download)
	f := x.made()
	var people sync.WaitGroup
	var served atomic.Int32
	for range 6 {
		people.Go(func() {
			if _, err := x.tr.Download(t.Context(), new(*f), false, x.byAna()); err == nil {
				served.Add(1)
			} else if !strings.Contains(err.Error(), "taken by ana") {
				t.Error(err)
			}
		})
	}
	people.Wait()
	rig.Equal(t, "served", served.Load(), 1)
}

// After a restore, a retorno may answer an order whose first file the journal has lost.
func TestDownload_LeavesAnAnsweredFileToTheBank(t *testing.T) {
	t.Parallel()
	x := newFixture(t, account.Download)
	f := x.made()
	content, err := x.Journal.StoreBlob(t.Context(), func(w io.Writer) error {
		_, err := io.WriteString(w, "237")
		return err
	})
	rig.Must(t, err)
	retorno := &bankrecord.Retorno{ID: "r", Account: name, ReceivedAt: x.Time, Records: 1}
	_, err = x.Journal.AddRetorno(t.Context(), retorno, content, payment.Event{Verb: payment.VerbTakeRetorno, Cause: x.byAna()})
	rig.Must(t, err)
	rig.Must(t, x.Journal.AddRecords(t.Context(), retorno, []bankrecord.Record{{Line: 3, SeuNumero: x.Entries(x.batch)[0].SeuNumero(false)}})())

	_, err = x.tr.Download(t.Context(), f, false, x.byAna())
	requireIs(t, err, payment.ErrFileAnswered)
	awaiting, err := x.Journal.FilesAwaitingBank(t.Context())
	rig.Must(t, err)
	rig.Equal(t, "files whose deadlines are kept", len(awaiting), 1)
}

func TestSandbox_WritesAFileThatNoBankTakes(t *testing.T) {
	t.Parallel()
	x := newFixture(t, account.Download)
	x.tr.Sandbox = true
	content, err := io.ReadAll(x.Journal.OpenBlob(t.Context(), x.made().Content))
	rig.Must(t, err)
	for line := range bytes.Lines(content) {
		rig.Equal(t, "the bank", string(line[:3]), "000")
	}
	rig.Equal(t, "the bank takes it", x.bank.Upload(content) == nil, false)
	e := x.Entries(x.batch)[0]
	rig.Equal(t, "it has the sandbox's seu número", bytes.Contains(content, []byte(e.SeuNumero(true))), true)
	rig.Equal(t, "it has a real journal's", bytes.Contains(content, []byte(e.SeuNumero(false))), false)
}
