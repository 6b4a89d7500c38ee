package people_test

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/auth/login"
	store "github.com/remessa/remessa/internal/journal/people"
	"github.com/remessa/remessa/internal/kit/throttle"
	"github.com/remessa/remessa/internal/operator/people"
	"github.com/remessa/remessa/internal/testing/direct"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

type site struct {
	*direct.Site
	people *people.Service
	login  *login.Service
}

func newSite(t *testing.T) *site {
	t.Parallel()
	s := direct.New(t)
	return &site{
		Site: s, people: people.New(people.Editor{Journal: s.Journal, Now: s.Now, Log: s.Log}, s.Gate),
		login: &login.Service{Store: s.Journal, Throttle: &throttle.Throttle{}, Tokens: func() []auth.Token { return nil }, Now: s.Now},
	}
}

func settings(name string, role auth.Role) people.Settings {
	return people.Settings{Identity: login.Identity{Name: name, Email: name + "@example.com"}, Role: role}
}

func (s *site) invite(of splitter.CustomerName, given people.Settings) people.Result {
	s.T.Helper()
	invited, err := s.people.Invite(s.T.Context(), auth.Admin.Within(account.Scope{Customer: of}), given, "")
	rig.Must(s.T, err)
	return invited
}

func (s *site) enrolment(link string) login.Enrolment {
	_, secret, _ := strings.Cut(link, "?link=")
	e := login.Enrolment{Link: secret, NewPassword: login.NewPassword{Password: rig.Password, Again: rig.Password}, CodeSecret: login.NewCodeSecret()}
	e.Code = rig.Code(s.T, e.CodeSecret, s.Time)
	return e
}

func (s *site) add(of splitter.CustomerName, given people.Settings) *account.Person {
	s.T.Helper()
	p, err := s.login.Enrol(s.T.Context(), s.enrolment(s.invite(of, given).Link))
	rig.Must(s.T, err)
	return p
}

// nextAttempt moves on to the next code, and returns a right attempt from an address.
func (s *site) nextAttempt(p *account.Person, from byte) login.Attempt {
	s.Time = s.Time.Add(30 * time.Second)
	return login.Attempt{Email: p.Email, Password: rig.Password, Code: rig.Code(s.T, p.Login.CodeSecret, s.Time), From: netip.AddrFrom4([4]byte{192, 0, 2, from})}
}

func (s *site) check(a login.Attempt) string {
	_, err := s.login.Check(s.T.Context(), a)
	if failure, failed := errors.AsType[*login.Failure](err); failed {
		return string(failure.Entry.Action)
	}
	if errors.As(err, new(*throttle.Refusal)) {
		return "throttled"
	}
	rig.Must(s.T, err)
	return "in"
}

func TestSigningInNeedsThePasswordAndAnUnusedCode(t *testing.T) {
	s := newSite(t)
	ana := s.add("", settings("ana", auth.RoleRead))
	a := login.Attempt{Email: ana.Email, Password: rig.Password, Code: rig.Code(t, ana.Login.CodeSecret, s.Time)}
	rig.Equal(t, "the code of the enrolment", s.check(a), "gave a wrong code")

	for i, c := range []struct {
		change func(*login.Attempt)
		want   string
	}{
		{func(a *login.Attempt) { a.Email = "bia@example.com" }, "gave an unknown e-mail address"},
		{func(a *login.Attempt) { a.Password += "!" }, "gave a wrong password"},
		{func(a *login.Attempt) { a.Code = "" }, "gave a wrong code"},
		{func(a *login.Attempt) { a.Code = rig.Code(t, ana.Login.CodeSecret, s.Time.Add(-time.Minute)) }, "gave a wrong code"},
		{func(a *login.Attempt) { a.Email, a.Code = " ANA@example.com", a.Code[:3]+" "+a.Code[3:] }, "in"},
		{func(a *login.Attempt) { a.Password = strings.ReplaceAll(a.Password, "ã", "a\u0303") }, "in"},
	} {
		a = s.nextAttempt(ana, byte(i))
		c.change(&a)
		rig.Equal(t, fmt.Sprint("attempt ", i), s.check(a), c.want)
	}
	rig.Equal(t, "the same code again", s.check(a), "gave a wrong code")

	invited := s.invite("", settings("caio", auth.RoleRead))
	rig.Equal(t, "someone with no password", s.check(login.Attempt{Email: invited.Email}), "gave a wrong password")
}

