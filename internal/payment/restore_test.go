package payment_test

import (
	"fmt"
	"testing"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/story"
)

func TestRecover_FollowsTheRail(t *testing.T) {
	for _, c := range []struct {
		name     string
		statuses []payment.RailStatus
		want     string
	}{
		{"paid", []payment.RailStatus{payment.RailSettled}, "settled 1"},
		{"under way", []payment.RailStatus{payment.RailAccepted}, "sent 1"},
		{"refused", []payment.RailStatus{payment.RailRefused}, "refused:PC 1"},
		{"returned", []payment.RailStatus{payment.RailReturned}, "returned 1"},
		{"short of funds", []payment.RailStatus{payment.RailUnfunded}, "held:restore 2"},
		{"paid by a retry", []payment.RailStatus{payment.RailRefused, payment.RailSettled}, "settled 2"},
		{"paid after attempts that never arrived", []payment.RailStatus{payment.RailAbsent, payment.RailAbsent, payment.RailAbsent, payment.RailSettled}, "settled 4"},
		{"paid after many retries", []payment.RailStatus{payment.RailRefused, payment.RailRefused, payment.RailRefused, payment.RailRefused, payment.RailAbsent, payment.RailSettled}, "settled 6"},
		{"paid twice", []payment.RailStatus{payment.RailSettled, payment.RailSettled}, "settled!paid-twice 1"},
		{"refused, and then nobody can tell", []payment.RailStatus{payment.RailRefused, payment.RailUnknown}, "held:restore+unverified 1"},
	} {
		m := story.New(t)
		e := m.Restored(m.Send("ana 100 0")[0], c.statuses...)
		story.Equal(t, c.name, fmt.Sprint(story.Describe(e), " ", e.Attempt), c.want)
	}
}

func TestRecover_AReleasedRefusalIsNotSent(t *testing.T) {
	m := story.New(t)
	e := m.Restored(m.AfterResponse(payment.Response{Status: payment.RailRefused, Code: "PC"}))
	story.Equal(t, "released", story.Describe(m.After(e, payment.Release)), "refused:PC")
	story.Equal(t, "retried", fmt.Sprint(story.Describe(m.After(e, payment.Retry)), " ", e.Attempt), "pending 2")
}

func TestRecover_AForgottenReplaceHoldsTheOriginal(t *testing.T) {
	m := story.New(t)
	first, mended := m.Send("ana 100 0 ref=1")[0], m.Send("ana 110 0 ref=1")[0]
	m.Restored(first, payment.RailAbsent)
	m.Restored(mended, payment.RailSettled)
	story.Equal(t, "states", story.Describe(first, mended), "held:repeat+restore settled")
	story.RefusedWith(t, m.Do(first, payment.Decision{Action: payment.Release, WholeBatch: true}), "decide on it alone")
	story.RefusedWith(t, m.Do(first, payment.Decision{Action: payment.Replace}), "has been paid")
}

func TestRecover_WhatCannotBeAskedAboutIsNeverEndedByAFile(t *testing.T) {
	afterRestore := func(b *payment.Batch) { b.AfterRestore = true }
	m := story.New(t)
	first := m.Restored(m.Send("ana 100 0 ref=1")[0])
	file := m.Send("ana 100 0 ref=1 do=cancel, ana 150 0 ref=2", afterRestore)
	story.Equal(t, "states", story.Describe(first, file[0], file[1]), "held:repeat+restore+unverified+instruction refused:AP held:repeat+restore")
}
