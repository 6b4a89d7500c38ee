package pay

import (
	"context"
	"time"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

const (
	// probeSpacing gives one probe time to reach a worker before the next is sent.
	probeSpacing = time.Second
	// everyone stands in for a payer, for the fault that all payers share.
	everyone = "everyone"
)

type probe struct {
	at   time.Time
	pick payment.Pick
}

// serveParked publishes the parked payments that may now be sent, and the probes that
// are due. It leaves alone the rest of what a pause or a fault keeps waiting, and reports whether more may be sent.
func (s *Scheduler) serveParked(ctx context.Context) (more bool, err error) {
	controls, err := s.Journal.Controls(ctx)
	if err != nil || controls.Paused || !controls.Open() && !controls.ProbeDue(s.Now()) {
		return false, err
	}
	batches, err := s.dueBatches(ctx, true)
	if err != nil || len(batches) == 0 {
		return false, err
	}
	payers, err := s.Journal.PayerControls(ctx)
	if err != nil {
		return false, err
	}
	var open []*payment.BatchHeader
	toProbe := map[string][]payment.BatchNo{}
	for _, b := range batches {
		payer := payers[b.Payer]
		switch {
		case !payer.Open() && (payer.Stopped || !payer.ProbeDue(s.Now())):
		case !controls.Open():
			toProbe[everyone] = append(toProbe[everyone], b.No())
		case !payer.Open():
			toProbe[b.Payer] = append(toProbe[b.Payer], b.No())
		default:
			open = append(open, b)
		}
	}
	for payer, batches := range toProbe {
		since := payers[payer].FaultSince
		if payer == everyone {
			since = controls.FaultSince
		}
		if err := s.probe(ctx, payer, since, batches); err != nil {
			return false, err
		}
	}
	return s.serve(ctx, payment.PickLongestParked, open)
}

// probe alternates between the newest and the longest parked payment. It starts
// with the newest, which is the least likely to be one of those that failed, so
// that a few bad payments cannot make every probe fail.
func (s *Scheduler) probe(ctx context.Context, payer string, faultSince time.Time, batches []payment.BatchNo) error {
	last, next := s.probes[payer], probe{s.Now(), payment.PickLongestParked}
	if next.at.Sub(last.at) < probeSpacing {
		return nil
	}
	if last.at.Before(faultSince) || last.pick == payment.PickLongestParked {
		next.pick = payment.PickNewestParked
	}
	s.probes[payer] = next
	depth, err := s.Queue.Depth(ctx)
	if err != nil {
		return err
	}
	_, err = s.publish(ctx, next.pick, 1, batches, func(*splitter.Batch) broker.Lane { return depth.LaneFor(1) })
	return err
}
