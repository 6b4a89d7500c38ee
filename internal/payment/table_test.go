package payment_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/story"
)

// states makes a payment in each state that the rules tell apart, by the way that it really gets there.
var states = []struct {
	name string
	make func(m *story.Journal) *payment.Entry
}{
	{"pending", func(m *story.Journal) *payment.Entry { return m.Send("ana 100 0 ref=1")[0] }},
	{"scheduled", func(m *story.Journal) *payment.Entry { return m.Send("ana 100 1 ref=1")[0] }},
	{"blocked", func(m *story.Journal) *payment.Entry { return m.Send("ana 100 0 ref=1 blocked")[0] }},
	{"approval", func(m *story.Journal) *payment.Entry { return m.Send("ana 100 0 ref=1", story.WithApproval)[0] }},
	{"paused", func(m *story.Journal) *payment.Entry { return m.After(m.Send("ana 100 0 ref=1")[0], payment.Pause) }},
	{"repeat", func(m *story.Journal) *payment.Entry { m.Send("ana 90 1 ref=1"); return m.Send("ana 100 0 ref=1")[0] }},
	{"repeat-of-paid", func(m *story.Journal) *payment.Entry {
		m.Pay(m.Send("ana 90 0 ref=1")...)
		return m.Send("ana 100 0 ref=1")[0]
	}},
	{"in-call", func(m *story.Journal) *payment.Entry {
		e := m.Send("ana 100 0 ref=1")[0]
		m.Rules.Claim(e, &account.Controls{}, false, m.Now)
		return e
	}},
	{"sent", func(m *story.Journal) *payment.Entry {
		return m.AfterResponse(payment.Response{Status: payment.RailAccepted, RailID: "E1"})
	}},
	{"unknown", func(m *story.Journal) *payment.Entry {
		return m.AfterResponse(payment.Response{Status: payment.RailHeld})
	}},
	{"settled", func(m *story.Journal) *payment.Entry {
		return m.AfterResponse(payment.Response{Status: payment.RailSettled, RailID: "E1"})
	}},
	{"refused-by-rail", func(m *story.Journal) *payment.Entry {
		return m.AfterResponse(payment.Response{Status: payment.RailRefused, RailID: "E1", Code: "PC"})
	}},
	{"refused-for-date", func(m *story.Journal) *payment.Entry { return m.Send("ana 100 -1 ref=1")[0] }},
	{"copy", func(m *story.Journal) *payment.Entry {
		m.Pay(m.Send("ana 100 0 ref=1")...)
		return m.Send("ana 100 0 ref=1")[0]
	}},
	{"unpaid-copy", func(m *story.Journal) *payment.Entry {
		first, copied := m.Send("ana 100 0 ref=1")[0], m.Send("ana 100 0 ref=1")[0]
		m.After(first, payment.Cancel)
		return copied
	}},
	{"cancelled", func(m *story.Journal) *payment.Entry { return m.After(m.Send("ana 100 0 ref=1")[0], payment.Cancel) }},
	{"returned", func(m *story.Journal) *payment.Entry {
		return m.AfterResponse(payment.Response{Status: payment.RailReturned, RailID: "E1"})
	}},
	{"in-doubt", func(m *story.Journal) *payment.Entry {
		e := m.Send("ana 100 0 ref=1")[0]
		story.Must(m.T, e.MarkInDoubt(m.Load, m.Now))
		return e
	}},
	{"restored", func(m *story.Journal) *payment.Entry {
		return m.Restored(m.Send("ana 100 0 ref=1")[0], payment.RailAbsent)
	}},
	{"unverified", func(m *story.Journal) *payment.Entry { return m.Restored(m.Send("ana 100 0 ref=1")[0]) }},
	{"applied", func(m *story.Journal) *payment.Entry {
		m.Send("ana 100 1 ref=1")
		return m.Send("ana 100 1 ref=1 do=cancel")[0]
	}},
}

type event func(m *story.Journal, e *payment.Entry) error

func decision(d payment.Decision) event {
	return func(m *story.Journal, e *payment.Entry) error { return m.Do(e, d) }
}

func update(r payment.Response) event {
	return func(m *story.Journal, e *payment.Entry) error {
		r.Attempt, r.At = 1, m.Now
		e.ApplyUpdate(&r, &account.Controls{}, m.Now)
		return nil
	}
}

func delivery(controls account.Controls) event {
	return func(m *story.Journal, e *payment.Entry) error {
		m.Rules.Claim(e, &controls, false, m.Now)
		return nil
	}
}

func instruction(action string, days int) event {
	return func(m *story.Journal, e *payment.Entry) error {
		if own := m.Send(fmt.Sprintf("ana 100 %d ref=1 do=%s number=%d", days, action, e.Number))[0]; own.State == payment.Refused {
			return payment.StateError(own.Reason.String())
		}
		return nil
	}
}

