package mail

import (
	"context"
	"strings"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/message"
)

// linkTimeout bounds the wait of whoever has just signed.
const linkTimeout = 10 * time.Second

// MailLink sends an approver their one-time link, and reports whether the server took it.
// It tries once, at once, since a notice would keep the link in the journal.
func (s *Sender) MailLink(ctx context.Context, to account.PersonID, link string) bool {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), linkTimeout)
	defer cancel()
	server, err := ParseServer(s.URL())
	if err != nil {
		return false
	}
	person, err := s.Journal.Person(ctx, to)
	if err != nil {
		return false
	}
	n := &outbound.WaitingNotice{Notice: outbound.Notice{Kind: outbound.ApproverLink, Subject: string(to), Occasion: link}, CreatedAt: s.Now()}
	return Sent == s.tell(ctx, server, n, &topic{
		customer: person.Customer, path: strings.TrimPrefix(link, s.BaseURL),
		title: message.New("Your link to sign in as an approver"),
		text:  message.New("Choose how you sign in at this link. It works once, for three days. Give it to nobody."),
	}, person)
}
