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
	var orders []cnab.Order
	for range 1 + w.rand.IntN(3) {
		w.payees++
		orders = append(orders, rig.Pix(w.payees, cnab.Date(calendar.DateOf(w.now))))
	}
	w.does("exports payees up to", w.payees)
	w.send(w.newExport(orders))
}

func (w *treasury) newExport(orders []cnab.Order) sentFile {
	w.serial++
	return sentFile{orders, rig.Remessa(w.t, w.serial, orders...)}
}

func (w *treasury) send(e sentFile) {
	acceptor, err := w.acceptor.For(ctx, "")
	rig.Must(w.t, err)
	verified, err := acceptor.Verify(bytes.NewReader(e.content))
	rig.Must(w.t, err)
	defer verified.Close()
	_, _, err = acceptor.Accept(ctx, verified, ingest.Origin{Submitter: "erp"})
	rig.Must(w.t, err)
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
	w.story = append(w.story, fmt.Sprint("    ", action, " ", w.keyOf(e), " ", e.State, e.Holds.Names(), " attempt ", e.Attempt, ": ", err))
	return err
}

// dealWithPayments retries each refusal and releases each hold. A repeat, a silent bank and a warning make the person look first.
func (w *treasury) dealWithPayments() {
	for _, seen := range w.payments() {
		e, err := w.journal.Entry(ctx, seen.Number)
		rig.Must(w.t, err)
		switch {
		case e.State == payment.Refused && !e.IsCopy():
			w.does("retries")
			w.allowed(w.act(e, payment.Retry, operator.ActionInput{}))
		case e.State != payment.Held:
		case e.Holds&(payment.HoldRepeat|payment.HoldUnknown) != 0, e.Sent() && e.Holds&payment.HoldUnverified != 0:
			w.lookAtBank(e)
		default:
			if err := w.act(e, payment.Release, operator.ActionInput{}); !w.allowed(err) && strings.Contains(err.Error(), "statementChecked") {
				w.lookAtBank(e)
			}
		}
	}
}

func (w *treasury) lookAtBank(e *payment.Entry) {
	w.does("looks at the bank")
	key, checked := w.keyOf(e), operator.ActionInput{StatementChecked: true}
	switch {
	case w.ordersTo(key, bankdouble.Accepted) > 0:
	case w.ordersTo(key, bankdouble.Paid) > 0 && !e.Sent():
		w.allowed(w.act(e, payment.Cancel, checked))
	case w.ordersTo(key, bankdouble.Paid) > 0:
		w.allowed(w.act(e, payment.Resolve, operator.ActionInput{Paid: new(true)}))
	case e.Sent() && !e.HasRetryableRefusal():
		w.allowed(w.act(e, payment.Resolve, operator.ActionInput{Paid: new(false)}))
	default:
		w.allowed(w.act(e, payment.Release, checked))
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
	w.makeFiles()
	w.carryFiles()
	rig.Must(w.t, w.archives.ReadAll(ctx))
	w.saveAccount()
}
