package operator

import (
	"context"
	"time"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/message"
)

// Clock is the time in a sandbox.
type Clock struct {
	Now time.Time `json:"now"`
}

const (
	lastClockYear = 2099
	// stalledAfter is how long, beyond a call's time-out, a move of the clock waits for payments that make no progress.
	stalledAfter = 15 * time.Second
)

// Clock returns the time, to the second, in São Paulo.
func (s *Service) Clock() Clock { return Clock{s.Now().In(calendar.SaoPaulo).Truncate(time.Second)} }

// CheckClockMove says why the actor cannot move the clock to a time, if so.
func (s *Service) CheckClockMove(actor auth.Actor, to time.Time) error {
	if err := actor.Authorize(auth.Administer, nil); err != nil {
		return err
	}
	switch now := s.Clock().Now; {
	case !s.Sandbox:
		return payment.StateError("only a sandbox's clock can be moved")
	case to.IsZero() || to.Year() > lastClockYear:
		return Invalid("now", "must be a time before the year 2100")
	case to.Before(now):
		return payment.StateErrorf("the clock cannot go back: it is %s in the sandbox", minuteOf(now))
	}
	return nil
}

// MoveClock moves a sandbox's clock forward. It stops at each time for which a payment is scheduled until
// that payment has been sent, so that a month passes as it would have day by day.
func (s *Service) MoveClock(ctx context.Context, actor auth.Actor, to time.Time) error {
	if err := s.CheckClockMove(actor, to); err != nil {
		return err
	}
	s.Log.Info("an operator is moving the sandbox's clock", "to", to, "actor", actor.Name)
	for at := s.Now(); ; {
		// The banks go first, so that a refusal by a deadline reaches the dead-letter queue before the clock moves on.
		if err := s.Receiver.CatchUp(ctx); err != nil {
			return err
		}
		if err := s.awaitSent(ctx, at); err != nil || !at.Before(to) {
			return err
		}
		next, err := s.journal.NextScheduled(ctx)
		if err != nil {
			return err
		}
		if at = next; at.IsZero() || at.After(to) {
			at = to
		}
		if err := s.journal.AdvanceClock(ctx, at); err != nil {
			return err
		}
	}
}

// awaitSent waits until the rail has been called about everything that is due at a time.
func (s *Service) awaitSent(ctx context.Context, at time.Time) error {
	fewest, progressAt := 0, time.Now()
	for wait := 2 * time.Millisecond; ; wait = min(2*wait, 100*time.Millisecond) {
		left, err := s.journal.CountUnderWay(ctx, at)
		switch {
		case err != nil || left == 0:
			return err
		case fewest == 0 || left < fewest:
			fewest, progressAt = left, time.Now()
		case time.Since(progressAt) > s.Rules.CallTimeout+stalledAfter:
			return payment.StateErrorf("the clock went no further than %s, since what is due then is not being sent: see that a worker and the broker are running, and try again", minuteOf(s.Now()))
		}
		if !loop.Sleep(ctx, wait) {
			return ctx.Err()
		}
	}
}

func minuteOf(t time.Time) message.Date {
	return message.Date(t.In(calendar.SaoPaulo).Format("2006-01-02 15:04"))
}

// ReadClock learns whether another node has moved the clock.
func (s *Service) ReadClock(ctx context.Context) error { return s.journal.ReadClock(ctx) }
