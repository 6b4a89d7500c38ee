package operator

import (
	"context"
	"maps"
	"slices"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/view"
)

// DescribeAll returns payments with what their own entries do not say: the file, what
// they wait for, and the payment that they repeat.
func (s *Service) DescribeAll(ctx context.Context, actor auth.Actor, entries []*payment.Entry) ([]view.Payment, error) {
	fileNames, err := s.journal.FileNames(ctx, entries)
	if err != nil {
		return nil, err
	}
	controls, _, err := s.journal.Sending(ctx)
	if err != nil {
		return nil, err
	}
	payers, err := s.journal.PayerControls(ctx)
	if err != nil {
		return nil, err
	}
	lines, err := s.journal.LinesOf(ctx, entries)
	if err != nil {
		return nil, err
	}
	payments, shown := make([]view.Payment, len(lines)), make([]*payment.Entry, len(lines))
	for i, line := range lines {
		e := line.Shown()
		shown[i], payments[i] = e, view.OfLine(line.Own, line.Shows)
		payments[i].BankOrder = view.OfBankOrder(e, s.Sandbox)
		controls.Payer = payers[e.Batch.Payer]
		payments[i].FileName, payments[i].WaitsFor = fileNames[e.Batch.No()], e.Wait(&controls, s.Rules.Rail, s.Now())
	}
	if err := s.fillSuccessors(ctx, actor, shown, payments); err != nil {
		return nil, err
	}
	return payments, s.fillRepeats(ctx, actor, shown, payments)
}

// fillSuccessors gives each unpaid payment the latest that orders its debt again, if the actor may see that.
// A line that was corrected twice so names the payment that will go out, and not the cancelled one between them.
func (s *Service) fillSuccessors(ctx context.Context, actor auth.Actor, entries []*payment.Entry, payments []view.Payment) error {
	later, err := s.laterOrders(ctx, entries)
	if err != nil {
		return err
	}
	load := func(number int64) (*payment.Entry, error) {
		if next := later[number]; next != nil && actor.MayOn(auth.See, next.Batch) {
			return next, nil
		}
		return nil, payment.ErrNotFound
	}
	for i, e := range entries {
		next, err := load(e.Successor().To)
		if err != nil {
			continue
		}
		last, err := e.LastOrder(load)
		if err != nil {
			return err
		}
		if last != e {
			next = last
		}
		payments[i].SetSuccessor(e, next)
	}
	return nil
}

// laterOrders loads the entries' successors, then theirs, and so on, by number.
func (s *Service) laterOrders(ctx context.Context, entries []*payment.Entry) (map[int64]*payment.Entry, error) {
	later := map[int64]*payment.Entry{}
	for len(entries) > 0 {
		var numbers []int64
		for _, e := range entries {
			if number := e.Successor().To; number != 0 && later[number] == nil {
				numbers = append(numbers, number)
			}
		}
		found, err := s.journal.EntriesByNumber(ctx, numbers)
		if err != nil {
			return nil, err
		}
		maps.Copy(later, found)
		entries = slices.Collect(maps.Values(found))
	}
	return later, nil
}

// fillRepeats gives each payment the one that it repeats, if the actor may see that.
func (s *Service) fillRepeats(ctx context.Context, actor auth.Actor, entries []*payment.Entry, payments []view.Payment) error {
	repeats := func(e *payment.Entry) bool {
		return e.Holds&payment.HoldRepeat != 0 || e.IsCopy() || e.Kind() == payment.KindRepeat
	}
	var numbers []int64
	for _, e := range entries {
		if repeats(e) {
			numbers = append(numbers, e.Original())
		}
	}
	originals, err := s.journal.EntriesByNumber(ctx, numbers)
	for i, e := range entries {
		if original := originals[e.Original()]; repeats(e) && original != nil && actor.MayOn(auth.See, original.Batch) {
			payments[i].Repeats = view.OfRepeat(e, original)
		}
	}
	return err
}

// Describe returns a payment with its history, from file and line to the rail's response.
func (s *Service) Describe(ctx context.Context, actor auth.Actor, e *payment.Entry) (view.Payment, error) {
	shown, err := s.ShownBy(ctx, e)
	if err != nil {
		return view.Payment{}, err
	}
	stored, err := s.journal.Events(ctx, shown)
	if err != nil {
		return view.Payment{}, err
	}
	b, err := s.journal.Reload(ctx, shown.Batch)
	if err != nil {
		return view.Payment{}, err
	}
	described, err := s.DescribeAll(ctx, actor, []*payment.Entry{e})
	if err != nil {
		return view.Payment{}, err
	}
	withHistory := described[0]
	for _, event := range shown.History(b, stored) {
		withHistory.History = append(withHistory.History, view.OfEvent(event, s.NameOf))
	}
	withHistory.OtherVersions, err = s.OtherVersions(ctx, actor, e.Batch)
	return withHistory, err
}

// DescribeBatch returns a batch, with those of its other versions that the actor may see.
func (s *Service) DescribeBatch(ctx context.Context, actor auth.Actor, b *payment.Batch) (described view.Batch, err error) {
	described = s.Summarize(b)
	described.PaymentsHidden = !actor.MayOn(auth.See, &b.BatchHeader)
	if err := s.describeApproval(ctx, b, &described); err != nil {
		return described, err
	}
	described.SignedByYou = slices.ContainsFunc(described.ValidSignatures(), func(s view.Signature) bool { return s.Signer == actor.Name })
	described.OtherVersions, err = s.OtherVersions(ctx, actor, &b.BatchHeader)
	if err != nil || b.VersionOf == 0 {
		return described, err
	}
	earlier, err := s.journal.BatchHeader(ctx, b.VersionOf)
	if err == nil && actor.MayOn(auth.SeeTotals, earlier) {
		described.VersionOf = earlier.ID
	}
	return described, err
}
