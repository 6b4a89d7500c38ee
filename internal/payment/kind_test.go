package payment_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/internal/testing/story"
	"github.com/remessa/remessa/internal/testing/translated"
)

func howCounted(e *payment.Entry) string {
	return fmt.Sprint(e.Kind(), " unpaid=", e.Unpaid(), " unseen=", e.Group().Unseen)
}

func TestKind_ACopyIsUnpaidOnlyWhileItsOriginalIs(t *testing.T) {
	m := story.New(t)
	first, copied := m.Send("ana 100 0 ref=1")[0], m.Send("ana 100 0 ref=1")[0]
	story.Equal(t, "while the original waits", howCounted(copied), "copy unpaid=false unseen=false")
	m.Call(first, payment.Response{Status: payment.RailRefused, Code: "PC"})
	story.Equal(t, "the refused original", howCounted(first), "payment unpaid=true unseen=true")
	story.Equal(t, "its copy", howCounted(copied), "payment unpaid=true unseen=false")
	story.Equal(t, "its copy, acknowledged", howCounted(m.After(copied, payment.Acknowledge)), "payment unpaid=true unseen=false")
	story.Equal(t, "the original, retried", howCounted(m.After(first, payment.Retry)), "payment unpaid=false unseen=false")
	story.Equal(t, "its copy", howCounted(copied), "copy unpaid=false unseen=false")
}

func TestKind_RepeatsReplacedPaymentsAndInstructionsAreNotUnpaid(t *testing.T) {
	m := story.New(t)
	first := m.Send("ana 100 3 ref=1, bia 200 3 ref=2")
	m.After(m.Send("ana 110 3 ref=1")[0], payment.Replace)
	story.Equal(t, "replaced", howCounted(first[0]), "replaced unpaid=false unseen=false")
	story.Equal(t, "a repeat, cancelled", howCounted(m.After(m.Send("bia 200 3 ref=9")[0], payment.Cancel)), "repeat unpaid=false unseen=false")
	story.Equal(t, "cancelled by a person", howCounted(m.After(first[1], payment.Cancel)), "payment unpaid=true unseen=false")
	story.Equal(t, "a cancellation that failed", howCounted(m.Send("caio 300 3 ref=3 do=cancel")[0]), "instruction unpaid=false unseen=true")
}

func TestMarkSeen_LastsUntilTheNextRefusal(t *testing.T) {
	m := story.New(t)
	e := m.AfterResponse(payment.Response{Status: payment.RailRefused, Code: "PC"})
	story.Equal(t, "seen", howCounted(m.After(e, payment.MarkSeen)), "payment unpaid=true unseen=false")
	m.Call(m.After(e, payment.Retry), payment.Response{Status: payment.RailRefused, Code: "PC"})
	story.Equal(t, "refused again", howCounted(e), "payment unpaid=true unseen=true")
}

func TestWhatAPersonTypedIsNotTranslatedWhenAMoveAddsToIt(t *testing.T) {
	const typed = "the customer asked and the bank is closed"
	cause := payment.Cause{Actor: "ana", Reason: reason.Words(typed)}
	m := story.New(t)
	first := m.Send("ana 100 3 ref=1, bia 200 3 ref=2, caio 300 3 ref=3")
	mended := m.Send("ana 110 3 ref=1, bia 210 3 ref=2")
	cause.At = m.Now
	others := payment.Others{Load: m.Load}
	story.Must(t, m.Rules.Do(mended[0], &payment.Decision{Action: payment.Replace, Cause: cause}, others))
	story.Must(t, m.Rules.Do(mended[1], &payment.Decision{Action: payment.Release, Lift: payment.Releasable, Cause: cause}, others))
	story.Must(t, first[2].Drop(mended[0].Batch, cause))
	for _, e := range []*payment.Entry{first[0], mended[1], first[2]} {
		event := e.Events[len(e.Events)-1]
		portuguese := locale.Portuguese.Say(event.Reason)
		story.Equal(t, portuguese, strings.HasPrefix(portuguese, typed+"; ") && event.Reason.Code.StartsWithWords(), true)
		translated.RequireMessage(t, event.Reason, typed)
	}
}

func TestWait(t *testing.T) {
	now := time.Date(2027, 1, 5, 13, 0, 0, 0, time.UTC)
	later, fault := now.Add(time.Hour), account.Breaker{Fault: reason.CallFailed.With("down")}
	for _, c := range []struct {
		status   payment.Status
		controls account.Controls
		want     payment.Wait
	}{
		{payment.Status{State: payment.Held}, account.Controls{Paused: true}, ""},
		{payment.Status{State: payment.Scheduled, DueAt: later}, account.Controls{Paused: true}, payment.WaitDate},
		{payment.Status{State: payment.Scheduled, DueAt: later, Reason: reason.BankClosed.With("06:30")}, account.Controls{}, payment.WaitBankClosed},
		{payment.Status{State: payment.Scheduled, DueAt: now}, account.Controls{Paused: true}, payment.WaitSendingPaused},
		{payment.Status{State: payment.Pending}, account.Controls{}, payment.WaitQueue},
		{payment.Status{State: payment.Pending, InDoubt: true}, account.Controls{Paused: true}, payment.WaitRestore},
		{payment.Status{State: payment.Pending}, account.Controls{Payer: account.PayerControls{Stopped: true}}, payment.WaitCustomerPaused},
		{payment.Status{State: payment.Pending, Failing: true}, account.Controls{Breaker: fault}, payment.WaitRailPaused},
		{payment.Status{State: payment.Pending}, account.Controls{Payer: account.PayerControls{Breaker: fault}}, payment.WaitPayerPaused},
		{payment.Status{State: payment.Pending, SentAt: now, Failing: true, DueAt: later}, account.Controls{}, payment.WaitRailError},
		{payment.Status{State: payment.Pending, DueAt: later}, account.Controls{}, payment.WaitRailBusy},
		{payment.Status{State: payment.Pending, SentAt: now, DueAt: later}, account.Controls{}, payment.WaitOutcome},
		{payment.Status{State: payment.Pending, SentAt: now, Calling: true, Deadline: later}, account.Controls{Paused: true}, payment.WaitOutcome},
	} {
		story.Equal(t, fmt.Sprintf("%+v under %+v", c.status, c.controls), (&payment.Entry{Batch: &payment.BatchHeader{}, Status: c.status}).Wait(&c.controls, payment.Rail{}, now), c.want)
	}
}
