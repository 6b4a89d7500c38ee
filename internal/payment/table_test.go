package payment

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// states makes a payment in each state that the rules tell apart, by the way that it really gets there.
var states = []struct {
	name string
	make func(m *memory) *Entry
}{
	{"pending", func(m *memory) *Entry { return m.send("ana 100 0 ref=1")[0] }},
	{"scheduled", func(m *memory) *Entry { return m.send("ana 100 1 ref=1")[0] }},
	{"blocked", func(m *memory) *Entry { return m.send("ana 100 0 ref=1 blocked")[0] }},
	{"approval", func(m *memory) *Entry { return m.send("ana 100 0 ref=1", withApproval)[0] }},
	{"paused", func(m *memory) *Entry { return m.after(m.send("ana 100 0 ref=1")[0], Pause) }},
	{"repeat", func(m *memory) *Entry { m.send("ana 90 1 ref=1"); return m.send("ana 100 0 ref=1")[0] }},
	{"repeat-of-paid", func(m *memory) *Entry { m.pay(m.send("ana 90 0 ref=1")...); return m.send("ana 100 0 ref=1")[0] }},
	{"in-call", func(m *memory) *Entry {
		e := m.send("ana 100 0 ref=1")[0]
		m.rules.Claim(e, &Controls{}, false, m.now)
		return e
	}},
	{"sent", func(m *memory) *Entry { return m.afterResponse(Response{Status: RailAccepted, RailID: "E1"}) }},
	{"unknown", func(m *memory) *Entry { return m.afterResponse(Response{Status: RailHeld}) }},
	{"settled", func(m *memory) *Entry { return m.afterResponse(Response{Status: RailSettled, RailID: "E1"}) }},
	{"refused-by-rail", func(m *memory) *Entry {
		return m.afterResponse(Response{Status: RailRefused, RailID: "E1", Code: "PC"})
	}},
	{"refused-for-date", func(m *memory) *Entry { return m.send("ana 100 -1 ref=1")[0] }},
	{"copy", func(m *memory) *Entry { m.pay(m.send("ana 100 0 ref=1")...); return m.send("ana 100 0 ref=1")[0] }},
	{"unpaid-copy", func(m *memory) *Entry {
		first, copied := m.send("ana 100 0 ref=1")[0], m.send("ana 100 0 ref=1")[0]
		m.after(first, Cancel)
		return copied
	}},
	{"cancelled", func(m *memory) *Entry { return m.after(m.send("ana 100 0 ref=1")[0], Cancel) }},
	{"returned", func(m *memory) *Entry { return m.afterResponse(Response{Status: RailReturned, RailID: "E1"}) }},
	{"in-doubt", func(m *memory) *Entry {
		e := m.send("ana 100 0 ref=1")[0]
		must(m.t, e.MarkInDoubt(m.load, m.now))
		return e
	}},
	{"restored", func(m *memory) *Entry { return m.restored(m.send("ana 100 0 ref=1")[0], RailAbsent) }},
	{"unverified", func(m *memory) *Entry { return m.restored(m.send("ana 100 0 ref=1")[0]) }},
	{"applied", func(m *memory) *Entry { m.send("ana 100 1 ref=1"); return m.send("ana 100 1 ref=1 do=cancel")[0] }},
}

func (m *memory) after(e *Entry, action Action) *Entry {
	must(m.t, m.do(e, Decision{Action: action}))
	return e
}

// afterResponse returns a payment a minute after the rail's response, when its call's deadline has passed.
func (m *memory) afterResponse(response Response) *Entry {
	e := m.send("ana 100 0 ref=1")[0]
	m.call(e, response)
	m.now = m.now.Add(time.Minute)
	return e
}

// restored puts a payment in doubt, and recovers it from a rail that gives
// these statuses for its first attempts and has no others. With none, the rail cannot be asked.
func (m *memory) restored(e *Entry, statuses ...RailStatus) *Entry {
	must(m.t, e.MarkInDoubt(m.load, m.now))
	var responses []Response
	for len(statuses) > 0 && e.AsksAbout(responses) {
		response := Response{Status: RailAbsent, Attempt: len(responses) + 1, Code: "PC"}
		if len(responses) < len(statuses) {
			response.Status = statuses[len(responses)]
		}
		response.NothingSent = response.Status == RailAbsent
		responses = append(responses, response)
	}
	must(m.t, m.rules.Recover(e, responses, m.load, m.now))
	return e
}

