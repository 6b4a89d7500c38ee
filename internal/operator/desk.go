// Package operator is what a person can see and do. The API and the console
// are two fronts to it.
package operator

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/access"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/lifecycle"
	"github.com/remessa/remessa/internal/view"
	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/splitter"
)

// A Desk serves operators. What an actor may not see is [lifecycle.ErrNotFound].
type Desk struct {
	Journal *journal.Journal
	Rules   *lifecycle.Rules
	Rail    string
	Sandbox bool
	// Provider and CutOff are nil for a rail with no books or no hours.
	Provider settlement.Provider
	CutOff   func(now time.Time) time.Time
	Now      func() time.Time
	Log      *slog.Logger

	balance balanceCache
}

// An InputError is a request that makes no sense, whatever the state of things.
type InputError struct{ Field, Cause string }

func (e *InputError) Error() string { return e.Field + ": " + e.Cause }

// ErrOwnBatch keeps a submitter from approving their own batch.
var ErrOwnBatch = errors.New("a batch must be approved by an operator other than its submitter")

// Batch returns a batch with its tallies.
func (d *Desk) Batch(ctx context.Context, actor access.Actor, id string) (*lifecycle.Batch, error) {
	b, err := d.Journal.Batch(ctx, id)
	if err == nil && !actor.Sees(b.Submitter) {
		return nil, lifecycle.ErrNotFound
	}
	return b, err
}

// A Page is part of a list. Next, unless it is empty, asks for the rest.
type Page[T any] struct {
	Items []T
	Next  string
}

// pageOf takes one item more than limit as the sign that there are more.
func pageOf[T any](items []T, limit int, cursor func(T) int64) Page[T] {
	if len(items) <= limit {
		return Page[T]{Items: items}
	}
	return Page[T]{Items: items[:limit], Next: strconv.FormatInt(cursor(items[limit-1]), 10)}
}

func parseCursor(after string) (int64, error) {
	n, err := strconv.ParseUint("0"+after, 10, 53)
	if err != nil {
		return 0, &InputError{"after", `expected the "next" of the page before`}
	}
	return int64(n), nil
}

func checkState(state lifecycle.State) error {
	if state != "" && !slices.Contains(lifecycle.States, state) {
		return &InputError{"state", fmt.Sprintf("expected one of %v", lifecycle.States)}
	}
	return nil
}

// Batches lists the batches that an actor sees, newest first.
func (d *Desk) Batches(ctx context.Context, actor access.Actor, after string, limit int) (Page[*lifecycle.Batch], error) {
	before, err := parseCursor(after)
	if err != nil {
		return Page[*lifecycle.Batch]{}, err
	}
	submitter := actor.Name
	if actor.May(access.Read) {
		submitter = ""
	}
	batches, err := d.Journal.Batches(ctx, submitter, before, limit+1)
	return pageOf(batches, limit, func(b *lifecycle.Batch) int64 { return b.First }), err
}

// Payments lists a batch's payments in order, in one state if that is given.
func (d *Desk) Payments(ctx context.Context, b *lifecycle.Batch, state lifecycle.State, after string, limit int) (Page[*lifecycle.Entry], error) {
	sequence, err := parseCursor(after)
	if err = errors.Join(err, checkState(state)); err != nil {
		return Page[*lifecycle.Entry]{}, err
	}
	var entries []*lifecycle.Entry
	if state != "" && b.Tallies[state].Count == 0 {
		return Page[*lifecycle.Entry]{}, nil // Finding that out would take reading them all.
	}
	for e, err := range d.Journal.Entries(ctx, &b.Identity, state, int(sequence)) {
		if err != nil {
			return Page[*lifecycle.Entry]{}, err
		}
		if entries = append(entries, e); len(entries) > limit {
			break
		}
	}
	return pageOf(entries, limit, func(e *lifecycle.Entry) int64 { return int64(e.Sequence()) }), nil
}