var events = map[string]event{
	"cancel":      decision(payment.Decision{Action: payment.Cancel}),
	"release":     decision(payment.Decision{Action: payment.Release}),
	"approve":     decision(payment.Decision{Action: payment.Release, Lift: payment.HoldApproval}),
	"replace":     decision(payment.Decision{Action: payment.Replace}),
	"retry":       decision(payment.Decision{Action: payment.Retry}),
	"recheck":     decision(payment.Decision{Action: payment.Recheck}),
	"acknowledge": decision(payment.Decision{Action: payment.Acknowledge}),
	"find-paid":   decision(payment.Decision{Action: payment.Resolve, Finding: payment.Finding{Paid: true}}),
	"find-unpaid": decision(payment.Decision{Action: payment.Resolve, SendingPaused: true}),
	"pause":       decision(payment.Decision{Action: payment.Pause}),
	"resume":      decision(payment.Decision{Action: payment.Resume}),

	"file-cancel":  instruction("cancel", 0),
	"file-date":    instruction("change-date", 5),
	"file-block":   instruction("block", 0),
	"file-release": instruction("release", 0),

	"delivery":        delivery(account.Controls{}),
	"paused-delivery": delivery(account.Controls{Paused: true}),
	"paid":            update(payment.Response{Status: payment.RailSettled, RailID: "E1"}),
	"paid-another":    update(payment.Response{Status: payment.RailSettled, RailID: "E2"}),
	"failed":          update(payment.Response{Status: payment.RailRefused, RailID: "E1", Code: "PC"}),
	"came-back":       update(payment.Response{Status: payment.RailReturned, RailID: "E1"}),
	"restore":         func(m *story.Journal, e *payment.Entry) error { m.Restored(e, payment.RailAbsent); return nil },
	"blind-restore":   func(m *story.Journal, e *payment.Entry) error { m.Restored(e); return nil },
}

// In these tables "no" is refused with nothing changed, "no+held" is refused and adds the
// hold "instruction", and "." is taken with the state left as it was.
const whatPeopleDo = `
state             cancel     release      approve  replace  retry    recheck  acknowledge  find-paid  find-unpaid  pause                 resume
pending           cancelled  no           no       no       no       no       .            no         no           held:paused           no
scheduled         cancelled  no           no       no       no       no       .            no         no           held:paused           no
blocked           cancelled  pending      no       no       no       no       .            no         no           held:paused+blocked   no
approval          cancelled  no           pending  no       no       no       .            no         no           held:approval+paused  no
paused            cancelled  pending      no       no       no       no       .            no         no           .                     pending
repeat            cancelled  pending      no       pending  no       no       .            no         no           held:paused+repeat    no
repeat-of-paid    cancelled  pending      no       no       no       no       .            no         no           held:paused+repeat    no
in-call           no         no           no       no       no       .        .            no         no           no                    no
sent              no         no           no       no       no       .        .            settled    refused:PA   no                    no
unknown           no         no           no       no       no       no       .            settled    refused:PA   no                    no
settled           no         no           no       no       no       no       .            .          no           no                    no
refused-by-rail   no         no           no       no       pending  no       .            no         .            no                    no
refused-for-date  no         no           no       no       no       no       .            no         no           no                    no
copy              no         no           no       no       no       no       .            no         no           no                    no
unpaid-copy       cancelled  no           no       no       pending  no       refused:BB   no         no           no                    no
cancelled         .          no           no       no       no       no       .            no         no           no                    no
returned          no         no           no       no       no       no       .            no         no           no                    no
in-doubt          no         no           no       no       no       no       no           no         no           no                    no
restored          cancelled  pending      no       no       no       no       .            settled    no           held:paused+restore   no
unverified        no         pending      no       no       no       no       .            settled    no           held:paused+restore+unverified  no
applied           no         no           no       no       no       no       .            no         no           no                    no
`

const whatFilesDo = `
state             file-cancel  file-date  file-block              file-release
pending           cancelled    scheduled  held:blocked            no
scheduled         cancelled    .          held:blocked            no
blocked           cancelled    .          .                       pending
approval          cancelled    .          held:approval+blocked   no
paused            cancelled    .          held:paused+blocked     no
repeat            cancelled    .          held:blocked+repeat     no
repeat-of-paid    cancelled    .          held:blocked+repeat     no
in-call           no           no         no                      no
sent              no           no         no                      no
unknown           no           no         no                      no
settled           no           no         no                      no
refused-by-rail   no           no         no                      no
refused-for-date  no           no         no                      no
copy              no           no         no                      no
unpaid-copy       cancelled    no         no                      no
cancelled         .            no         no                      no
returned          no           no         no                      no
in-doubt          no+held      held:restore+instruction  held:blocked+restore+instruction  no+held
restored          no+held      held:restore+instruction  held:blocked+restore+instruction  no+held
unverified        no+held      no+held    no+held                 no+held
applied           .            no         no                      no
`