func TestGuessesAreThrottledWithoutLockingTheOwnerOut(t *testing.T) {
	s := newSite(t)
	ana := s.add("", settings("ana", auth.RoleRead))
	for range 5 {
		rig.Equal(t, "a guess", s.check(login.Attempt{Email: ana.Email, From: s.nextAttempt(ana, 1).From}), "gave a wrong password")
	}
	a := s.nextAttempt(ana, 1)
	rig.Equal(t, "from the stranger's address", s.check(a), "throttled")
	a.Device = login.NewDevice(&account.Person{Login: account.Login{CodeSecret: login.NewCodeSecret()}})
	rig.Equal(t, "with another's device", s.check(a), "throttled")
	a.Device = login.NewDevice(ana)
	rig.Equal(t, "with her own device", s.check(a), "in")
	rig.Equal(t, "from another address", s.check(s.nextAttempt(ana, 2)), "in")

	for from := range byte(5) {
		a := s.nextAttempt(ana, 10+from)
		a.Code = "x"
		rig.Equal(t, "a guess at the code", s.check(a), "gave a wrong code")
	}
	rig.Equal(t, "a sixth code, from a sixth address", s.check(s.nextAttempt(ana, 20)), "throttled")
}

func TestALinkWorksOnceAndOnlyWhileItIsTheLatest(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	use := func(link string) error {
		e := s.enrolment(link)
		e.Identity = login.Identity{Name: "First", Email: "first@example.com"}
		_, err := s.login.Enrol(ctx, e)
		return err
	}
	first, err := s.login.FirstLink(ctx, "")
	rig.Must(t, err)
	invited := s.invite("", settings("ana", auth.RoleRead))
	rig.Equal(t, "the first link, once there are people", use(first), error(store.ErrNoLink))

	reset, err := s.people.Reset(ctx, auth.Admin, invited.ID)
	rig.Must(t, err)
	rig.Equal(t, "a replaced link", use(invited.Link), error(store.ErrNoLink))
	for want, change := range map[string]func(*login.Enrolment){
		"at least 12":   func(e *login.Enrolment) { e.Password = "curta é ela" },
		"easy to guess": func(e *login.Enrolment) { e.Password = "abababababab" },
		"differ":        func(e *login.Enrolment) { e.Again = "" },
		"not the code":  func(e *login.Enrolment) { e.CodeSecret, e.Code = "AAAAAAAA", rig.Code(t, "AAAAAAAA", s.Time) },
	} {
		e := s.enrolment(reset.Link)
		change(&e)
		_, err := s.login.Enrol(ctx, e)
		rig.Contains(t, fmt.Sprint(err), want)
	}
	rig.Must(t, use(reset.Link))
	rig.Equal(t, "a used link", use(reset.Link), error(store.ErrNoLink))
	ana, err := s.people.Person(ctx, auth.Admin, invited.ID)
	rig.Must(t, err)
	rig.Equal(t, "who she is", ana.Identity, invited.Identity)

	removed, elsewhere, late := s.invite("", settings("bia", auth.RoleRead)), s.invite("", settings("caio", auth.RoleRead)), s.invite("", settings("davi", auth.RoleRead))
	rig.Must(t, s.people.Remove(ctx, auth.Admin, removed.ID))
	rig.Equal(t, "a removed person's link", use(removed.Link), error(store.ErrNoLink))
	caio, err := s.Journal.Person(ctx, elsewhere.ID)
	rig.Must(t, err)
	caio.Login = account.Login{Issuer: "https://id.example.com", Subject: "caio"}
	rig.Must(t, s.Journal.SavePerson(ctx, caio))
	rig.Equal(t, "the link of someone who has come in through a provider", use(elsewhere.Link), error(store.ErrNoLink))
	s.Time = s.Time.Add(login.LinkLife)
	rig.Equal(t, "an expired link", use(late.Link), error(store.ErrNoLink))
}