// InState lists the payments of every batch that are in a state, newest first.
func (d *Desk) InState(ctx context.Context, state lifecycle.State, after string, limit int) (Page[*lifecycle.Entry], error) {
	before, err := parseCursor(after)
	if err = errors.Join(err, checkState(state)); err != nil {
		return Page[*lifecycle.Entry]{}, err
	}
	if state == "" || state == lifecycle.Pending || state == lifecycle.Settled {
		return Page[*lifecycle.Entry]{}, &InputError{"state", "across batches, name a state other than pending or settled, or search"}
	}
	entries, err := d.Journal.InState(ctx, state, before, limit+1)
	return pageOf(entries, limit, func(e *lifecycle.Entry) int64 { return e.Number }), err
}

// Payment returns the payment with an id.
func (d *Desk) Payment(ctx context.Context, actor access.Actor, id string) (*lifecycle.Entry, error) {
	parsed, err := splitter.ParsePaymentID(id)
	if err != nil {
		return nil, lifecycle.ErrNotFound
	}
	number, err := d.Journal.Locate(ctx, parsed)
	if err != nil {
		return nil, err
	}
	e, err := d.Journal.Entry(ctx, number)
	if err == nil && !actor.Sees(e.Batch.Submitter) {
		return nil, lifecycle.ErrNotFound
	}
	return e, err
}

// Search finds the newest payments by id, seu número, nosso número, rail's id
// or payee's document.
func (d *Desk) Search(ctx context.Context, actor access.Actor, text string, limit int) ([]*lifecycle.Entry, error) {
	if text = strings.TrimSpace(text); text == "" {
		return nil, nil
	}
	if e, err := d.Payment(ctx, actor, text); !errors.Is(err, lifecycle.ErrNotFound) {
		return []*lifecycle.Entry{e}, err
	}
	document, isDocument := cnab.ParseTaxID(text)
	if !isDocument {
		document = text
	}
	var number int64
	if len(text) >= len((&lifecycle.Entry{}).BankReference()) {
		number, _ = strconv.ParseInt(text, 10, 64)
	}
	return d.Journal.Search(ctx, text, document, number, limit)
}

// Describe returns a payment with its history, from file and line to the
// rail's answer. The plain path is derived, so that it costs no writes.
func (d *Desk) Describe(ctx context.Context, e *lifecycle.Entry) (view.Payment, error) {
	stored, err := d.Journal.Events(ctx, e)
	if err != nil {
		return view.Payment{}, err
	}
	b, err := d.Journal.Batch(ctx, e.Batch.ID)
	if err != nil {
		return view.Payment{}, err
	}
	place := fmt.Sprintf("number %d of batch %s", e.Sequence(), b.ID)
	if b.FileName != "" {
		place += ", file " + b.FileName
	}
	if e.Line > 0 {
		place += fmt.Sprintf(", line %d", e.Line)
	}
	derive := func(verb lifecycle.Verb, at time.Time, actor, reason string) lifecycle.Event {
		return lifecycle.Event{Verb: verb, Cause: lifecycle.Cause{At: at, Actor: actor, Reason: reason}}
	}
	events := []lifecycle.Event{derive(lifecycle.VerbAccept, b.AcceptedAt, b.Submitter, place)}
	if e.State == lifecycle.Refused && len(stored) == 0 {
		refusal := derive(lifecycle.VerbRefuse, b.AcceptedAt, lifecycle.ActorSystem, e.Reason)
		refusal.Code = e.Code
		events = append(events, refusal)
	}
	if e.Sent() {
		events = append(events, derive(lifecycle.VerbSend, e.SentAt, lifecycle.ActorSystem, fmt.Sprintf("attempt %d", e.Attempt)))
	}
	if !e.SettledAt.IsZero() && !slices.ContainsFunc(stored, func(e lifecycle.Event) bool { return e.Verb == lifecycle.VerbFindPaid }) {
		events = append(events, derive(lifecycle.VerbSettle, latest(e.SettledAt, e.SentAt), lifecycle.ActorRail, e.RailID))
	}
	events = append(events, stored...)
	slices.SortStableFunc(events, func(a, b lifecycle.Event) int { return a.At.Compare(b.At) })

	payment := view.OfPayment(e)
	for _, event := range events {
		payment.History = append(payment.History, view.OfEvent(event))
	}
	return payment, nil
}

// latest keeps a rail whose clock is behind from settling a payment before it was sent.
func latest(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }
