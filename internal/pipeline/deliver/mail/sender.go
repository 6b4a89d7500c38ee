// Package mail tells people by e-mail of what they can act on. A message has a link, and nothing about any payee.
package mail

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
)

const (
	pollEvery = time.Second
	// The wait after a failed try doubles from firstWait up to longestWait.
	firstWait, longestWait = 5 * time.Second, 15 * time.Minute
	// giveUpAfter covers a long weekend.
	giveUpAfter = 4 * 24 * time.Hour
)

// A Sender mails each of the journal's notices to everyone who can act on it.
type Sender struct {
	Journal *journal.Journal
	// URL returns the server's URL, which a reload may change.
	URL func() string
	// From is the address that mail comes from. BaseURL is what links start with.
	From, BaseURL string
	// Language is for people who have not chosen one.
	Language locale.Locale
	Sandbox  bool
	// Hours are the daemon's, and may be nil.
	Hours *account.Hours
	// Count is called after each try.
	Count     func(Result)
	WithLease loop.WithLease
	// Now is real time.
	Now func() time.Time
	Log *slog.Logger
}

// Run sends until ctx ends. A lease keeps two nodes from sending the same notice.
func (s *Sender) Run(ctx context.Context) {
	loop.Loop{Name: "send mail", Every: pollEvery, Rest: 20 * time.Millisecond, Wake: s.Journal.NoticeAdded, Log: s.Log}.Run(ctx, func(ctx context.Context) error {
		if _, err := s.Journal.NextNotice(ctx); err != nil {
			return unlessNotFound(err)
		}
		return s.WithLease(ctx, "mail", s.SendDue)
	})
}

func unlessNotFound(err error) error {
	if errors.Is(err, payment.ErrNotFound) {
		return nil
	}
	return err
}

// SendDue tries each notice that is due.
func (s *Sender) SendDue(ctx context.Context) error {
	server, err := ParseServer(s.URL())
	if err != nil {
		return err
	}
	for {
		n, err := s.Journal.NextNotice(ctx)
		if err != nil {
			return unlessNotFound(err)
		}
		done, err := s.tellEveryone(ctx, server, n)
		switch {
		case done:
			err = s.Journal.CloseNotice(ctx, n.Notice)
		case s.Now().Sub(n.CreatedAt) > giveUpAfter:
			s.Log.Error("giving up on a mail", "kind", n.Kind, "subject", n.Subject)
			err = errors.Join(err, s.Journal.CloseNotice(ctx, n.Notice))
		default:
			const enoughDoublings = 10
			wait := min(firstWait<<min(n.Tries, enoughDoublings), longestWait)
			err = errors.Join(err, s.Journal.PostponeNotice(ctx, n.Notice, s.Now().Add(wait)))
		}
		if err != nil {
			return err
		}
	}
}

// tellEveryone reports whether nobody is left to tell.
func (s *Sender) tellEveryone(ctx context.Context, server Server, n *outbound.WaitingNotice) (done bool, err error) {
	directory, err := s.Journal.Directory(ctx)
	if err != nil {
		return false, err
	}
	t, err := s.topicOf(ctx, n.Notice)
	if err = unlessNotFound(err); t == nil || err != nil {
		return err == nil, err
	}
	done = true
	for _, person := range t.readers(directory) {
		if slices.Contains(n.Told, person.ID) {
			continue
		}
		switch s.tell(ctx, server, n, t, person) {
		case Failed:
			return false, ctx.Err()
		case Deferred:
			done = false
		case Sent, Refused:
			if err := s.Journal.SetTold(context.WithoutCancel(ctx), n.Notice, person.ID); err != nil {
				return false, err
			}
		}
	}
	return done, nil
}

func (s *Sender) tell(ctx context.Context, server Server, n *outbound.WaitingNotice, t *topic, person *account.Person) Result {
	result, cause := Refused, "the address is not valid"
	if m, err := s.compose(n, t, person); err == nil {
		result, cause = classify(server.send(ctx, m))
	}
	s.Count(result)
	if result != Sent && ctx.Err() == nil {
		s.Log.Warn("a mail was not sent", "kind", n.Kind, "subject", n.Subject, "person", person.ID, "result", result, "cause", cause)
	}
	return result
}
