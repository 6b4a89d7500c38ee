package payment

import "github.com/remessa/remessa/splitter"

// A Group is what entries have in common that are tallied together.
type Group struct {
	State State
	Kind  Kind
	Code  splitter.Code
	Holds Holds
	// Unseen marks refusals and returns that nobody has marked as seen.
	Unseen bool
}

// Group returns the group that the entry is tallied in.
func (e *Entry) Group() Group {
	return Group{State: e.State, Kind: e.Kind(), Code: e.OutcomeCode(), Holds: e.Holds, Unseen: e.isUnseen()}
}

// Unpaid reports whether these are payments that have ended with their payees not paid.
func (g Group) Unpaid() bool {
	return g.Kind == KindPayment && (g.State.failed() || g.State == Cancelled)
}

// A Breakdown tallies entries by their group.
type Breakdown map[Group]Tally

// Add counts more entries in a group.
func (b Breakdown) Add(group Group, tally Tally) { b[group] = b[group].Plus(tally) }

// ByState adds up the groups of each state.
func (b Breakdown) ByState() map[State]Tally {
	tallies := map[State]Tally{}
	for group, tally := range b {
		tallies[group.State] = tallies[group.State].Plus(tally)
	}
	return tallies
}

// WithinBatch counts each reordered payment as the unpaid payment that it is, to its own batch.
func (b Breakdown) WithinBatch() Breakdown {
	within := Breakdown{}
	for group, tally := range b {
		if group.Kind == KindReordered {
			group.Kind = KindPayment
		}
		within.Add(group, tally)
	}
	return within
}

// Sum adds up the groups that match a filter.
func (b Breakdown) Sum(f Filter) (sum Tally) {
	for group, tally := range b {
		if f.Matches(group) {
			sum = sum.Plus(tally)
		}
	}
	return sum
}

// Unseen adds up the refusals and returns that nobody has marked as seen.
func (b Breakdown) Unseen() (sum Tally) {
	for group, tally := range b {
		if group.Unseen {
			sum = sum.Plus(tally)
		}
	}
	return sum
}

// A Filter selects the entries that match each of its fields that is set.
type Filter struct {
	State State
	Kind  Kind
	Code  splitter.Code
	// Hold is one reason to hold.
	Hold   Holds
	Unpaid bool
	// Attention is no part of a [Group], so [Filter.Matches] passes over it.
	Attention Attention
}

// Matches reports whether a group's entries are selected.
func (f Filter) Matches(g Group) bool {
	return (f.State == "" || f.State == g.State) && (f.Kind == "" || f.Kind == g.Kind) && (f.Code == "" || f.Code == g.Code) &&
		g.Holds&f.Hold == f.Hold && (!f.Unpaid || g.Unpaid())
}

// OnlyUnpaid reports whether all that the filter selects is unpaid.
func (f Filter) OnlyUnpaid() bool { return f.Unpaid || Group{State: f.State, Kind: f.Kind}.Unpaid() }
