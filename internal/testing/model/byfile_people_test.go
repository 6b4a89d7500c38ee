package model

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/journal/bankfiles"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/testing/bankdouble"
	"github.com/remessa/remessa/internal/testing/rig"
)

// allowed reports whether the product did what it was asked. Any error but a refusal ends the history.
func (w *treasury) allowed(err error) bool {
	if !errors.As(err, new(payment.StateError)) {
		rig.Must(w.t, err)
	}
	return err == nil
}

func (w *treasury) exportRun() {
	r := erpRun{firstDate: calendar.DateOf(w.now)}
	kinds := []rig.Kind{rig.Pix, rig.Pix, rig.TED, rig.Boleto}
	for range 1 + w.rand.IntN(3) {
		w.payees++
		r.orders = append(r.orders, kinds[w.rand.IntN(len(kinds))](w.payees, cnab.Date(r.firstDate)))
	}
	w.does("exports payees up to", w.payees)
	w.openRuns = append(w.openRuns, r)
	w.send(w.newExport(r.orders))
}

// correctRun mends a line of a run, wherever its payment is, and exports the run or that line again.
// Later than three days, the mended line would look like another debt.
func (w *treasury) correctRun() {
	today := calendar.DateOf(w.now)
	w.openRuns = slices.DeleteFunc(w.openRuns, func(r erpRun) bool { return calendar.AddDays(r.firstDate, 3) < today })
	if len(w.openRuns) == 0 {
		return
	}
	orders := w.openRuns[w.rand.IntN(len(w.openRuns))].orders
	for i := range orders {
		orders[i].Date = cnab.Date(today)
	}
	i := w.rand.IntN(len(orders))
	raise(&orders[i])
	w.does("mends", orders[i].Payee.Name, orders[i].AmountCents)
	if w.chance(25) {
		// To replace with this batch would drop the other line of a run of two, so its payment is dealt with alone.
		w.does("exports one line")
		w.send(w.newExport(orders[i : i+1]))
		return
	}
	w.send(w.newExport(orders))
	if w.chance(60) {
		w.actOnBatch(auth.Admin, w.exports[len(w.exports)-1], payment.Replace, operator.ActionInput{VoidFile: w.chance(50)})
	}
}

// approve signs each batch in which something waits for that, without a thought for its other versions.
func (w *treasury) approve() {
	for _, export := range w.exports {
		waits := func(e *payment.Entry) bool { return e.Batch.ID == export.batchID && e.Holds&payment.HoldApproval != 0 }
		if slices.ContainsFunc(w.seen, waits) && w.actOnBatch(approvers()[0], export, payment.Release, operator.ActionInput{Hold: "approval"}) {
			w.does("approves")
			w.clear(export)
		}
	}
}

func (w *treasury) clear(e sentFile) {
	for _, o := range e.orders {
		w.cleared[payout{o.Payee.Name, o.AmountCents}] = true
	}
}

func (w *treasury) newExport(orders []cnab.Order) sentFile {
	w.serial++
	return sentFile{orders: slices.Clone(orders), content: rig.Remessa(w.t, w.serial, orders...)}
}

func (w *treasury) send(e sentFile) {
	acceptor, err := w.acceptor.For(ctx, "")
	rig.Must(w.t, err)
	verified, err := acceptor.Verify(bytes.NewReader(e.content))
	rig.Must(w.t, err)
	defer verified.Close()
	batch, _, err := acceptor.Accept(ctx, verified, ingest.Origin{Submitter: "erp"})
	rig.Must(w.t, err)
	e.batchID = batch.ID
	var total int64
	for _, o := range e.orders {
		total += o.AmountCents
	}
	if w.threshold == 0 || total <= w.threshold {
		w.clear(e)
	}
	rig.Must(w.t, w.stager.StageAll(ctx))
	w.exports = append(w.exports, e)
}

func (w *treasury) makeFiles() {
	files, err := w.transmitter.Close(ctx, theAccount, calendar.DateOf(w.now), w.cause())
	if w.allowed(err) && len(files) > 0 {
		w.does("makes a file", files[0].NSA)
	}
}

func (w *treasury) files() []*payment.BankFile {
	files, err := w.journal.BankFiles(ctx, bankfiles.Filter{Limit: 1000})
	rig.Must(w.t, err)
	slices.Reverse(files)
	return files
}

// carryFiles tries to download every file, those that have left too, and uploads whatever it gets.
func (w *treasury) carryFiles() {
	for _, f := range w.files() {
		content, err := w.transmitter.Download(ctx, f, false, w.cause())
		if !w.allowed(err) {
			w.allowed(w.transmitter.Void(ctx, f, w.cause()))
			continue
		}
		remessa, err := io.ReadAll(content)
		rig.Must(w.t, err)
		w.does("uploads a file", f.NSA)
		rig.Must(w.t, w.bank.Upload(remessa))
	}
}

func (w *treasury) sendToBank() {
	w.makeFiles()
	w.carryFiles()
}

func (w *treasury) voidFile() {
	if files := w.files(); len(files) > 0 && w.allowed(w.transmitter.Void(ctx, files[len(files)-1], w.cause())) {
		w.does("voids a file", files[len(files)-1].NSA)
	}
}

func (w *treasury) bankPays() {
	w.does("waits for the bank to pay")
	w.bank.Pay()
}

// uploadRetornos takes the new ones in any order.
func (w *treasury) uploadRetornos() {
	retornos := w.bank.Retornos()
	w.rand.Shuffle(len(retornos), func(i, j int) { retornos[i], retornos[j] = retornos[j], retornos[i] })
	a, err := w.journal.BankAccount(ctx, theAccount)
	rig.Must(w.t, err)
	for _, retorno := range retornos {
		result, err := w.receiver.Take(ctx, a, "ana", "", bytes.NewReader(retorno))
		rig.Must(w.t, err)
		w.does("uploads a retorno", result.Changed)
	}
}

func (w *treasury) passDay() {
	w.now = calendar.TimeOfDay{Hour: 13}.On(calendar.Banking{}.BusinessDayFrom(calendar.AddDays(calendar.DateOf(w.now), 1)))
	rig.Must(w.t, w.receiver.CatchUp(ctx))
}

func (w *treasury) act(e *payment.Entry, action payment.Action, input operator.ActionInput) error {
	input.Reason = "model"
	_, err := w.operator.Act(ctx, auth.Admin, e.ID().String(), action, &input)
	w.story = append(w.story, fmt.Sprint("    ", action, " ", describe(e), ": ", err))
	return err
}

func (w *treasury) actOnBatch(actor auth.Actor, e sentFile, action payment.Action, input operator.ActionInput) bool {
	input.Reason = "model"
	_, err := w.operator.ActOnBatch(ctx, actor, e.batchID, action, &input)
	w.story = append(w.story, fmt.Sprint("    ", action, " batch ", e.batchID, ": ", err))
	return w.allowed(err)
}

func describe(e *payment.Entry) string {
	return fmt.Sprintf("#%d (%d to %s, attempt %d, of #%d) %s %s%v", e.Number, e.AmountCents, e.PayeeName, e.Attempt, e.Original(), e.State, e.Code, e.Holds.Names())
}

// repeatsLivePayment reports whether a payment's page names another, which would be paid as well.
func (w *treasury) repeatsLivePayment(e *payment.Entry) bool {
	if e.Holds&payment.HoldRepeat == 0 || e.Original() == 0 {
		return false
	}
	original, err := w.journal.Entry(ctx, e.Original())
	rig.Must(w.t, err)
	return original.State.Live()
}

// dealWithPayments retries each refusal and releases each hold. A repeat, a silent bank and a warning make the person look first.
func (w *treasury) dealWithPayments() {
	for _, seen := range w.seen {
		e, err := w.journal.Entry(ctx, seen.Number)
		rig.Must(w.t, err)
		switch {
		case e.State == payment.Refused && !e.IsCopy():
			w.does("retries")
			w.allowed(w.act(e, payment.Retry, operator.ActionInput{}))
		case e.State != payment.Held, e.Holds == payment.HoldApproval:
		case e.Holds&(payment.HoldRepeat|payment.HoldUnknown) != 0, e.Sent() && e.Holds&payment.HoldUnverified != 0:
			w.lookAtBank(e)
		default:
			if err := w.act(e, payment.Release, operator.ActionInput{Hold: "all"}); !w.allowed(err) && strings.Contains(err.Error(), "statementChecked") {
				w.lookAtBank(e)
			}
		}
	}
}

