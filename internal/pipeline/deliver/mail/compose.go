package mail

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	gomail "github.com/wneessen/go-mail"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/outbound"
)

// compose writes a person's own copy, as plain text in their language.
func (s *Sender) compose(n *outbound.WaitingNotice, t *topic, to *account.Person) (*gomail.Msg, error) {
	l := cmp.Or(s.Language, locale.English)
	if to.Language != "" {
		l = locale.Match(to.Language)
	}
	subject, paragraphs := l.Say(t.title), []string{l.Say(t.text)}
	if to.Customer == account.Institution && t.customer != account.Institution {
		subject = string(t.customer) + ": " + subject
	}
	paragraphs = append(paragraphs, s.BaseURL+t.path)
	if s.Sandbox {
		subject = "[sandbox] " + subject
		paragraphs = append(paragraphs, l.Text("This is a sandbox: no real money moves."))
	}
	paragraphs = append(paragraphs, l.Text("You get this message because you can act on it in remessa."))

	m := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	if err := errors.Join(m.From(s.From), m.To(to.Email)); err != nil {
		return nil, err
	}
	m.Subject(subject)
	m.SetDate()
	m.SetMessageIDWithValue(messageID(n, to, m.GetFrom()[0].Address))
	m.SetGenHeader("Auto-Submitted", "auto-generated") // It stops out-of-office replies.
	m.SetGenHeader(gomail.HeaderContentLang, string(l))
	m.SetBodyString(gomail.TypeTextPlain, strings.Join(paragraphs, "\n\n")+"\n")
	return m, nil
}

// messageID is the same at every try, so that a mailbox can drop the copy that a crash causes.
func messageID(n *outbound.WaitingNotice, to *account.Person, from string) string {
	sum := sha256.Sum256(fmt.Appendln(nil, n.Kind, n.Subject, n.Occasion, n.CreatedAt.UnixMilli(), to.ID))
	return fmt.Sprintf("%x%s", sum[:16], from[strings.LastIndex(from, "@"):])
}
