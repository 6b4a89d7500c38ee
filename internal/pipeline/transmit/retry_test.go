package transmit

import (
	"bytes"
	"io"
	"testing"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pipeline/receive"
	"github.com/remessa/remessa/internal/testing/bankdouble"
	"github.com/remessa/remessa/internal/testing/direct"
	"github.com/remessa/remessa/internal/testing/rig"
)

// upload makes a file and takes it to the bank.
func (x *fixture) upload() {
	x.T.Helper()
	file, err := x.tr.Download(x.T.Context(), x.made(), false, x.byAna())
	rig.Must(x.T, err)
	content, err := io.ReadAll(file)
	rig.Must(x.T, err)
	rig.Must(x.T, x.bank.Upload(content))
}

// takeRetornos applies the new retornos of a bank, and returns what the last one did.
func (x *fixture) takeRetornos(bank *bankdouble.Bank) (last *receive.Result) {
	x.T.Helper()
	a, err := x.Journal.BankAccount(x.T.Context(), name)
	rig.Must(x.T, err)
	receiver := &receive.Receiver{Journal: x.Journal, Folders: x.tr.Folders, Now: x.Now, Log: x.tr.Log}
	for _, retorno := range bank.Retornos() {
		last, err = receiver.Take(x.T.Context(), a, "ana", "", bytes.NewReader(retorno))
		rig.Must(x.T, err)
	}
	return last
}

func TestMake_HoldsARetryWhileTheBankHasAnEarlierAttempt(t *testing.T) {
	t.Parallel()
	x := newFixture(t, account.Download)
	x.upload()
	x.takeRetornos(x.bank)
	e := x.Entries(x.batch)[0]
	act := func(action payment.Action, in *operator.ActionInput) {
		_, err := x.Act(t.Context(), auth.Admin, e.ID().String(), action, in)
		rig.Must(t, err)
	}
	act(payment.Resolve, &operator.ActionInput{Reason: "not on the statement", Paid: new(false)})
	act(payment.Retry, &operator.ActionInput{Reason: "a test"})
	x.Send("pending=1", rig.TED(3, direct.Today))

	f := x.made()
	rig.Equal(t, "payments in the next file", f.Total, 1)
	rig.Equal(t, "its NSA", f.NSA, 12)
	x.Require(x.batch, "pending=1 held=1")

	x.bank.Cancel(func(o bankdouble.Order) bool { return o.SeuNumero == e.SeuNumero(false) })
	x.takeRetornos(x.bank)
	act(payment.Release, &operator.ActionInput{Reason: "cancelled at the bank"})
	rig.Equal(t, "payments once the bank has cancelled it", x.made().Total, 1)
}

func TestRetorno_OfARefusedFilePausesThoughNothingMatches(t *testing.T) {
	t.Parallel()
	elsewhere, x := newFixture(t, account.Download), newFixture(t, account.Download)
	elsewhere.bank.Switch(func(s *bankdouble.Switches) { s.RefuseFile = func(int) bool { return true } })
	elsewhere.upload()

	result := x.takeRetornos(elsewhere.bank)
	rig.Equal(t, "matched", result.Matched, 0)
	rig.Equal(t, "unmatched", result.Unmatched, 2)
	_, err := x.tr.Close(t.Context(), name, "2027-01-06", x.byAna())
	requireIs(t, err, payment.ErrFilesPaused)
}
