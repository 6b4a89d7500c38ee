package payment_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/story"
)

func threeVersions(t *testing.T) *story.Journal {
	m := story.New(t)
	for _, cents := range []int{100, 110, 120} {
		m.Send(fmt.Sprint("ana ", cents, " 0 ref=1"))
	}
	return m
}

func TestReplace_CancelsWhatItsOriginalRepeatsInTurn(t *testing.T) {
	m := threeVersions(t)
	m.After(m.Entries[2], payment.Replace)
	story.Equal(t, "states", story.Describe(m.Entries...), "cancelled cancelled pending")

	m = threeVersions(t)
	m.After(m.Entries[1], payment.Cancel)
	m.After(m.Entries[2], payment.Replace)
	story.Equal(t, "through one that was cancelled", story.Describe(m.Entries...), "cancelled cancelled pending")

	m = threeVersions(t)
	m.Call(m.Entries[0], payment.Response{})
	story.RefusedWith(t, m.Do(m.Entries[2], payment.Decision{Action: payment.Replace}), "has been sent")
	story.Equal(t, "once the first is sent", story.Describe(m.Entries...), "sent held:repeat held:repeat")
}

func TestReplace_KeepsAPairThatWasAccepted(t *testing.T) {
	m := threeVersions(t)
	m.After(m.Entries[1], payment.Release)
	m.After(m.Entries[2], payment.Replace)
	story.Equal(t, "states", story.Describe(m.Entries...), "pending cancelled held:repeat")
	story.Equal(t, "what it now repeats", m.Entries[2].Original(), 1)
}

func TestRelease_AcceptsOnePairAndSeeksAgain(t *testing.T) {
	m := threeVersions(t)
	third := m.After(m.Entries[2], payment.Release)
	story.Equal(t, "after one release", fmt.Sprint(story.Describe(third), " ", third.Original(), " ", third.Accepted()), "held:repeat 1 [2]")
	m.After(third, payment.Release)
	story.Equal(t, "after two", fmt.Sprint(story.Describe(third), " ", third.Accepted()), "pending [2 1]")
}

func TestRelease_LeavesOtherLinesTheirOwnOriginals(t *testing.T) {
	m := story.New(t)
	m.Send("ana 100 1 ref=1, ana 200 1 ref=1")
	for _, e := range m.Send("ana 110 1 ref=1, ana 210 1 ref=1") {
		m.After(e, payment.Replace)
	}
	story.Equal(t, "states", story.Describe(m.Entries...), "cancelled cancelled scheduled scheduled")
}

func TestRetry_SeeksWhatWasSentSince(t *testing.T) {
	for later, want := range map[string]string{
		"ana 100 9 ref=1":                  "refused:PC",
		"ana 100 9 ref=2 account=567-1":    "held:repeat",
		"ana 110 9 ref=1 account=567-1":    "held:repeat",
		"ana 100 9 ref=9 do=cancel":        "pending",
		"ana 100 60 ref=2":                 "held:repeat",
		"ana 120 60 ref=2":                 "pending",
		"bia 100 9 ref=1":                  "pending",
		"ana 100 18 ref=1 do=cancel":       "pending",
		"ana 100 18 ref=2 account=5 doc=1": "pending",
	} {
		m := story.New(t)
		e := m.AfterResponse(payment.Response{Status: payment.RailRefused, Code: "PC"})
		m.Wait(9)
		m.Send(later, story.AsJSON)
		m.Wait(11)
		_ = m.Do(e, payment.Decision{Action: payment.Retry})
		story.Equal(t, "after "+later, story.Describe(e), want)
	}

	m := story.New(t)
	e := m.AfterResponse(payment.Response{Status: payment.RailRefused, Code: "PC"})
	m.Send("ana 100 0 ref=1 do=cancel")
	story.Equal(t, "after the payer tried to cancel it", story.Describe(m.After(e, payment.Retry)), "held:repeat")
}

func TestUnpaidCopy_KeepsItsDateAndItsHolds(t *testing.T) {
	m := story.New(t)
	first := m.Send("ana 100 3 ref=1, bia 200 3 ref=2, caio 300 3 ref=3")
	plain, blocked := m.Send("ana 100 3 ref=1")[0], m.Send("bia 200 3 ref=2 blocked")[0]
	large := m.Send("caio 300 3 ref=3", story.WithApproval)[0]
	for _, e := range first {
		m.After(e, payment.Cancel)
	}
	for _, e := range []*payment.Entry{plain, blocked, large} {
		story.Equal(t, "before the retry", story.Describe(e), "refused:BB!unpaid-copy")
		m.After(e, payment.Retry)
	}
	story.Equal(t, "states", story.Describe(plain, blocked, large), "scheduled held:blocked held:approval")
	story.Equal(t, "date", plain.Date, "2027-01-08")
}

func TestUnpaidCopy_NeedsNobodyOnceItsOriginalIsRetried(t *testing.T) {
	m := story.New(t)
	first, copied := m.Send("ana 100 0 ref=1")[0], m.Send("ana 100 0 ref=1")[0]
	m.Call(first, payment.Response{Status: payment.RailRefused, Code: "PC"})
	story.Equal(t, "after the refusal", story.Describe(copied), "refused:BB!unpaid-copy")
	m.After(first, payment.Retry)
	story.Equal(t, "after the retry", story.Describe(copied), "refused:BB")
	story.RefusedWith(t, m.Do(copied, payment.Decision{Action: payment.Retry}), "copy of a payment")
}

func TestCopy_StandsForAPaymentThatTheBankCancelled(t *testing.T) {
	m := story.New(t)
	first, copied := m.Send("ana 100 0 ref=1")[0], m.Send("ana 100 0 ref=1")[0]
	_, err := copied.StandForOriginal(m.Load, payment.Cause{At: m.Now})
	story.Must(t, err)
	inRetorno := copied.Occurrence()
	first.State, first.BankOrder.File = payment.Cancelled, "a-file"
	copied.FollowOriginal(first, m.Now)
	story.Equal(t, "what it stands for", copied.StandsFor(), first.Number)
	story.Equal(t, "its own state", story.Describe(copied), "refused:BB")
	story.Equal(t, "in the retorno", copied.Occurrence(), inRetorno)
}

func TestDecision_OnAnEarlierAttemptIsRefused(t *testing.T) {
	m := story.New(t)
	e := m.AfterResponse(payment.Response{Status: payment.RailRefused, Code: "PC"})
	seen := e.ETag()
	m.Call(m.After(e, payment.Retry), payment.Response{})
	m.Wait(1)
	story.RefusedWith(t, m.Do(e, payment.Decision{Action: payment.Resolve, Attempt: 1}), "attempt 2")
	story.Must(t, m.Do(e, payment.Decision{Action: payment.Retry, Attempt: 1}))
	story.Equal(t, "state", fmt.Sprint(story.Describe(e), e.Attempt, e.ETag() == seen), "sent2 false")
}

func TestTieRepeat_SearchesNoReferenceForACopyOrAReplacement(t *testing.T) {
	for second, action := range map[string]payment.Action{"ana 100 1 ref=1": payment.Cancel, "ana 100 2 ref=1": payment.Replace} {
		m := story.New(t)
		original, later := m.Send("ana 100 1 ref=1")[0], m.Send(second)[0]
		if action == payment.Cancel {
			m.After(original, action)
		} else {
			m.After(later, action)
		}
		story.Must(t, later.TieRepeat(original, func() (bool, error) { return false, errors.New("it searched") }, m.Load))
		story.Equal(t, "the successor is sure", original.Successor().IsSure(), true)
	}
}
