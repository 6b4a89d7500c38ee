package payment

import (
	"testing"

	"github.com/remessa/remessa/splitter"
)

func TestUpgrade_HoldsWhatNowReadsDifferently(t *testing.T) {
	const stored = "ana 100 1 ref=1 account=567-1 ispb=20260817"
	same := &splitter.Item{Details: detailsOf(stored)}
	mended := &splitter.Item{Details: detailsOf("ana 100 1 ref=1 account=567-1")}
	faulty := &splitter.Item{Details: detailsOf(stored), Envelope: splitter.Envelope{Refusal: &splitter.Refusal{Code: "AN"}}}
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
		m := newMemory(t)
		e := m.send(stored)[0]
		m.send("ana 100 2 ref=1 account=567-1 do=change-date")
		must(t, e.Upgrade(&Format1Row{Reread: c.read}, m.load, now))
		equal(t, c.name, describe(e), c.held)
		m.send("ana 100 3 ref=1 account=567-1 do=change-date")
		_ = m.do(e, Decision{Action: Release})
		details, err := e.Details()
		must(t, err)
		equal(t, c.name+", released", describe(e)+" "+details.Payment.Payee.ISPB+" "+string(details.Payment.Date), c.released+" "+c.ispb+" 2027-01-08")
	}
}

func TestUpgrade_LeavesWhatWasSentAndStopsAFaultyRetry(t *testing.T) {
	faulty := &Format1Row{Reread: &splitter.Item{Envelope: splitter.Envelope{Refusal: &splitter.Refusal{Code: "AN"}}}}
	m := newMemory(t)
	sent := m.afterResponse(Response{})
	must(t, sent.Upgrade(faulty, m.load, now))
	equal(t, "sent", describe(sent), "sent")

	m = newMemory(t)
	refusal := m.afterResponse(Response{Status: RailRefused, Code: "PC"})
	must(t, refusal.Upgrade(faulty, m.load, now))
	refusedWith(t, m.do(refusal, Decision{Action: Retry}), "its own fields")
}

func TestUpgrade_GivesAMisreadPaymentNoFurtherAttempt(t *testing.T) {
	for name, read := range map[string]*splitter.Item{
		"unreadable":          nil,
		"faulty":              {Envelope: splitter.Envelope{Refusal: &splitter.Refusal{Code: "AN"}}},
		"another destination": {Details: detailsOf("ana 100 1 ref=1 account=999-1")},
	} {
		for _, failure := range []Response{{Status: RailRefused, Code: "PC"}, {Status: RailUnfunded}} {
			m := newMemory(t)
			e := m.afterResponse(Response{})
			must(t, e.Upgrade(&Format1Row{Reread: read}, m.load, now))
			e.conclude(&failure, now)
			equal(t, name, e.State, Refused)
			refusedWith(t, m.do(e, Decision{Action: Retry}), "since the upgrade")
		}
	}

	m := newMemory(t)
	e := m.afterResponse(Response{})
	details, err := e.Details()
	must(t, err)
	must(t, e.Upgrade(&Format1Row{Reread: &splitter.Item{Details: details}}, m.load, now))
	equal(t, "read the same", e.Misread, false)
}
