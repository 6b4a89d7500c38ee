package system

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/daemon"
	"github.com/remessa/remessa/internal/testing/rig"
)

// withFolders returns a world with two customers, and the folders of each.
func withFolders(t *testing.T, env ...string) (w *world, acme, beta *rig.Site) {
	t.Helper()
	w, _ = withBank(t, env...)
	w.AddCustomer("acme", rig.CNPJ(1))
	w.AddCustomer("beta", rig.CNPJ(2))
	return w, w.Of("acme").AwaitFolders(), w.Of("beta").AwaitFolders()
}

// pass returns once an inbox has looked at everything that is in it now.
func pass(site *rig.Site) {
	name := rig.Name()
	site.Drop(name, []byte("not a remessa"))
	site.AwaitAnswer(name, ".rejected.txt", 1)
}

func write(t *testing.T, path string, content []byte) {
	t.Helper()
	rig.Must(t, os.MkdirAll(filepath.Dir(path), 0o750))
	rig.Must(t, os.WriteFile(path, content, 0o600))
	rig.Must(t, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
}

func TestFolders_EachCustomerHasItsOwn(t *testing.T) {
	t.Parallel()
	for _, journal := range []string{"sqlite", "postgresql"} {
		t.Run(journal, func(t *testing.T) {
			t.Parallel()
			var env []string
			if journal == "postgresql" {
				env = append(rig.NewQueues(t, rig.AMQP(t)).Env(), "REMESSA_DATABASE_URL="+rig.Database(t))
			}
			w, acme, beta := withFolders(t, env...)
			for i, site := range []*rig.Site{acme, beta} {
				site.Drop("folha.rem", rig.RemessaOf(t, rig.CNPJ(1+i), 1, rig.Pix(i, today)))
				site.Drop("neighbour.rem", rig.RemessaOf(t, rig.CNPJ(2-i), 2, rig.Pix(9, today)))
				rig.Contains(t, site.AwaitAnswer("folha.", ".ret", 1), rig.CNPJ(1+i))
				site.AwaitAnswer("folha.", ".report.json", 1)
				rig.Contains(t, site.AwaitAnswer("neighbour.", ".rejected.txt", 1), "one of the payers")
				site.AwaitEmptyInbox()
			}
			rig.Equal(t, "answers", fmt.Sprint(len(w.Answers("", "")), len(acme.Answers("", "")), len(beta.Answers("", ""))), "0 3 3")
			rig.Equal(t, "batches", len(w.Batches()), 2)
		})
	}
}

func TestFolders_FollowTheCustomersSettings(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	w.passInbox()
	rig.Equal(t, "folders made for no customer", len(rig.List(w.Dir, "customers", "")), 0)
	w.AddCustomer("acme", rig.CNPJ(1))
	acme := w.Of("acme").AwaitFolders()
	w.SaveCustomer(http.StatusOK, "acme", rig.CNPJ(1), `"disabled": true`)
	acme.Drop("folha.rem", rig.RemessaOf(t, rig.CNPJ(3), 1, rig.Pix(1, today)))
	for range 3 {
		w.passInbox()
	}
	rig.Equal(t, "what a disabled customer has", fmt.Sprint(rig.List(acme.Inbox, "", ""), acme.Answers("", "")), "[folha.rem] []")
	w.SaveCustomer(http.StatusOK, "acme", rig.CNPJ(3))
	acme.AwaitAnswer("folha.", ".ret", 1)
}

func TestFolders_AFileInASubFolderIsAnsweredOnce(t *testing.T) {
	t.Parallel()
	w, acme, beta := withFolders(t)
	sites := []*rig.Site{w.Site, acme, beta}
	// All six have the same name and time.
	for _, site := range sites {
		write(t, site.Inbox+"/2027/folha.json", rig.JSONBatch("a", 1, 1))
		write(t, site.Inbox+"/2027/jan/folha.json", rig.JSONBatch("a", 1, 1))
	}
	for _, site := range sites {
		rig.Contains(t, site.AwaitAnswer("folha.", ".rejected.txt", 2), "sub-folder")
	}
	w.restart()
	for _, site := range sites {
		pass(site)
		pass(site)
		rig.Equal(t, "answers", len(site.Answers("folha.", "")), 2)
	}
	rig.Equal(t, "batches", len(w.Batches()), 0)
	rig.Must(t, os.Rename(acme.Inbox+"/2027/folha.json", acme.Inbox+"/folha.json"))
	acme.AwaitAnswer("folha.", ".report.json", 1)
}

func TestInbox_DoesNotAnswerAnOutboxInsideIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	w.Outbox = w.Inbox + "/answers"
	w.restart("REMESSA_OUTBOX=" + w.Outbox)
	w.passInbox()
	write(t, w.Inbox+"/sub/a.rem", nil)
	w.AwaitAnswer("a.", ".rejected.txt", 1)
	w.passInbox()
	rig.Equal(t, "answers", len(w.Answers("", ".txt")), 3)
}

