package model

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/pipeline/pay"
	"github.com/remessa/remessa/internal/pipeline/receive"
	"github.com/remessa/remessa/internal/pipeline/restore"
	"github.com/remessa/remessa/internal/pipeline/stage"
	"github.com/remessa/remessa/internal/pipeline/transmit"
	"github.com/remessa/remessa/internal/testing/bankdouble"
	"github.com/remessa/remessa/internal/testing/direct"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

const theAccount account.Name = "main"

// A treasury is one history of a company that pays by file. Each payee is owed once, and has a name of their own.
// Its people click whatever the product lets them, and look at the bank only when it tells them to.
type treasury struct {
	t     *testing.T
	rand  *rand.Rand
	now   time.Time
	dir   string
	story []string
	// seen has the payments as they were after the last step.
	seen []*payment.Entry

	journal     *journal.Journal
	acceptor    *ingest.Acceptor
	stager      *stage.Stager
	transmitter *transmit.Transmitter
	receiver    *receive.Receiver
	archives    *restore.ArchiveReader
	operator    *operator.Service

	bank    *bankdouble.Bank
	exports []sentFile
	payees  int
	serial  int
	// openRuns may still be mended, and are as the ERP now has them.
	openRuns []erpRun
	// threshold is the total above which a batch needs approval, or zero. cleared has the orders that are approved, or need not be.
	threshold int64
	cleared   map[payout]bool
	// current is the journal's file. backup is empty if there is none, and has the first exportsInBackup exports.
	current, backup string
	exportsInBackup int
	reached         map[string]int
}

type erpRun struct {
	orders    []cnab.Order
	firstDate splitter.Date
}

type sentFile struct {
	orders  []cnab.Order
	content []byte
	batchID string
}

// A payout tells the versions of a line apart, since every mend changes the amount.
type payout struct {
	payee string
	cents int64
}

func TestHistoriesOnABankAccount(t *testing.T) {
	reached := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+uint64(*histories); seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { newTreasury(t, seed, reached).play() })
	}
	t.Log(reached)
	if *histories >= pinnedRun {
		for _, what := range []string{"restores", "loses the archive", "exports anew", "looks at the bank", "retries", "replaces", "approves"} {
			rig.Equal(t, "some history "+what, reached[what] > 0, true)
		}
	}
}

func newTreasury(t *testing.T, seed uint64, reached map[string]int) *treasury {
	t.Helper()
	dir, err := scratchDir()
	rig.Must(t, err)
	w := &treasury{t: t, rand: rand.New(rand.NewPCG(seed, 1)), dir: dir, reached: reached, cleared: map[payout]bool{}}
	w.now = time.Date(2027, time.March, 1, 9, 0, 0, 0, calendar.SaoPaulo)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(strings.Join(w.story, "\n"))
		}
		_ = w.journal.Close()
		_ = os.RemoveAll(dir)
	})
	w.bank = bankdouble.New(bankdouble.Switches{
		NoAcknowledgements: w.chance(30), RegroupLots: w.chance(50), Now: w.clock,
		Faulty: func(bankdouble.Order) bool { return w.chance(20) },
	})
	empty, err := emptyJournal()
	rig.Must(t, err)
	rig.Must(t, os.WriteFile(filepath.Join(dir, "journal"), empty, 0o600))
	w.open("journal")
	w.saveAccount()
	if w.chance(40) {
		w.threshold = 1_900 // More than one line.
		rig.Must(t, direct.SetPolicy(ctx, w.journal, account.ApprovalPolicy{AboveCents: w.threshold}))
	}
	return w
}

func (w *treasury) clock() time.Time        { return w.now }
func (w *treasury) chance(percent int) bool { return w.rand.IntN(100) < percent }
func (w *treasury) cause() payment.Cause    { return payment.Cause{At: w.now, Actor: "ana"} }

func (w *treasury) does(what string, details ...any) {
	w.reached[what]++
	w.story = append(w.story, fmt.Sprint(w.now.Format("01-02 15:04 "), what, " ", details))
}

func (w *treasury) open(name string) {
	j, err := journal.Open(ctx, journal.Location{Path: filepath.Join(w.dir, name)}, journal.Options{Now: w.clock, Log: quiet})
	rig.Must(w.t, err)
	rules := &payment.Rules{HoldRepeats: account.HoldingRules, RepeatDays: account.DefaultRepeatDays}
	inquirer, folders := &pay.Inquirer{Now: w.clock}, transmit.Folders{Base: filepath.Join(w.dir, "banks"), Journal: j}
	w.journal, w.current = j, name
	w.acceptor = &ingest.Acceptor{Journal: j, SpoolDir: w.dir, Now: w.clock, Log: quiet}
	w.stager = &stage.Stager{Journal: j, Rules: rules, Inquirer: inquirer, Now: w.clock, Log: quiet}
	w.transmitter = &transmit.Transmitter{Journal: j, Folders: folders, Now: w.clock, Log: quiet}
	w.receiver = &receive.Receiver{Journal: j, Folders: folders, Now: w.clock, Log: quiet}
	w.archives = &restore.ArchiveReader{Journal: j, Folders: folders, Receiver: w.receiver, Rules: rules, Now: w.clock, Log: quiet}
	w.operator = operator.New(j, operator.Config{Rules: rules, HostActors: approvers, Inquirer: inquirer, VoidFile: w.transmitter.Void, Now: w.clock, Log: quiet})
}

