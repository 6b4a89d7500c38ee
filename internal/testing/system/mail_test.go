package system

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/emersion/go-smtp"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

func TestMail_FollowsABatchToItsBank(t *testing.T) {
	t.Parallel()
	onBothJournals(t, func(t *testing.T, env ...string) {
		server := rig.NewMailServer(t)
		w := newFilePayer(t, append(env, server.Env()...)...)
		w.AddPerson("", "Ana", "operate")
		approver := w.AddPerson("", "Bia", "approve")
		w.SaveCustomer(http.StatusCreated, "other", rig.CNPJ(2))
		w.AddPerson("other", "Stranger", "operate")
		w.saveMain(http.StatusCreated, 11)
		w.restart("REMESSA_APPROVAL_ABOVE_CENTS=1", "REMESSA_PUBLIC_URL=https://pay.example.com/")
		approver.URL = w.URL
		var told []string
		await := func(line string) {
			t.Helper()
			told = append(told, line)
			server.Await(told...)
		}

		w.Invite(http.StatusAccepted, "", "Caio", "approve")
		await("bia: A change awaits your signature")

		declined := w.order(rig.Remessa(t, 1, rig.TED(1, today), rig.TED(2, today)))
		await("bia: A batch awaits your signature")
		rig.Contains(t, server.Taken()[1].Body, "\nhttps://pay.example.com/console/batches/"+declined+"\n")
		approver.Act(http.StatusOK, "/remittances/"+declined+"/decline")
		await("ana: A batch was declined")

		id := w.order(rig.Remessa(t, 2, rig.TED(3, today), rig.TED(4, today)))
		await("bia: A batch awaits your signature")
		approver.Act(http.StatusOK, "/remittances/"+id+"/approve")
		await("ana: A bank file is ready")
		file := fmt.Sprint("/bank-files/", w.makeFiles()[0].FileID)
		w.clock.Advance(20 * time.Minute)
		await("ana: A bank file has not left")
		w.Act(http.StatusOK, file+"/download")
		w.Act(http.StatusOK, file+"/again")
		await("bia: A bank file awaits your signature")
		w.clock.Set(string(tomorrow) + " 12:01")
		await("ana: The bank is silent")

		for _, m := range server.Taken() {
			_, link, _ := strings.Cut(m.Body, "https://pay.example.com")
			w.Get(strings.Fields(link)[0])
			for _, private := range []string{w.Payments(id)[0].Payee(), rig.CPF(3), "R$", "a test"} {
				rig.Equal(t, m.Subject+" has "+private, strings.Contains(m.Subject+m.Body, private), false)
			}
		}
	})
}

func TestMail_ANewApproversLinkGoesToThemOrElseInHalves(t *testing.T) {
	t.Parallel()
	server := rig.NewMailServer(t)
	w := newWorld(t, newClock(), append(server.Env(), namedTokens, "REMESSA_APPROVAL_ABOVE_CENTS=1")...)
	caio := w.Invite(http.StatusAccepted, "", "Caio", "approve")
	rig.Equal(t, "the links that others see", caio.Link+w.as("bia").Sign(caio.PendingChange).Link, "")
	server.Await("caio: [sandbox] Your link to sign in as an approver")
	caio.Link = linkPattern.FindString(server.Taken()[0].Body)
	w.Accept(caio).Get("/remittances")

	server.Refuse(func(string) error { return &smtp.SMTPError{Code: 451, Message: "try later"} })
	w.Accept(w.as("bia").Sign(w.Invite(http.StatusAccepted, "", "Eva", "approve").PendingChange)).Get("/remittances")

	ivo := w.Invite(http.StatusAccepted, "", "Ivo", "approve")
	ivo.Link = ivo.PendingChange.FirstHalf + clickTwice(t, w.as("bia"), "/console/changes/"+string(ivo.PendingChange.ID)+"/approve", url.Values{})
	w.Accept(ivo).Get("/remittances")
}

func TestMail_AStalledServerDelaysNothingAndTwoNodesSendOnce(t *testing.T) {
	t.Parallel()
	server := rig.NewMailServer(t)
	env := slices.Concat(server.Env(), rig.NewQueues(t, rig.AMQP(t)).Env(), []string{"REMESSA_DATABASE_URL=" + rig.Database(t)})
	w := newWorld(t, newClock(), env...)
	w.AddPerson("", "Ana", "operate")
	stalled, giveUp := make(chan struct{}), make(chan struct{})
	noteStalled := sync.OnceFunc(func() { close(stalled) })
	server.Refuse(func(string) error {
		noteStalled()
		select {
		case <-giveUp:
		case <-t.Context().Done():
		}
		return &smtp.SMTPError{Code: 451, Message: "try later"}
	})
	w.send("held=1", instruction(cnab.IncludeBlocked, rig.Pix(1, today)))
	<-stalled
	w.send("settled=1 held=1", rig.Pix(2, today), instruction(cnab.IncludeBlocked, rig.Pix(3, today)))
	w.restart()

	close(giveUp)
	rig.Await(t, "the metric", func() (string, bool) {
		metrics := w.Get("/metrics")
		return metrics, strings.Contains(metrics, "\nremessa_mail_waiting 2\n")
	})
	other := newWorld(t, w.clock, env...)
	server.Refuse(nil)
	w.clock.Advance(time.Hour)
	const held = "ana: [sandbox] Payments are held"
	server.Await(held, held)
	other.stop()
	w.stop()
	rig.Equal(t, "messages, once both nodes have stopped", len(server.Taken()), 2)
}
