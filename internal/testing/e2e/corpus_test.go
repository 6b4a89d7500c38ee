package e2e

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
)

type corpusFile struct {
	name, kind, accepted, total, cents string
	production                         bool
}

func corpusFiles(t *testing.T) (files []corpusFile) {
	t.Helper()
	for _, line := range strings.Split(strings.TrimSpace(string(rig.Read(t, rig.Corpus(t), "expected.tsv"))), "\n")[1:] {
		cells := strings.Split(line, "\t")
		files = append(files, corpusFile{cells[0], cells[1], cells[2], cells[3], cells[4], strings.Contains(line, "\tproduction")})
	}
	return files
}

func TestCorpus_Verdicts(t *testing.T) {
	t.Parallel()
	for _, f := range corpusFiles(t) {
		output, status := rig.Run(t, rig.Binary(t), nil, "check", "--json", filepath.Join(rig.Corpus(t), f.name))
		report := rig.Decode[ingest.Report](t, output)
		rig.Equal(t, f.name, fmt.Sprint(report.Kind, " ", report.Accepted), f.kind+" "+f.accepted)
		rig.Equal(t, f.name+": exit status", status, min(1, len(report.Problems)))
		if report.Accepted {
			rig.Equal(t, f.name, fmt.Sprint(report.Total, report.AmountCents), f.total+" "+f.cents)
		}
		if f.production {
			rig.Equal(t, f.name+": problems", len(report.Problems), 0)
		}
	}
}

// recordsAnswered counts the records that a retorno echoes: all but Itaú's B and J-52.
func recordsAnswered(remessa []byte) int {
	count := 0
	for line := range bytes.Lines(bytes.TrimSpace(remessa)) {
		itauDetail := string(line[:3]) == "341" && line[7] == '3'
		omitted := itauDetail && (line[13] == 'B' || line[13] == 'J' && string(line[17:19]) == "52")
		if !omitted {
			count++
		}
	}
	return count
}

func TestCorpus_FromInboxToRetorno(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	onBothBrokers(t, func(t *testing.T, env []string, _ *rig.Queues) {
		// Several of the files are one payroll in different layouts, so each gets a journal of its own.
		for _, f := range corpusFiles(t) {
			settlesInFull := f.name == "bradesco-ted.rem" || f.production && f.name != "itau-cancellations.rem"
			if f.accepted != "true" || env != nil && f.name != "bradesco-ted.rem" && f.name != "santander-bills.rem" {
				continue
			}
			site := rig.NewSite(t, "REMESSA_PAYERS=")
			if env != nil {
				site.Env = append(site.Env, rig.NewQueues(t, rig.AMQP(t)).Env()...)
			}
			daemon := site.Start(rig.Binary(t))
			remessa := rig.Read(t, rig.Corpus(t), f.name)
			site.Drop(f.name, remessa)

			retorno := site.AwaitAnswer("", ".ret", 1)
			b := daemon.Batches()[0]
			rig.Equal(t, f.name, fmt.Sprint(b.State, " ", b.Total, b.AmountCents), "complete "+f.total+" "+f.cents)
			rig.Equal(t, f.name+": records", strings.Count(retorno, "\r\n"), recordsAnswered(remessa))
			if settlesInFull {
				rig.Equal(t, f.name+": settled", b.Counts[payment.Settled], b.Total)
			}
			// Turned back into a remessa, it must pass for a sound one.
			report, err := ingest.Inspect(strings.NewReader(retorno[:142]+"1"+retorno[143:]), &ingest.Policy{}, "2000-01-01")
			rig.Must(t, err)
			rig.Equal(t, f.name+": the retorno", fmt.Sprint(report.Accepted, report.Total, report.AmountCents), "true "+f.total+" "+f.cents)
			daemon.Stop()
		}
	})
}
