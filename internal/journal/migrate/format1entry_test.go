package migrate_test

import (
	"testing"

	"github.com/remessa/remessa/internal/journal/migrate"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/story"
	"github.com/remessa/remessa/splitter"
)

func TestUpgrade_HoldsWhatNowReadsDifferently(t *testing.T) {
	const stored = "ana 100 1 ref=1 account=567-1 ispb=20260817"
	same := &splitter.Item{Details: story.Details(stored)}
	mended := &splitter.Item{Details: story.Details("ana 100 1 ref=1 account=567-1")}
	faulty := &splitter.Item{Details: story.Details(stored), Envelope: splitter.Envelope{Refusal: &splitter.Refusal{Code: "AN"}}}
	for _, c := range []struct {
		name                 string
		read                 *splitter.Item
		held, released, ispb string
	}{
		{"the same", same, "scheduled", "scheduled", "20260817"},
		{"another destination", mended, "held:reread", "scheduled", ""},
		{"faulty", faulty, "held:reread", "refused:AN", "20260817"},
		{"unreadable", nil, "held:reread", "scheduled", "20260817"},
	} {
		m := story.New(t)
		e := m.Send(stored)[0]
		m.Send("ana 100 2 ref=1 account=567-1 do=change-date")
		story.Must(t, (&migrate.Format1Row{Reread: c.read}).Upgrade(e, m.Load, story.Now))
		story.Equal(t, c.name, story.Describe(e), c.held)
		m.Send("ana 100 3 ref=1 account=567-1 do=change-date")
		_ = m.Do(e, payment.Decision{Action: payment.Release})
		details, err := e.Details()
		story.Must(t, err)
		story.Equal(t, c.name+", released", story.Describe(e)+" "+details.Payment.Payee.ISPB+" "+string(details.Payment.Date), c.released+" "+c.ispb+" 2027-01-08")
	}
}

func TestUpgrade_LeavesWhatWasSentAndStopsAFaultyRetry(t *testing.T) {
	faulty := &migrate.Format1Row{Reread: &splitter.Item{Envelope: splitter.Envelope{Refusal: &splitter.Refusal{Code: "AN"}}}}
	m := story.New(t)
	sent := m.AfterResponse(payment.Response{})
	story.Must(t, faulty.Upgrade(sent, m.Load, story.Now))
	story.Equal(t, "sent", story.Describe(sent), "sent")

	m = story.New(t)
	refusal := m.AfterResponse(payment.Response{Status: payment.RailRefused, Code: "PC"})
	story.Must(t, faulty.Upgrade(refusal, m.Load, story.Now))
	story.RefusedWith(t, m.Do(refusal, payment.Decision{Action: payment.Retry}), "its own fields")
}

func TestUpgrade_GivesAMisreadPaymentNoFurtherAttempt(t *testing.T) {
	for name, read := range map[string]*splitter.Item{
		"unreadable":          nil,
		"faulty":              {Envelope: splitter.Envelope{Refusal: &splitter.Refusal{Code: "AN"}}},
		"another destination": {Details: story.Details("ana 100 1 ref=1 account=999-1")},
	} {
		for _, failure := range []payment.Response{{Status: payment.RailRefused, Code: "PC"}, {Status: payment.RailUnfunded}} {
			m := story.New(t)
			e := m.AfterResponse(payment.Response{})
			story.Must(t, (&migrate.Format1Row{Reread: read}).Upgrade(e, m.Load, story.Now))
			m.Call(e, failure)
			story.Equal(t, name, e.State, payment.Refused)
			story.RefusedWith(t, m.Do(e, payment.Decision{Action: payment.Retry}), "since the upgrade")
		}
	}

	m := story.New(t)
	e := m.AfterResponse(payment.Response{})
	details, err := e.Details()
	story.Must(t, err)
	story.Must(t, (&migrate.Format1Row{Reread: &splitter.Item{Details: details}}).Upgrade(e, m.Load, story.Now))
	story.Equal(t, "read the same", e.Misread, false)
}