func TestWhateverAddsAnApproverWaitsForASignature(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	limited := settings("ana", auth.RoleApprove)
	limited.Limits = account.Limits{Payers: []string{rig.CNPJ(1), rig.CNPJ(2)}, HidePayroll: true}
	ana, bia := s.add("", limited), s.add("", settings("bia", auth.RoleRead))
	s.RequireApproval(100)

	for _, c := range []struct {
		what   string
		change func(*people.Settings)
		waits  bool
	}{
		{"another address", func(to *people.Settings) { to.Email = "other@example.com" }, true},
		{"every payer", func(to *people.Settings) { to.Payers = nil }, true},
		{"another payer", func(to *people.Settings) { to.Payers = []string{rig.CNPJ(3)} }, true},
		{"payrolls", func(to *people.Settings) { to.HidePayroll = false }, true},
		{"fewer payers", func(to *people.Settings) { to.Payers = []string{rig.CNPJ(1)} }, false},
	} {
		to := limited
		c.change(&to)
		result, err := s.people.Change(ctx, auth.Admin, ana.ID, to)
		rig.Must(t, err)
		rig.Equal(t, c.what+" waits", result.Waiting != nil, c.waits)
	}
	promoted, err := s.people.Change(ctx, auth.Admin, bia.ID, settings("bia", auth.RoleApprove))
	rig.Must(t, err)
	rig.Equal(t, "a promotion waits", promoted.Waiting != nil, true)
	rig.Equal(t, "a reader's invitation waits", s.invite("", settings("caio", auth.RoleRead)).Waiting != nil, false)

	reset, err := s.people.Reset(ctx, auth.Admin, ana.ID)
	rig.Must(t, err)
	for _, waiting := range []people.Result{reset, s.invite("", settings("davi", auth.RoleApprove))} {
		rig.Equal(t, waiting.Name+" waits", waiting.Waiting != nil, true)
		rig.Equal(t, "the link that its author sees", waiting.Link, "")
	}
	rig.Equal(t, "before her reset is signed", s.check(s.nextAttempt(ana, 1)), "in")
	rig.Must(t, s.people.Remove(ctx, auth.Admin, ana.ID))
	rig.Equal(t, "once removed", s.check(s.nextAttempt(ana, 1)), "gave an unknown e-mail address")
}

func TestWhoeverMadeATokenThatSendsCannotBecomeAnApprover(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	ana := s.add("", settings("ana", auth.RoleOperate))
	addToken := func(maker auth.Actor, name string, grant account.Grant) string {
		token, err := s.Tokens.Add(ctx, maker, account.Institution, view.TokenRequest{Name: name, Grant: grant}, "")
		rig.Must(t, err)
		return token.Secret
	}
	addToken(auth.Admin, "anothers", account.Grant{Role: "submit"})
	addToken(auth.ActorOf(ana), "reads", account.Grant{Role: "read"})
	addToken(auth.ActorOf(ana), "her-own", account.Grant{Role: "submit", Person: ana.ID})
	authenticator := &auth.Authenticator{Store: s.Journal, Now: s.Now, Tokens: s.login.Tokens}
	script, err := authenticator.Identify(ctx, auth.Credentials{Token: addToken(auth.ActorOf(ana), "script", account.Grant{Role: "operate"})})
	rig.Must(t, err)
	addToken(script, "erp", account.Grant{Role: "submit"})

	approver := settings("ana", auth.RoleApprove)
	_, err = s.people.Change(ctx, auth.Admin, ana.ID, approver)
	_, kept, _ := strings.Cut(fmt.Sprint(err), "revoke these first: ")
	rig.Equal(t, "the tokens in the way", kept, "erp, script")

	rig.Must(t, s.Tokens.Revoke(ctx, auth.Admin, account.Institution, "script"))
	rig.Must(t, s.people.Remove(ctx, auth.Admin, ana.ID))
	_, err = s.people.Invite(ctx, auth.Admin, approver, "")
	rig.Contains(t, fmt.Sprint(err), "revoke these first: erp")
	rig.Must(t, s.Tokens.Revoke(ctx, auth.Admin, account.Institution, "erp"))
	s.invite("", approver)
}

