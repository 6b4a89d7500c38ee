package crash

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/crashpoint"
	"github.com/remessa/remessa/internal/testing/bankdouble"
	"github.com/remessa/remessa/internal/testing/rig"
)

var handOverSteps = []step{
	{crashpoint.FileStored, 2}, {crashpoint.FileMade, 2}, {crashpoint.FileArchived, 2}, {crashpoint.FileStaged, 2},
	{crashpoint.StagingRecorded, 2}, {crashpoint.FileRenamed, 2}, {crashpoint.HandOverRecorded, 2}, {crashpoint.DownloadRecorded, 1},
	{crashpoint.RetornoStored, 2}, {crashpoint.RecordsStored, 2}, {crashpoint.Judged, 2},
}

func (f *fileRun) handOverFaults() []fault {
	faults := killFaults(handOverSteps)
	faults[0].weight = 60 // Most kills should fall inside a hand-over, which random ones seldom do.
	return append(faults, fault{"SIGKILL at " + string(crashpoint.FileWithdrawn), 10, func(*run, int) { f.crashInAVoid() }})
}

// crashInAVoid keeps the next files staged, by taking their names in out, so that a person has time to void one.
func (f *fileRun) crashInAVoid() {
	f.clientsHeld.Lock()
	defer f.clientsHeld.Unlock()
	for _, a := range f.accounts {
		if a.channel != account.Folder {
			continue
		}
		saved := rig.Decode[account.BankAccount](f.t, f.nodes[0].Get("/accounts/"+a.name))
		for nsa := saved.NextNSA; nsa < saved.NextNSA+5; nsa++ {
			// Making a folder fails if the file got there first, and no rename replaces a folder with a file.
			if name := filepath.Join(f.folders(), a.name, "out", saved.NameFile(false, nsa, time.Time{})); os.Mkdir(name, 0o750) == nil {
				defer func() { _ = os.Remove(name) }()
			}
		}
	}
	f.voidStaged = true
	f.crashAt(crashpoint.FileWithdrawn, 1)
	f.voidStaged = false
}

const paymentsPerHandOverKill = 20

func handOverKills() int {
	if *long {
		return *longKills
	}
	return 10
}

func TestHandOverOnOneMachine(t *testing.T) {
	t.Parallel()
	f := newFileRun(t, binary(t))
	f.start(1)
	f.addCustomers()
	f.openAccounts()
	f.injectFaults(handOverKills(), paymentsPerHandOverKill)
	requireSound(t, f.check())
}

func TestHandOverOnSeveralMachines(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	f := newFileRun(t, binary(t))
	f.queues = rig.NewQueues(t, rig.AMQP(t))
	f.site.Env = append(f.site.Env, "REMESSA_AMQP_PREFIX="+f.queues.Prefix, "REMESSA_AMQP_URL="+rig.AMQP(t),
		"REMESSA_DATABASE_URL="+rig.Delayed(t, rig.Database(t), *delay))
	f.start(2)
	f.addCustomers()
	f.openAccounts()
	// This node has other folders, in which every staged file is missing. It must not take that for a hand-over.
	stranger := f.site.Start(f.binary, "REMESSA_DATA="+f.dataOf(2), "REMESSA_BANK_FOLDERS="+t.TempDir())
	f.injectFaults(handOverKills(), paymentsPerHandOverKill)
	stranger.Stop()
	requireSound(t, f.check())
}

func TestTheCheckerCatchesAHandOverThatWritesAgain(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	// The broken daemon takes a staged copy that is gone for one that was never written, as an outbox may.
	writesAgain := overlay(t, "internal/pipeline/transmit/handover.go",
		"} else if !there {\n\t\t\treturn t.recordGone(ctx, root, f, t.bySystem(nil))",
		"} else if !there {\n_ = writeSynced(root, stagedPath(f), t.Journal.OpenBlob(ctx, f.Content))")
	f := newFileRun(t, binary(t, "-race=false", "-overlay="+writesAgain))
	// A person's void, or the bank's answer to the first upload, could end the hand-over before the daemon repeats it.
	f.bank.afterFeed = nil
	f.start(1)
	f.openAccounts()
	func() {
		f.clientsHeld.Lock()
		defer f.clientsHeld.Unlock()
		f.crashAt(crashpoint.FileRenamed, 1)
		a := f.accounts[0]
		client := bankdouble.Client{Bank: a.bank, Folder: filepath.Join(f.folders(), a.name)}
		rig.Await(t, "a second upload", func() (int, bool) {
			rig.Must(t, client.Collect())
			return a.bank.Uploads(), a.bank.Uploads() > 1
		})
	}()
	requireCaught(t, f.check(), "reached the bank 2 times")
}
