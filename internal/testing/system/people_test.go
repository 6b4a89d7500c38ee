package system

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/daemon"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/api"
)

var linkPattern = regexp.MustCompile(`/console/welcome\?link=[\w-]+`)

// nextCode is accepted after the present one has been used, since a phone's clock may be ahead.
func nextCode(t *testing.T, secret string) string {
	return rig.Code(t, secret, time.Now().Add(30*time.Second))
}

func TestBrowser_FirstRunAndSigningInWithAPassword(t *testing.T) {
	t.Parallel()
	inEachLanguage(t, func(t *testing.T, l locale.Locale) {
		w := newWorld(t, newClock(), "REMESSA_RAIL=bankfile", "REMESSA_TOKEN=", "REMESSA_PAYERS=")
		w.Token = ""
		w.Do(http.StatusUnauthorized, http.MethodGet, "/remittances", nil)
		link := linkPattern.FindString(w.printed.String())
		rig.Contains(t, w.printed.String(), w.URL+link+"\n")

		b := w.browseIn(l)
		b.open(link, l.Text("Welcome"))
		b.look("first-run")
		secret := b.evaluate(`document.getElementById("key").innerText`)
		choose := func(again string, then ...string) {
			b.fill("newPassword", rig.Password)
			b.fill("again", again)
			b.enter("code", rig.Code(t, secret, time.Now()), then...)
		}
		b.fill("name", "Ana Conceição")
		b.fill("email", "ana@example.com")
		choose("another", l.Text("the two passwords differ")[1:], secret)
		choose(rig.Password, l.Text("Sign out"), "Ana Conceição")

		b.press(l.Text("People"), l.Text("Make an invitation"))
		b.fill("name", "Bia Lima")
		b.enter("email", "bia@example.com", l.Text("Invitation open"))
		b.look("people")
		bia := w.Accept(rig.Invitation{Link: b.evaluate(`document.getElementById("link").innerText`)})
		bia.Get("/remittances")
		b.press("Bia Lima", l.Text("Remove access"))
		b.look("person")
		b.press(l.Text("Reset sign-in"), l.Text("Reset the sign-in of %v?", "Bia Lima"))
		b.look("person-reset")
		b.press(l.Text("Reset sign-in"), "welcome?link=")
		bia.Do(http.StatusUnauthorized, http.MethodGet, "/remittances", nil)
		b.press(l.Text("Remove access"), l.Text("Remove the access of %v?", "Bia Lima"))
		b.look("person-remove")
		b.press(l.Text("Remove access"), l.Text("Access removed"))
		b.press("Ana Conceição", l.Text("Your current password"))
		b.look("password")

		b.press(l.Text("Sign out"), l.Text("Your token"))
		b.fill("email", "ana@example.com")
		b.fill("password", "not her password")
		b.enter("code", nextCode(t, secret), l.Text("the e-mail address, the password or the code is wrong, or the code has been used already")[1:])
		b.look("sign-in")
		b.fill("password", rig.Password)
		b.enter("code", nextCode(t, secret), l.Text("Sign out"), "Ana Conceição")

		w.Do(http.StatusConflict, http.MethodGet, link, nil)
		w.restart()
		rig.Equal(t, "links printed", len(linkPattern.FindAllString(w.printed.String(), -1)), 1)
		rig.Contains(t, w.log.String(), "gave a wrong password")
		for _, private := range []string{"link=", "example.com", "Conceição", secret} {
			rig.Equal(t, private+" is in the log", strings.Contains(w.log.String(), private), false)
		}
	})
}

