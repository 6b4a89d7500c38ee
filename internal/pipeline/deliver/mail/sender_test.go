package mail_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-smtp"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pipeline/deliver/mail"
	"github.com/remessa/remessa/internal/testing/direct"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

type office struct {
	*direct.Site
	server  *rig.MailServer
	sender  *mail.Sender
	log     rig.Log
	results map[mail.Result]int
}

func newOffice(t *testing.T) *office {
	t.Parallel()
	o := &office{Site: direct.New(t), server: rig.NewMailServer(t), results: map[mail.Result]int{}}
	o.sender = &mail.Sender{
		Journal: o.Journal, URL: func() string { return o.server.URL }, From: "remessa@example.com", BaseURL: "https://pay.example.com",
		Count: func(r mail.Result) { o.results[r]++ }, Now: o.Now, Log: slog.New(slog.NewTextHandler(&o.log, nil)),
	}
	return o
}

func (o *office) hire(name string, role auth.Role, changes ...func(*account.Person)) auth.Actor {
	p := &account.Person{
		ID: account.PersonID("person:" + strings.ToUpper(name)), Name: name, Email: name + "@example.com", Role: string(role),
		Login: account.Login{PasswordHash: "set"},
	}
	for _, change := range changes {
		change(p)
	}
	rig.Must(o.T, o.Journal.SavePerson(o.T.Context(), p))
	return auth.ActorOf(p)
}

// requireAfter lets time pass, sends what is due, and checks all the mail so far.
func (o *office) requireAfter(wait time.Duration, lines ...string) {
	o.T.Helper()
	o.Time = o.Time.Add(wait)
	rig.Must(o.T, o.sender.SendDue(o.T.Context()))
	rig.Equal(o.T, "the mail", o.server.Summary(), strings.Join(lines, "\n"))
}

func blocked(n int) cnab.Order {
	order := rig.Pix(n, direct.Today)
	order.Action = cnab.IncludeBlocked
	return order
}

func TestOnlyThoseWhoCanActAreTold(t *testing.T) {
	o := newOffice(t)
	sender := o.hire("ana", auth.RoleOperate)
	o.hire("bia", auth.RoleApprove, func(p *account.Person) { p.Language = "pt-BR" })
	o.hire("caio", auth.RoleApprove)
	o.hire("reader", auth.RoleRead)
	o.hire("removed", auth.RoleApprove, func(p *account.Person) { p.Removed = true })
	o.hire("invited", auth.RoleApprove, func(p *account.Person) { p.Login = account.Login{} })
	o.hire("limited", auth.RoleApprove, func(p *account.Person) { p.Payers = []string{rig.CNPJ(7)} })
	o.RequireApproval(1)
	b := o.SendAs(sender, rig.Payer, "held=3", rig.Pix(1, direct.Today), rig.Pix(2, direct.Today), rig.TED(3, direct.Today))
	o.hire("ana", auth.RoleApprove) // A new role does not let her sign what she sent.

	told := []string{"bia: Uma remessa aguarda sua assinatura", "caio: A batch awaits your signature"}
	o.requireAfter(0, told...)
	o.requireAfter(time.Hour, told...)
	for _, m := range o.server.Taken() {
		if m.To == "caio@example.com" {
			rig.Equal(t, "the whole text", m.Body, "Review the batch, then sign it or decline it.\n\nhttps://pay.example.com/console/batches/"+b.ID+
				"\n\nYou get this message because you can act on it in remessa.\n")
		}
	}
}

func TestEachRecipientFailsAlone(t *testing.T) {
	o := newOffice(t)
	for _, name := range []string{"ana", "full", "gone", "zeca"} {
		o.hire(name, auth.RoleOperate)
	}
	o.server.Refuse(func(to string) error {
		return map[string]error{
			"full@example.com": &smtp.SMTPError{Code: 452, EnhancedCode: smtp.EnhancedCode{4, 2, 2}, Message: to + " is full"},
			"gone@example.com": &smtp.SMTPError{Code: 550, EnhancedCode: smtp.EnhancedCode{5, 1, 1}, Message: to + " is unknown"},
		}[to]
	})
	o.Send("held=2", blocked(1), blocked(2))
	o.requireAfter(0, "ana: Payments are held", "zeca: Payments are held")
	o.server.Refuse(nil)
	o.requireAfter(4*time.Second, "ana: Payments are held", "zeca: Payments are held")
	o.requireAfter(time.Second, "ana: Payments are held", "full: Payments are held", "zeca: Payments are held")
	rig.Equal(t, "the tries", fmt.Sprint(o.results), "map[deferred:1 refused:1 sent:3]")
	rig.Contains(t, o.log.String(), "person:GONE", "550 5.1.1")
	rig.Equal(t, "the log has an address", strings.Contains(o.log.String(), "@"), false)
}