func TestNobodyElseSeesAllOfANewApproversLink(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	first, last := auth.Actor{Name: "first", Role: auth.RoleApprove}, auth.Actor{Name: "last", Role: auth.RoleApprove}
	s.OnHost = []auth.Actor{auth.Admin, first, last}
	s.SetPolicy(account.ApprovalPolicy{AboveCents: 100, Signatures: 2})
	sign := func(result people.Result, err error) {
		t.Helper()
		rig.Must(t, err)
		shown, err := s.Gate.Sign(ctx, first, result.Waiting.ID, "")
		rig.Must(t, err)
		rig.Equal(t, "what the first signer sees", shown.FirstHalf+shown.SecondHalf, "")
		rig.Contains(t, fmt.Sprintf("%s", shown.Changes), result.Email)
		shown, err = s.Gate.Sign(ctx, last, result.Waiting.ID, "")
		rig.Must(t, err)
		authors, err := s.Gate.Change(ctx, auth.Admin, result.Waiting.ID)
		rig.Must(t, err)
		rig.Equal(t, "what each sees of the other's half", shown.FirstHalf+authors.SecondHalf+result.Link, "")
		for _, half := range []string{authors.FirstHalf, "?link=" + shown.SecondHalf} {
			_, err = s.login.Enrol(ctx, s.enrolment(half))
			rig.Equal(t, "half a link", err, error(store.ErrNoLink))
		}
		p, err := s.login.Enrol(ctx, s.enrolment(authors.FirstHalf+shown.SecondHalf))
		rig.Must(t, err)
		rig.Equal(t, "who gets in", p.Email+" "+p.Role, result.Email+" approve")
	}
	ana := s.invite("", settings("ana", auth.RoleApprove))
	sign(ana, nil)
	sign(s.people.Reset(ctx, auth.Admin, ana.ID))

	// Whoever invites a reader sees the link, and may be who has enrolled.
	bia := s.add("", settings("bia", auth.RoleRead))
	sign(s.people.Change(ctx, auth.Admin, bia.ID, settings("bia", auth.RoleApprove)))
	rig.Equal(t, "with the reader's password and codes", s.check(s.nextAttempt(bia, 1)), "gave a wrong code")
}

func TestADoubleClickOnSignNeitherLosesALinkNorShowsAMailedOne(t *testing.T) {
	s, signer := newSite(t), auth.Actor{Name: "signer", Role: auth.RoleApprove}
	s.OnHost = []auth.Actor{auth.Admin, signer}
	s.SetPolicy(account.ApprovalPolicy{AboveCents: 100})
	clickTwice := func(name string) (link string, mailed bool) {
		id := s.invite("", settings(name, auth.RoleApprove)).Waiting.ID
		first, err := s.Gate.Sign(t.Context(), signer, id, "a form")
		rig.Must(t, err)
		second, err := s.Gate.Sign(t.Context(), signer, id, "a form")
		rig.Must(t, err)
		rig.Equal(t, "the second page", second.Issued, first.Issued)
		authors, err := s.Gate.Change(t.Context(), auth.Admin, id)
		rig.Must(t, err)
		return authors.FirstHalf + second.SecondHalf, second.LinkMailed
	}
	link, _ := clickTwice("ana")
	_, err := s.login.Enrol(t.Context(), s.enrolment(link))
	rig.Must(t, err)

	mails := 0
	s.Gate.MailLink = func(context.Context, account.PersonID, string) bool {
		mails++
		return mails == 1
	}
	link, mailed := clickTwice("bia")
	rig.Equal(t, "link, mailed, mails", fmt.Sprintf("%q %t %d", link, mailed, mails), `"" true 1`)
}