func TestPeople_AChangeHoldsOnEveryNodeAtOnce(t *testing.T) {
	t.Parallel()
	shared := append(rig.NewQueues(t, rig.AMQP(t)).Env(), "REMESSA_DATABASE_URL="+rig.Database(t))
	w := newWorld(t, newClock(), shared...)
	other := newWorld(t, w.clock, shared...)
	clickTwice(t, w.Client, "/console/people", url.Values{"name": {"Bia"}, "email": {"bia@example.com"}, "role": {"read"}})
	ana := w.AddPerson("", "Ana Souza", "operate")
	there := ana.Client
	there.URL = other.URL
	order := rig.Pix(1, tomorrow)
	id := ana.Submit(rig.Remessa(t, 1, order))
	w.AwaitCounts(id, "scheduled=1")
	rig.Contains(t, w.Get("/console/batches/"+id), "from Ana Souza")

	named := "Ana Souza (" + string(ana.ID) + ")"
	w.expect(0, "status "+id, "from "+named)
	first := rig.Decode[api.PaymentList](t, w.Get("/remittances/"+id+"/payments")).Payments[0].PaymentID
	rig.Contains(t, w.Get("/payments/"+first.String()), `"actor":"`+string(ana.ID)+`","actorName":"Ana Souza"`)
	w.expect(0, "payments "+first.String(), named)

	path := "/people/" + url.QueryEscape(string(ana.ID))
	there.Get("/people")
	w.Do(http.StatusOK, http.MethodPut, path, []byte(`{"name": "Ana Souza", "email": "ana.souza@example.com", "role": "read"}`))
	there.Do(http.StatusForbidden, http.MethodGet, "/people", nil)

	const chosen = "outra senha bem comprida"
	ana.Cookie = ana.PostForm(http.StatusSeeOther, "/console/password", url.Values{
		"password": {rig.Password}, "newPassword": {chosen}, "again": {chosen}, "code": {nextCode(t, ana.CodeSecret)},
	}).Cookies()
	there.Do(http.StatusUnauthorized, http.MethodGet, "/remittances", nil)
	there.Cookie = ana.Cookie
	there.Get("/remittances")

	removed := rig.Decode[api.PersonWithBatches](t, w.Do(http.StatusOK, http.MethodDelete, path, nil).Body)
	there.Do(http.StatusUnauthorized, http.MethodGet, "/remittances", nil)
	rig.Equal(t, "what she left", len(removed.Unfinished) == 1 && removed.Unfinished[0].BatchID == id, true)
	rig.Contains(t, w.Get("/console/batches/"+id), "from Ana Souza")
	rig.Contains(t, w.Get("/console"+path), "/console/batches/"+id)
}

func TestPeople_AnOpenSandboxClosesWithItsFirstPerson(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock(), "REMESSA_TOKEN=")
	w.Invite(http.StatusConflict, "", "Bia", "read")
	ana := w.AddPerson("", "Ana", "operate")
	w.Do(http.StatusUnauthorized, http.MethodGet, "/remittances", nil)
	ana.Get("/remittances")
	rig.Equal(t, "what was printed", w.printed.String(), "")
}