// saveAccount gives it the NSA after the last that the bank or the journal has.
func (w *treasury) saveAccount() {
	payer := rig.Header("237", 1).Payer
	a := account.BankAccount{Payer: payer.TaxID, PayerName: "ACME", Bank: payer.Bank, Branch: payer.Branch, Account: payer.Account, Agreement: "123456", NextNSA: 1}
	if saved, err := w.journal.BankAccount(ctx, theAccount); err == nil {
		a.NextNSA = saved.NextNSA
	}
	for _, o := range w.bank.Orders() {
		a.NextNSA = max(a.NextNSA, o.NSA+1)
	}
	_, _, err := w.operator.SaveBankAccount(ctx, auth.Admin, theAccount, a)
	rig.Must(w.t, err)
}

func (w *treasury) play() {
	steps := []func(){
		w.exportRun, w.exportRun, w.makeFiles, w.carryFiles, w.sendToBank, w.sendToBank, w.voidFile, w.bankPays, w.uploadRetornos, w.uploadRetornos,
		w.dealWithPayments, w.passDay, w.backUp, w.backUp, w.restore, w.correctRun, w.correctRun, w.approve,
	}
	w.exportRun()
	w.check()
	for range 26 {
		w.now = w.now.Add(10 * time.Minute)
		steps[w.rand.IntN(len(steps))]()
		w.check()
	}
	w.finish()
}

// finish plays whole days at a bank that refuses nothing, until one leaves nothing to do. It may take many, since after
// a restore each version of a line can be decided only once the one before it has been.
func (w *treasury) finish() {
	w.bank.Switch(func(s *bankdouble.Switches) { s.Faulty = nil })
	for day, busy := 0, true; busy; day++ {
		if day == 30 {
			w.t.Fatal("some payment is still open, and nobody can end it")
		}
		busy = false
		for _, step := range []func(){w.dealWithPayments, w.approve, w.sendToBank, w.bankPays, w.uploadRetornos, w.passDay} {
			busy = busy || slices.ContainsFunc(w.seen, func(e *payment.Entry) bool { return e.State.Open() })
			step()
			w.check()
		}
	}
	for payee := 1; payee <= w.payees; payee++ {
		rig.Equal(w.t, fmt.Sprint("payouts to payee ", payee), w.ordersTo(rig.Pix(payee, "").Payee.Name, bankdouble.Paid), 1)
	}
}

func (w *treasury) ordersTo(payee string, states ...bankdouble.State) (count int) {
	for _, o := range w.bank.Orders() {
		if o.Payee == payee && slices.Contains(states, o.State) {
			count++
		}
	}
	return count
}

// hasPaid reports whether the bank has paid a payment's payee its very amount.
func (w *treasury) hasPaid(e *payment.Entry) bool {
	return slices.ContainsFunc(w.bank.Orders(), func(o bankdouble.Order) bool {
		return o.State == bankdouble.Paid && o.Payee == e.PayeeName && o.AmountCents == e.AmountCents
	})
}

func (w *treasury) payments() (all []*payment.Entry) {
	batches, err := w.journal.Everything().Batches(ctx, "", journal.Window{Limit: 1000})
	rig.Must(w.t, err)
	for _, b := range slices.Backward(batches) {
		for e, err := range w.journal.Entries(ctx, &b.BatchHeader, "", 0) {
			rig.Must(w.t, err)
			all = append(all, e)
		}
	}
	return all
}

// check reads the journal again, tells what has changed, and holds it against the bank.
func (w *treasury) check() {
	before := w.seen
	w.seen = w.payments()
	for i, e := range w.seen {
		if i >= len(before) || describe(before[i]) != describe(e) {
			w.story = append(w.story, "        "+describe(e))
		}
	}
	for _, o := range w.bank.Orders() {
		if w.ordersTo(o.Payee, bankdouble.Accepted, bankdouble.Paid) > 1 {
			w.t.Fatalf("the bank has two orders to pay %s", o.Payee)
		}
		if !w.cleared[payout{o.Payee, o.AmountCents}] {
			w.t.Fatalf("the bank has an order to pay %d to %s, and nobody has approved it", o.AmountCents, o.Payee)
		}
	}
	for _, e := range w.seen {
		if e.State == payment.Settled && !w.hasPaid(e) {
			w.t.Fatalf("the payment to %s is settled, and the bank has not paid it", e.PayeeName)
		}
	}
}