const whatTheRailDoes = `
state             delivery  paused-delivery  paid                    paid-another            failed      came-back
pending           sent      .                settled                 settled                 .           returned
scheduled         .         .                settled                 settled                 .           returned
blocked           .         .                settled                 settled                 .           returned
approval          .         .                settled                 settled                 .           returned
paused            .         .                settled                 settled                 .           returned
repeat            .         .                settled!paid-after-all  settled!paid-after-all                 .           returned
repeat-of-paid    .         .                settled!paid-after-all  settled!paid-after-all                 .           returned
in-call           .         .                settled                 settled                 .           returned
sent              .         .                settled                 settled                 refused:PC  returned
unknown           .         .                settled                 settled                 refused:PC  returned
settled           .         .                .                       settled!paid-twice      returned    returned
refused-by-rail   .         .                settled!paid-after-all  settled!paid-after-all  .           returned
refused-for-date  .         .                settled!paid-after-all  settled!paid-after-all  .           returned
copy              .         .                settled!paid-after-all  settled!paid-after-all  .           returned
unpaid-copy       .         .                settled!paid-after-all  settled!paid-after-all  .           returned
cancelled         .         .                settled!paid-after-all  settled!paid-after-all  .           returned
returned          .         .                .                       settled!paid-after-all  .           .
in-doubt          .         .                settled                 settled                 .           returned
restored          .         .                settled                 settled                 .           returned
unverified        .         .                settled                 settled                 .           returned
applied           .         .                .                       .                       .           .
`

const whatARestoreDoes = `
state             restore                     blind-restore
pending           held:restore                held:restore+unverified
scheduled         held:restore                held:restore+unverified
blocked           held:blocked+restore        held:blocked+restore+unverified
approval          held:approval+restore       held:approval+restore+unverified
paused            held:paused+restore         held:paused+restore+unverified
repeat            held:repeat+restore         held:repeat+restore+unverified
repeat-of-paid    held:repeat+restore         held:repeat+restore+unverified
in-call           held:restore                held:restore+unverified
sent              held:restore                held:restore+unverified
unknown           held:restore                held:unknown+restore+unverified
settled           .                           .
refused-by-rail   .                           held:restore+unverified
refused-for-date  .                           .
copy              .                           .
unpaid-copy       .                           held:restore+unverified
cancelled         .                           .
returned          .                           .
in-doubt          .                           held:restore+unverified
restored          .                           held:restore+unverified
unverified        held:restore                .
applied           .                           .
`

func TestEveryStateAgainstEveryEvent(t *testing.T) {
	var tried []string
	for _, table := range []string{whatPeopleDo, whatFilesDo, whatTheRailDoes, whatARestoreDoes} {
		rows := strings.Split(strings.TrimSpace(table), "\n")
		header := strings.Fields(rows[0])
		tried = append(tried, header[1:]...)
		story.Equal(t, "rows", len(rows)-1, len(states))
		for i, state := range states {
			cells := strings.Fields(rows[i+1])
			story.Equal(t, "a row", fmt.Sprint(cells[0], len(cells)), fmt.Sprint(state.name, len(header)))
			for j, name := range header[1:] {
				m := story.New(t)
				story.Equal(t, name+" when "+state.name, outcomeOf(m, state.make(m), events[name]), cells[j+1])
			}
		}
	}
	story.Equal(t, "events in the tables", len(tried), len(events))
}

func outcomeOf(m *story.Journal, e *payment.Entry, happen event) string {
	before, was := story.Describe(e), e.Status
	err := happen(m, e)
	was.NoCallsUntil = e.NoCallsUntil // A finding stops the calls even if it is refused.
	switch {
	case errors.As(err, new(payment.StateError)) && e.Equal(&was):
		return "no"
	case errors.As(err, new(payment.StateError)) && e.Holds == was.Holds|payment.HoldInstruction:
		return "no+held"
	case err != nil:
		return fmt.Sprintf("%s, and yet: %v", story.Describe(e), err)
	case story.Describe(e) == before:
		return "."
	}
	return story.Describe(e)
}

func TestAllowed_OffersWhatChangesSomething(t *testing.T) {
	for _, state := range states {
		for _, action := range payment.PaymentActions {
			m := story.New(t)
			e := state.make(m)
			offered, was := slices.Contains(e.Allowed(false), action), e.Status
			err := m.Do(e, payment.Decision{Action: action, Finding: payment.Finding{Paid: true}, StatementChecked: true})
			if err == nil && !e.Equal(&was) && !offered {
				t.Errorf("%s when %s works, and is not offered", action, state.name)
			}
			// Those two wait for a call to end, or depend on another payment.
			if err != nil && offered && state.name != "in-call" && state.name != "repeat-of-paid" {
				t.Errorf("%s when %s is offered, and fails: %v", action, state.name, err)
			}
		}
	}
}