func TestPeople_TheHostRecoversAndARestoreBringsNobodyBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	ana, bia, caio := w.AddPerson("", "Ana", "approve"), w.AddPerson("", "Bia", "operate"), w.AddPerson("", "Caio", "read")
	w.restart("REMESSA_APPROVAL_ABOVE_CENTS=100")
	backup := filepath.Join(w.Dir, "backup")
	w.expect(0, "backup "+backup)

	w.Do(http.StatusOK, http.MethodDelete, "/people/"+string(caio.ID), nil)
	ana.URL = w.URL
	link := linkPattern.FindString(w.expect(0, "people reset "+ana.Email, "Give this link to Ana"))
	ana.Do(http.StatusUnauthorized, http.MethodGet, "/remittances", nil)
	ana = w.Accept(rig.Invitation{ID: ana.ID, Link: link})
	eva := w.Invite(http.StatusAccepted, "", "Eva", "approve")
	rig.Contains(t, ana.Get("/console/changes/"+string(eva.PendingChange.ID)), "Eva", eva.Email)
	bia.URL = w.URL
	bia.Do(http.StatusAccepted, http.MethodPost, "/people/"+string(ana.ID)+"/reset", nil)
	w.expect(0, "changes", "Bia ("+string(bia.ID)+") asked to give a person a new link: Ana (person:")
	rig.Equal(t, "the link that her inviter sees", eva.Link, "")
	page := ana.PostForm(http.StatusOK, "/console/changes/"+string(eva.PendingChange.ID)+"/approve", nil).Body
	rig.Contains(t, page, "Give this second half only to the approver")
	eva.Link = eva.PendingChange.FirstHalf + regexp.MustCompile(`[A-Z2-7]{26}`).FindString(page)
	w.Accept(eva).Get("/remittances")
	w.Accept(rig.Invitation{Link: linkPattern.FindString(w.expect(0, "people invite davi@example.com --name Davi --role approve"))}).Get("/remittances")
	w.expect(0, "people", "approve  active   Davi <davi@example.com>")
	rig.Contains(t, w.Get("/export/actions.csv?from=2020-01-01&to=2100-01-01"), "system:host,reset a person's sign-in", "system:host,invited a person", ",signed in,")
	w.expect(2, "people reset nobody@example.com", "nobody has the address")

	w.stop()
	journal := daemon.ReadConfig(w.Env).JournalLocation().Path
	for _, suffix := range []string{"-wal", "-shm"} {
		rig.Must(t, os.RemoveAll(journal+suffix))
	}
	rig.Must(t, os.Rename(backup, journal))
	w.restart()
	left := rig.Decode[api.PersonList](t, w.Get("/people")).People
	rig.Equal(t, "only the unchanged person is left", len(left) == 1 && left[0].ID == bia.ID, true)
}

func TestPeople_ATokenInTheSettingsEndsTheFirstLink(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock(), "REMESSA_RAIL=bankfile", "REMESSA_TOKEN=", "REMESSA_PAYERS=")
	link := linkPattern.FindString(w.printed.String())
	w.Get(link)
	w.restart("REMESSA_TOKEN=" + rand.Text())
	w.Token = ""
	w.Do(http.StatusConflict, http.MethodGet, link, nil)
}

func TestPeople_AreNamedBesideTheirIDs(t *testing.T) {
	t.Parallel()
	w, _ := withFileAccount(t, "download")
	ana, bia, caio := w.AddPerson("", "Ana", "operate"), w.AddPerson("", "Bia", "approve"), w.AddPerson("", "Caio", "approve")
	w.Do(http.StatusOK, http.MethodPut, "/policy", []byte(`{"approvalAboveCents": 1, "approvalSignatures": 2}`))
	id := ana.Submit(rig.Remessa(t, 1, rig.TED(1, today)))
	w.AwaitCounts(id, "held=1")
	rig.Contains(t, w.Get("/people/"+string(ana.ID)), `"submitterName":"Ana"`)
	bia.Act(http.StatusOK, "/remittances/"+id+"/approve")
	caio.Act(http.StatusOK, "/remittances/"+id+"/approve")
	rig.Contains(t, w.Get("/remittances"), `"approvedByName":"Caio"`)

	_, file := w.closeOne()
	ana.Act(http.StatusOK, file+"/download")
	rig.Contains(t, w.Get("/console"+file), "Taken by Ana on")
	ana.Act(http.StatusOK, file+"/again")
	rig.Contains(t, w.Get("/console"+file), "Ana asks to hand it over again")
	rig.Contains(t, bia.Act(http.StatusOK, file+"/approve-again"), `"signedByNames":["Bia"]`)

	change := "/changes/" + string(w.Invite(http.StatusAccepted, "", "Eva", "approve").PendingChange.ID)
	bia.Do(http.StatusOK, http.MethodPost, change+"/approve", nil)
	rig.Contains(t, caio.Act(http.StatusOK, change+"/decline"), `"signerNames":["Bia"]`, `"endedByName":"Caio"`)
}