func (w *treasury) lookAtBank(e *payment.Entry) {
	w.does("looks at the bank")
	paid, checked := w.ordersTo(e.PayeeName, bankdouble.Paid) > 0, operator.ActionInput{StatementChecked: true}
	switch {
	case w.ordersTo(e.PayeeName, bankdouble.Accepted) > 0:
	case w.standsForPayout(e):
		w.allowed(w.act(e, payment.Resolve, operator.ActionInput{Paid: new(true)}))
	case paid && !e.Sent():
		w.allowed(w.act(e, payment.Cancel, checked))
	case paid, e.Sent() && !e.HasRetryableRefusal():
		w.allowed(w.act(e, payment.Resolve, operator.ActionInput{Paid: new(false)}))
	case w.repeatsLivePayment(e):
		w.keepOneVersion(e)
	default:
		checked.Hold = "all"
		w.allowed(w.act(e, payment.Release, checked))
	}
}

// standsForPayout reports whether the bank has paid what a sent or restored payment orders, and no other payment accounts
// for that. To cancel it would leave the debt looking unpaid, and to record two as paid would be untrue.
func (w *treasury) standsForPayout(e *payment.Entry) bool {
	accounts := func(other *payment.Entry) bool {
		atBank := other.State.Open() && other.Sent() && !other.HasRetryableRefusal()
		return other.Number != e.Number && other.PayeeName == e.PayeeName && (other.State == payment.Settled || atBank && w.hasPaid(other))
	}
	return (e.Sent() || e.Holds&payment.HoldUnverified != 0) && w.hasPaid(e) && !slices.ContainsFunc(w.payments(), accounts)
}

// keepOneVersion replaces the payment that a held one repeats. If that is refused, it gives up the older of the two.
func (w *treasury) keepOneVersion(e *payment.Entry) {
	switch {
	case w.allowed(w.act(e, payment.Replace, operator.ActionInput{VoidFile: w.chance(50)})):
		w.does("replaces")
	case e.Number > e.Original():
	case e.Sent():
		w.allowed(w.act(e, payment.Resolve, operator.ActionInput{Paid: new(false)}))
	default:
		w.allowed(w.act(e, payment.Cancel, operator.ActionInput{StatementChecked: true}))
	}
}

func (w *treasury) backUp() {
	if w.backup == "" {
		w.does("backs up")
		w.serial++
		w.backup, w.exportsInBackup = fmt.Sprint("backup", w.serial), len(w.exports)
		rig.Must(w.t, journal.Backup(ctx, journal.Location{Path: filepath.Join(w.dir, w.current)}, filepath.Join(w.dir, w.backup), w.now))
	}
}

// restore follows the manual. The archive may be read before or after the lost batches are sent again.
func (w *treasury) restore() {
	if w.backup == "" {
		return
	}
	w.does("restores")
	rig.Must(w.t, w.journal.Close())
	if w.chance(30) {
		w.does("loses the archive")
		rig.Must(w.t, os.RemoveAll(filepath.Join(w.dir, "banks", string(theAccount), "archive")))
	}
	w.open(w.backup)
	lost := slices.Clone(w.exports[w.exportsInBackup:])
	w.backup, w.exports = "", w.exports[:w.exportsInBackup]
	if w.chance(50) {
		rig.Must(w.t, w.archives.ReadAll(ctx))
	}
	rig.Must(w.t, w.stager.StageAll(ctx))
	for _, e := range lost {
		if w.chance(30) {
			w.does("exports anew")
			e = w.newExport(e.orders)
		}
		w.send(e)
	}
	rig.Must(w.t, w.operator.SetPaused(ctx, auth.Admin, false, &operator.ActionInput{Reason: "every batch was sent again"}))
	w.sendToBank()
	rig.Must(w.t, w.archives.ReadAll(ctx))
	w.saveAccount()
}