func TestACustomersPersonManagesItsOwnPeopleOnly(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	for i, name := range []splitter.CustomerName{"acme", "beta"} {
		_, err := s.SaveCustomer(ctx, auth.Admin, name, view.CustomerSettings{Payers: []string{rig.CNPJ(i)}})
		rig.Must(t, err)
	}
	ana := s.add("acme", settings("ana", auth.RoleOperate))
	actor := auth.ActorOf(ana).Within(account.Scope{Customer: "beta"})
	invited, err := s.people.Invite(ctx, actor, settings("bia", auth.RoleRead), "")
	rig.Must(t, err)
	rig.Equal(t, "whose she is", invited.Customer, "acme")

	for _, other := range []people.Result{s.invite("beta", settings("caio", auth.RoleRead)), s.invite("", settings("davi", auth.RoleRead))} {
		_, resetErr := s.people.Reset(ctx, actor, other.ID)
		_, changeErr := s.people.Change(ctx, actor, other.ID, other.Settings)
		for _, err := range []error{resetErr, changeErr, s.people.Remove(ctx, actor, other.ID)} {
			rig.Equal(t, other.Name+" is not found", errors.Is(err, people.ErrNoPerson), true)
		}
	}
	list, err := s.people.List(ctx, actor)
	rig.Must(t, err)
	rig.Equal(t, "her list", len(list), 2)
	rig.Contains(t, fmt.Sprint(s.people.Remove(ctx, actor, ana.ID)), "themselves")

	for want, change := range map[string]func(*people.Settings){
		"payers: " + rig.CNPJ(1) + " is not one": func(to *people.Settings) { to.Payers = []string{rig.CNPJ(1)} },
		"payers: entry 1":                        func(to *people.Settings) { to.Payers = []string{"123"} },
		"in use":                                 func(to *people.Settings) { to.Email = "Caio@example.com" },
		"email: ":                                func(to *people.Settings) { to.Email = "Eva <eva@example.com>" },
		"name: ":                                 func(to *people.Settings) { to.Name = "Eva\nBcc: x" },
		"role: ":                                 func(to *people.Settings) { to.Role = "metrics" },
	} {
		to := settings("eva", auth.RoleRead)
		change(&to)
		_, err := s.people.Invite(ctx, actor, to, "")
		rig.Contains(t, fmt.Sprint(err), want)
	}

	_, err = s.people.List(ctx, auth.Actor{Name: "acme/erp", Role: auth.RoleOperate, Customer: "acme"})
	rig.Equal(t, "a customer's token", err, error(auth.ErrPeopleOnly))
	ana.HidePayroll = true
	_, err = s.people.List(ctx, auth.ActorOf(ana))
	rig.Equal(t, "someone with a limit", err, error(auth.ErrLimited))
}

func TestAnInvitationSentTwiceIsOne(t *testing.T) {
	s := newSite(t)
	invite := func() (people.Result, error) {
		return s.people.Invite(t.Context(), auth.Admin, settings("ana", auth.RoleRead), "one form")
	}
	var clicks [8]people.Result
	var failures [len(clicks)]error
	var all sync.WaitGroup
	for i := range clicks {
		all.Go(func() { clicks[i], failures[i] = invite() })
	}
	all.Wait()
	rig.Must(t, errors.Join(failures[:]...))
	for _, click := range clicks {
		rig.Equal(t, "the link", click.Link, clicks[0].Link)
	}
	_, err := s.login.Enrol(t.Context(), s.enrolment(clicks[0].Link))
	rig.Must(t, err)

	rig.Must(t, s.people.Remove(t.Context(), auth.Admin, clicks[0].ID))
	_, err = invite()
	rig.Equal(t, "the old form is refused", errors.Is(err, store.ErrNoLink), true)
	left, err := s.people.List(t.Context(), auth.Admin)
	rig.Must(t, err)
	rig.Equal(t, "people", len(left), 0)
}
