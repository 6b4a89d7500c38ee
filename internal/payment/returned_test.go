package payment

import "testing"

func TestReturn_OfOnePayoutOfTwoLeavesTheOther(t *testing.T) {
	m := newMemory(t)
	e := m.send("ana 100 0 ref=1")[0]
	m.pay(e)
	e.ApplyUpdate(&Response{Status: RailSettled, Attempt: 1, RailID: "E2"}, &Controls{}, m.now)
	equal(t, "refused with no payout named", m.do(e, Decision{Action: Return}) != nil, true)

	for range 2 {
		must(t, m.do(e, Decision{Action: Return, Finding: Finding{RailID: "E1"}}))
		equal(t, "after one came back", describe(e), "settled")
	}
	must(t, m.do(e, Decision{Action: Return, Finding: Finding{RailID: "E2"}}))
	equal(t, "after both came back", describe(e), "returned")
}
