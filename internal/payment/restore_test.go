package payment

import (
	"fmt"
	"testing"
)

func TestRecover_FollowsTheRail(t *testing.T) {
	for _, c := range []struct {
		name     string
		statuses []RailStatus
		want     string
	}{
		{"paid", []RailStatus{RailSettled}, "settled 1"},
		{"under way", []RailStatus{RailAccepted}, "sent 1"},
		{"refused", []RailStatus{RailRefused}, "refused:PC 1"},
		{"returned", []RailStatus{RailReturned}, "returned 1"},
		{"short of funds", []RailStatus{RailUnfunded}, "held:restore 2"},
		{"paid by a retry", []RailStatus{RailRefused, RailSettled}, "settled 2"},
		{"paid after attempts that never arrived", []RailStatus{RailAbsent, RailAbsent, RailAbsent, RailSettled}, "settled 4"},
		{"paid after many retries", []RailStatus{RailRefused, RailRefused, RailRefused, RailRefused, RailAbsent, RailSettled}, "settled 6"},
		{"paid twice", []RailStatus{RailSettled, RailSettled}, "settled!paid-twice 1"},
		{"refused, and then nobody can tell", []RailStatus{RailRefused, RailUnknown}, "held:restore+unverified 1"},
	} {
		m := newMemory(t)
		e := m.restored(m.send("ana 100 0")[0], c.statuses...)
		equal(t, c.name, fmt.Sprint(describe(e), " ", e.Attempt), c.want)
	}
}

func TestRecover_AReleasedRefusalIsNotSent(t *testing.T) {
	m := newMemory(t)
	e := m.restored(m.afterResponse(Response{Status: RailRefused, Code: "PC"}))
	equal(t, "released", describe(m.after(e, Release)), "refused:PC")
	equal(t, "retried", fmt.Sprint(describe(m.after(e, Retry)), " ", e.Attempt), "pending 2")
}

func TestRecover_AForgottenReplaceHoldsTheOriginal(t *testing.T) {
	m := newMemory(t)
	first, mended := m.send("ana 100 0 ref=1")[0], m.send("ana 110 0 ref=1")[0]
	m.restored(first, RailAbsent)
	m.restored(mended, RailSettled)
	equal(t, "states", describe(first, mended), "held:repeat+restore settled")
	refusedWith(t, m.do(first, Decision{Action: Release, WholeBatch: true}), "decide on it alone")
	refusedWith(t, m.do(first, Decision{Action: Replace}), "has been paid")
}

func TestRecover_WhatCannotBeAskedAboutIsNeverEndedByAFile(t *testing.T) {
	afterRestore := func(b *Batch) { b.AfterRestore = true }
	m := newMemory(t)
	first := m.restored(m.send("ana 100 0 ref=1")[0])
	file := m.send("ana 100 0 ref=1 do=cancel, ana 150 0 ref=2", afterRestore)
	equal(t, "states", describe(first, file[0], file[1]), "held:restore+unverified+instruction refused:AP held:repeat+restore")
}