func TestFolders_LinksLeadNowhere(t *testing.T) {
	t.Parallel()
	w, acme, beta := withFolders(t)
	// It names no payer, so it would be paid as whoever's inbox it were found in.
	theirs := beta.Inbox + "/.kept/folha.json"
	write(t, theirs, rig.JSONBatch("theirs", 1, 1))
	rig.Must(t, os.Symlink(theirs, acme.Inbox+"/soft.json"))
	rig.Must(t, os.Symlink("../../beta/inbox/.kept", acme.Inbox+"/sub"))
	rig.Must(t, os.Symlink("../../beta/inbox/.kept", acme.Inbox+"/.claimed-1000000000000-aaaaaaaa"))
	rig.Must(t, syscall.Mkfifo(acme.Inbox+"/.claimed-1000000000000-bbbbbbbb", 0o600))
	rig.Must(t, os.Link(theirs, acme.Inbox+"/hard.json"))
	rig.Contains(t, acme.AwaitAnswer("hard.", ".rejected.txt", 1), "hard link")
	pass(acme)
	rig.Equal(t, "answers", len(acme.Answers("", ".txt")), 2)
	rig.Equal(t, "hard links left", len(rig.List(acme.Inbox, "hard", "")), 0)

	w.stop()
	rig.Must(t, os.Rename(acme.Inbox, acme.Inbox+".old"))
	rig.Must(t, os.Symlink("../beta/inbox/.kept", acme.Inbox))
	rig.Must(t, os.Symlink("beta", w.CustomerFolders()+"/gamma"))
	w.restart()
	w.AddCustomer("gamma", rig.CNPJ(3))
	for _, name := range []string{"acme", "gamma"} {
		w.log.Await(t, `cannot list the inbox; trying again" customer=`+name)
	}
	rig.Equal(t, "batches", len(w.Batches()), 0)
	rig.Equal(t, "the neighbour's file", string(rig.Read(t, theirs)), string(rig.JSONBatch("theirs", 1, 1)))
	w.AwaitStatus("/health", http.StatusOK)

	rig.Must(t, os.Remove(acme.Inbox))
	pass(acme)
}

func TestFolders_ABrokenOutboxDelaysNobodyElse(t *testing.T) {
	t.Parallel()
	w, acme, beta := withFolders(t)
	rig.Must(t, os.Remove(acme.Outbox))
	rig.Must(t, os.Symlink("../beta/outbox", acme.Outbox))
	acme.Drop("acme.json", rig.JSONBatch("a", 1, 1))
	w.log.Await(t, `cannot write to a customer's outbox; trying again" customer=acme`)
	pass(beta)
	w.passInbox()
	w.Do(http.StatusOK, http.MethodGet, "/health", nil)
	rig.Equal(t, "answers in the neighbour's outbox", len(beta.Answers("acme", "")), 0)
	rig.Must(t, os.Remove(acme.Outbox))
	acme.AwaitAnswer("acme.", ".report.json", 1)
}

func TestFolders_AForgedClaimChangesNoResult(t *testing.T) {
	t.Parallel()
	w, acme, beta := withFolders(t)
	const claim = "/.claimed-1000000000000-aaaaaaaa"
	forge := func(site *rig.Site, claim string, files map[string][]byte) {
		for name, content := range files {
			write(t, site.Inbox+"/.new/"+name, content)
		}
		rig.Must(t, os.Rename(site.Inbox+"/.new", site.Inbox+claim))
		site.AwaitEmptyInbox()
	}
	forge(acme, claim, map[string][]byte{"a.rem": []byte("junk")})
	forge(acme, claim, map[string][]byte{"a.rem": []byte("other junk")})
	forge(beta, claim, map[string][]byte{"a.rem": []byte("junk")})
	acme.AwaitAnswer("a.", ".rejected.txt", 2)
	beta.AwaitAnswer("a.", ".rejected.txt", 1)

	forge(acme, "/.claimed-9999999999999-aaaaaaaa", map[string][]byte{"b.json": rig.JSONBatch("b", 1, 1)})
	forge(acme, "/.answered-1000000000000-aaaaaaaa-5-9-0-00", map[string][]byte{"c.json": rig.JSONBatch("c", 2, 1), "d.json": rig.JSONBatch("d", 3, 1)})
	acme.AwaitAnswer("", ".report.json", 3)
	rig.Equal(t, "duplicates", len(acme.Answers("", ".duplicate.txt")), 0)
	rig.Equal(t, "batches", len(w.Batches()), 3)
}

func TestFolders_AFloodStarvesNobody(t *testing.T) {
	t.Parallel()
	w, acme, beta := withFolders(t)
	w.stop()
	const flood = 1_000
	for i := range flood {
		write(t, fmt.Sprint(acme.Inbox, "/flood", i), rig.JSONBatch(fmt.Sprint("flood", i), i, 1))
	}
	w.restart()
	w.log.Await(t, "batch accepted")
	beta.Drop("folha.json", rig.JSONBatch("folha", flood, 1))
	w.log.Await(t, "batchId=folha")
	before, _, _ := strings.Cut(w.log.String(), "batchId=folha")
	rig.Equal(t, "it waited for the whole flood", strings.Count(before, "batch accepted") > flood, false)
}

func TestFolders_RetentionCoversCustomers(t *testing.T) {
	t.Parallel()
	w, acme, _ := withFolders(t)
	acme.Drop("new.rem", []byte("junk"))
	acme.AwaitEmptyInbox()
	kept := w.Data + "/rejected-by-customer/acme"
	write(t, kept+"/old.rem", nil)
	write(t, acme.Outbox+"/.remessa-1.tmp", nil)
	write(t, acme.Outbox+"/old.ret", nil)
	w.restart()
	rig.Await(t, "the old files to go", func() ([]string, bool) {
		left := slices.Concat(rig.List(kept, "", ""), acme.Answers(".", ""), acme.Answers("old", ""))
		return left, slices.Equal(left, []string{"new.rem", "old.ret"})
	})
}

func TestFolders_MustNotOverlapTheInstitutions(t *testing.T) {
	t.Parallel()
	site := rig.NewSite(t)
	for _, dir := range []string{site.Dir, site.Outbox + "/customers"} {
		err := daemon.ReadConfig(append(slices.Clone(site.Env), "REMESSA_CUSTOMER_FOLDERS="+dir)).Validate()
		rig.Contains(t, fmt.Sprint(err), "REMESSA_CUSTOMER_FOLDERS: must not")
	}
}