func TestMailWaitsForItsServer(t *testing.T) {
	o := newOffice(t)
	o.hire("ana", auth.RoleOperate)
	requireFailing := func(want string) {
		t.Helper()
		count, oldest, err := o.Journal.FailingNotices(t.Context())
		rig.Must(t, err)
		rig.Equal(t, "what waits", fmt.Sprint(count, oldest), want)
	}
	right := o.server.URL
	o.server.URL = strings.Replace(right, "word", "wrd", 1)
	o.Send("held=1", blocked(1))
	o.requireAfter(3 * 24 * time.Hour)
	requireFailing("1 72h0m0s")
	o.requireAfter(2 * 24 * time.Hour)
	rig.Contains(t, o.log.String(), "giving up on a mail")

	o.SetDay(direct.Today)
	o.Send("held=1", blocked(2))
	dealtWith := o.Send("held=1", blocked(3))
	o.requireAfter(0)
	requireFailing("2 0s")
	_, err := o.ActOnBatch(t.Context(), auth.Admin, dealtWith.ID, payment.Cancel, &operator.ActionInput{Reason: "a test"})
	rig.Must(t, err)
	o.server.URL = right
	o.requireAfter(time.Minute, "ana: Payments are held")
	requireFailing("0 0s")
}

func TestABurstOfEventsSharesTwoMessages(t *testing.T) {
	o := newOffice(t)
	o.hire("ana", auth.RoleOperate)
	b := o.Send("settled=3", rig.Pix(1, direct.Today), rig.Pix(2, direct.Today), rig.Pix(3, direct.Today))
	o.requireAfter(0)
	const told = "ana: Money came back"
	for _, e := range o.Entries(b) {
		_, err := o.Act(t.Context(), auth.Admin, e.ID().String(), payment.Return, &operator.ActionInput{Reason: "a test"})
		rig.Must(t, err)
		o.requireAfter(time.Minute, told)
	}
	o.requireAfter(15*time.Minute, told, told)
	o.requireAfter(time.Hour, told, told)
	taken := o.server.Taken()
	rig.Equal(t, "the two have one id", taken[0].Header.Get("Message-ID") == taken[1].Header.Get("Message-ID"), false)
}

func TestTheInstitutionIsToldOfACustomersBatchOnlyWhileItCanAct(t *testing.T) {
	o := newOffice(t)
	payer := rig.CNPJ(1)
	_, err := o.SaveCustomer(t.Context(), auth.Admin, "acme", view.CustomerSettings{Payers: []string{payer}})
	rig.Must(t, err)
	sender := o.hire("ana", auth.RoleSubmit, func(p *account.Person) { p.Customer = "acme" })
	approver := o.hire("bia", auth.RoleApprove)
	o.hire("caio", auth.RoleOperate)
	o.hire("limited", auth.RoleOperate, func(p *account.Person) { p.Payers = []string{rig.Payer} })
	o.SendAs(sender, payer, "held=1", blocked(1))
	const held, awaits = "caio: acme: Payments are held", "bia: acme: A batch awaits your signature"
	o.requireAfter(0, held)

	_, err = o.SaveCustomer(t.Context(), auth.Admin, "acme", view.CustomerSettings{Payers: []string{payer}, ApprovalPolicy: account.ApprovalPolicy{AboveCents: 1}})
	rig.Must(t, err)
	b := o.SendAs(sender, payer, "held=1", rig.Pix(2, direct.Today))
	o.requireAfter(0, awaits, held)
	_, err = o.ActOnBatch(t.Context(), approver.Within(account.Scope{Customer: "acme"}), b.ID, payment.Decline, &operator.ActionInput{Reason: "a test"})
	rig.Must(t, err)
	o.requireAfter(time.Hour, "ana: A batch was declined", awaits, held)
}
