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
	"github.com/remessa/remessa/internal/testing/rig"
)

const theAccount account.Name = "main"

// A treasury is one history of a company that pays by file. Each payee is owed once, and has a PIX key of their own.
// Its people click whatever the product lets them, and look at the bank only when it tells them to.
type treasury struct {
	t     *testing.T
	rand  *rand.Rand
	now   time.Time
	dir   string
	story []string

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
	// current is the journal's file. backup is empty if there is none, and has the first exportsInBackup exports.
	current, backup string
	exportsInBackup int
	reached         map[string]int
}

type sentFile struct {
	orders  []cnab.Order
	content []byte
}

func TestHistoriesOnABankAccount(t *testing.T) {
	reached := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+uint64(*histories); seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { newTreasury(t, seed, reached).play() })
	}
	t.Log(reached)
	if *histories >= 30 {
		for _, what := range []string{"restores", "loses the archive", "exports anew", "looks at the bank", "retries"} {
			rig.Equal(t, "some history "+what, reached[what] > 0, true)
		}
	}
}

func newTreasury(t *testing.T, seed uint64, reached map[string]int) *treasury {
	t.Helper()
	dir, err := scratchDir()
	rig.Must(t, err)
	w := &treasury{t: t, rand: rand.New(rand.NewPCG(seed, 1)), dir: dir, reached: reached, now: time.Date(2027, time.March, 1, 9, 0, 0, 0, calendar.SaoPaulo)}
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
	w.operator = operator.New(j, operator.Config{Rules: rules, HostActors: approvers, Inquirer: inquirer, Now: w.clock, Log: quiet})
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
		w.exportRun, w.exportRun, w.makeFiles, w.makeFiles, w.carryFiles, w.carryFiles, w.voidFile, w.bankPays, w.uploadRetornos, w.uploadRetornos,
		w.dealWithPayments, w.passDay, w.backUp, w.backUp, w.restore,
	}
	for range 40 {
		w.now = w.now.Add(10 * time.Minute)
		steps[w.rand.IntN(len(steps))]()
		w.check()
	}
	w.bank.Switch(func(s *bankdouble.Switches) { s.Faulty = nil })
	for range 4 {
		for _, step := range []func(){w.dealWithPayments, w.makeFiles, w.carryFiles, w.bankPays, w.uploadRetornos, w.passDay} {
			step()
			w.check()
		}
	}
	for payee := 1; payee <= w.payees; payee++ {
		rig.Equal(w.t, fmt.Sprint("payouts to payee ", payee), w.ordersTo(rig.Pix(payee, "").Payee.PixKey, bankdouble.Paid), 1)
	}
}

func (w *treasury) ordersTo(key string, states ...bankdouble.State) (count int) {
	for _, o := range w.bank.Orders() {
		if o.Destination == key && slices.Contains(states, o.State) {
			count++
		}
	}
	return count
}

func (w *treasury) keyOf(e *payment.Entry) string {
	details, err := e.Details()
	rig.Must(w.t, err)
	return details.Payment.Payee.PixKey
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

func (w *treasury) check() {
	for _, o := range w.bank.Orders() {
		if w.ordersTo(o.Destination, bankdouble.Accepted, bankdouble.Paid) > 1 {
			w.t.Fatalf("the bank has two orders to pay %s", o.Destination)
		}
	}
	for _, e := range w.payments() {
		if key := w.keyOf(e); e.State == payment.Settled && w.ordersTo(key, bankdouble.Paid) == 0 {
			w.t.Fatalf("the payment to %s is settled, and the bank has not paid it", key)
		}
	}
}
