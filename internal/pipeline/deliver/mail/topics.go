package mail

import (
	"context"
	"net/url"
	"slices"
	"strconv"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/operator/controls"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pending"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// A topic is what a notice has to say now. Its text has no amount, since
// the total of a batch of one payment is that payee's pay, and no file's name, which may be a payee's.
type topic struct {
	customer    splitter.CustomerName
	title, text message.Message
	// path is the console's page on which to act.
	path   string
	canAct func(auth.Actor) bool
}

// readers lists the people who can sign in and act.
func (t *topic) readers(directory *account.Directory) []*account.Person {
	people := directory.People(account.Institution)
	for _, c := range directory.All() {
		if !c.Disabled {
			people = append(people, directory.People(c.Name)...)
		}
	}
	return slices.DeleteFunc(people, func(p *account.Person) bool { return !p.Enrolled() || !t.canAct(auth.ActorOf(p)) })
}

// topicOf returns nil if the matter has been dealt with since the notice was written.
func (s *Sender) topicOf(ctx context.Context, n outbound.Notice) (*topic, error) {
	switch n.Kind {
	case outbound.FileReady, outbound.BankSilent:
		return s.accountTopic(ctx, n)
	case outbound.FileNotTaken, outbound.FileAwaitsApproval:
		return s.fileTopic(ctx, n)
	case outbound.ChangeAwaitsApproval:
		return s.changeTopic(ctx, n)
	default:
		return s.batchTopic(ctx, n)
	}
}

// when returns the topic only if its condition still holds.
func (t *topic) when(holds bool) *topic {
	if !holds {
		return nil
	}
	return t
}

func (s *Sender) batchTopic(ctx context.Context, n outbound.Notice) (*topic, error) {
	first, err := strconv.ParseInt(n.Subject, 10, 64)
	if err != nil {
		return nil, err
	}
	b, err := s.Journal.Reload(ctx, &payment.BatchHeader{First: first})
	if err != nil {
		return nil, err
	}
	t := &topic{
		customer: b.Customer, path: "/console/batches/" + url.PathEscape(b.ID) + view.CustomerQuery(b.Customer),
		canAct: func(a auth.Actor) bool { return a.MayOn(auth.Operate, &b.BatchHeader) },
	}
	switch n.Kind {
	case outbound.AwaitsApproval:
		t.title, t.text = message.New("A batch awaits your signature"), message.New("Review the batch, then sign it or decline it.")
		authors, err := s.Journal.Authors(ctx, &b.BatchHeader)
		t.canAct = func(a auth.Actor) bool {
			return a.MayOn(auth.Approve, &b.BatchHeader) && !slices.Contains(authors, a.Name)
		}
		return t.when(b.AwaitsApproval()), err
	case outbound.Declined:
		t.title, t.text = message.New("A batch was declined"), message.New("What awaited approval will not be paid. The batch's page gives the approver's reason.")
		// Nothing is left to do to the batch, and what to send in its place is for its own customer to say.
		t.canAct = func(a auth.Actor) bool {
			return a.MayOn(auth.Correct, &b.BatchHeader) && (a.Customer == b.Customer || a.Name == b.Submitter)
		}
	case outbound.PaymentsHeld:
		t.title, t.text = message.New("Payments are held"), message.New("Some payments of a batch wait until a person decides on them.")
		return t.when(b.Tallies[payment.Held].Count > 0), nil
	case outbound.MoneyReturned:
		t.title, t.text = message.New("Money came back"), message.New("Some payments of a batch were returned, so their payees do not have the money.")
	default:
		t.title, t.text = message.New("A batch needs a person"), message.New("Something went wrong that remessa cannot put right by itself. The batch's page says what.")
	}
	return t, nil
}

func (s *Sender) accountTopic(ctx context.Context, n outbound.Notice) (*topic, error) {
	a, err := s.Journal.BankAccount(ctx, account.Name(n.Subject))
	if err != nil {
		return nil, err
	}
	t := &topic{
		customer: a.Customer, path: "/console/accounts/" + string(a.Name),
		canAct: func(actor auth.Actor) bool { return actor.Authorize(auth.Operate, auth.OnAccount(a)) == nil },
	}
	if n.Kind == outbound.BankSilent {
		t.title = message.New("The bank is silent")
		t.text = message.New("No retorno has given the outcome of some payments from account %v. Check at the bank, and do not send them again until you know.", a.Name)
		trouble, err := s.Journal.BankTrouble(ctx, a.Name)
		return t.when(trouble.Unanswered > 0), err
	}
	t.title, t.text = message.New("A bank file is ready"), message.New("Payments from account %v wait for someone to take their file to the bank.", a.Name)
	ready, err := s.Journal.AnyAwaitsFile(ctx, a.Name, a.Through(s.Hours, s.Journal.Now()))
	return t.when(ready), err
}

func (s *Sender) fileTopic(ctx context.Context, n outbound.Notice) (*topic, error) {
	f, err := s.Journal.BankFile(ctx, payment.FileID(n.Subject))
	if err != nil {
		return nil, err
	}
	t, target := &topic{customer: f.Customer, path: "/console/bank-files/" + string(f.ID)}, auth.OnFile(f)
	if n.Kind == outbound.FileNotTaken {
		t.title, t.text = message.New("A bank file has not left"), message.New("A file of account %v was made, and has not been handed over to the bank.", f.Account)
		t.canAct = func(a auth.Actor) bool { return a.Authorize(auth.Operate, target) == nil }
		return t.when(f.NeverLeft()), nil
	}
	t.title, t.text = message.New("A bank file awaits your signature"), message.New("Someone has made a request about a file of account %v. Check at the bank before you sign it.", f.Account)
	t.canAct = func(a auth.Actor) bool { return a.Authorize(auth.Approve, target) == nil && a.Name != f.RequestedBy }
	return t.when(f.Requested != ""), nil
}

func (s *Sender) changeTopic(ctx context.Context, n outbound.Notice) (*topic, error) {
	c, err := s.Journal.PendingChange(ctx, pending.ID(n.Subject))
	if err != nil {
		return nil, err
	}
	return &topic{
		customer: c.Customer, path: "/console/changes/" + string(c.ID),
		title:  message.New("A change awaits your signature"),
		text:   message.New("Someone asks for a change that would loosen an approval policy, or change who approves. Review it, then sign it or decline it."),
		canAct: func(a auth.Actor) bool { return controls.MaySign(a, c) },
	}, nil
}