type event func(m *memory, e *Entry) error

func decision(d Decision) event { return func(m *memory, e *Entry) error { return m.do(e, d) } }

func update(r Response) event {
	return func(m *memory, e *Entry) error {
		r.Attempt, r.At = 1, m.now
		e.ApplyUpdate(&r, &Controls{}, m.now)
		return nil
	}
}

func delivery(controls Controls) event {
	return func(m *memory, e *Entry) error {
		m.rules.Claim(e, &controls, false, m.now)
		return nil
	}
}

func instruction(action string, days int) event {
	return func(m *memory, e *Entry) error {
		if own := m.send(fmt.Sprintf("ana 100 %d ref=1 do=%s number=%d", days, action, e.Number))[0]; own.State == Refused {
			return MoveError(own.Reason)
		}
		return nil
	}
}

var events = map[string]event{
	"cancel":      decision(Decision{Action: Cancel}),
	"release":     decision(Decision{Action: Release}),
	"approve":     decision(Decision{Action: Release, Lift: HoldApproval}),
	"replace":     decision(Decision{Action: Replace}),
	"retry":       decision(Decision{Action: Retry}),
	"recheck":     decision(Decision{Action: Recheck}),
	"acknowledge": decision(Decision{Action: Acknowledge}),
	"find-paid":   decision(Decision{Action: Resolve, Finding: Finding{Paid: true}}),
	"find-unpaid": decision(Decision{Action: Resolve, SendingPaused: true}),
	"pause":       decision(Decision{Action: Pause}),
	"resume":      decision(Decision{Action: Resume}),

	"file-cancel":  instruction("cancel", 0),
	"file-date":    instruction("change-date", 5),
	"file-block":   instruction("block", 0),
	"file-release": instruction("release", 0),

	"delivery":        delivery(Controls{}),
	"paused-delivery": delivery(Controls{Paused: true}),
	"paid":            update(Response{Status: RailSettled, RailID: "E1"}),
	"paid-another":    update(Response{Status: RailSettled, RailID: "E2"}),
	"failed":          update(Response{Status: RailRefused, RailID: "E1", Code: "PC"}),
	"came-back":       update(Response{Status: RailReturned, RailID: "E1"}),
	"restore":         func(m *memory, e *Entry) error { m.restored(e, RailAbsent); return nil },
	"blind-restore":   func(m *memory, e *Entry) error { m.restored(e); return nil },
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
		equal(t, "rows", len(rows)-1, len(states))
		for i, state := range states {
			cells := strings.Fields(rows[i+1])
			equal(t, "a row", fmt.Sprint(cells[0], len(cells)), fmt.Sprint(state.name, len(header)))
			for j, name := range header[1:] {
				m := newMemory(t)
				equal(t, name+" when "+state.name, outcomeOf(m, state.make(m), events[name]), cells[j+1])
			}
		}
	}
	equal(t, "events in the tables", len(tried), len(events))
}

func outcomeOf(m *memory, e *Entry, happen event) string {
	before, was := describe(e), e.Status
	err := happen(m, e)
	was.NoCallsUntil = e.NoCallsUntil // A finding stops the calls even if it is refused.
	switch {
	case errors.As(err, new(MoveError)) && e.Status == was:
		return "no"
	case errors.As(err, new(MoveError)) && e.Holds == was.Holds|HoldInstruction:
		return "no+held"
	case err != nil:
		return fmt.Sprintf("%s, and yet: %v", describe(e), err)
	case describe(e) == before:
		return "."
	}
	return describe(e)
}

func TestAllowed_OffersWhatChangesSomething(t *testing.T) {
	for _, state := range states {
		for _, action := range PaymentActions {
			m := newMemory(t)
			e := state.make(m)
			offered, was := slices.Contains(e.Allowed(false), action), e.Status
			err := m.do(e, Decision{Action: action, Finding: Finding{Paid: true}, StatementChecked: true})
			if err == nil && e.Status != was && !offered {
				t.Errorf("%s when %s works, and is not offered", action, state.name)
			}
			// Those two wait for a call to end, or depend on another payment.
			if err != nil && offered && state.name != "in-call" && state.name != "repeat-of-paid" {
				t.Errorf("%s when %s is offered, and fails: %v", action, state.name, err)
			}
		}
	}
}
