package ingest_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

func TestText_MarksTheColumns(t *testing.T) {
	file := string(rig.Remessa(t, 1, rig.TED(1, "2027-01-05"), rig.Pix(2, "2027-01-04")))
	rig.Equal(t, "text", inspect(t, swap(file, "05012027BRL", "31022027BRL")).Text("a\x1b.rem"), `a�.rem:3:94-101: payment 1 refused (AP): payment date: found "31022027", expected a date as DDMMYYYY
    3 | …OA EXEMPLO 1              R1                  31022027BRL000000000000000000000000001001
      |                                                ^^^^^^^^

a�.rem:7: note: payments dated in the past: 1, from this one on; outside a sandbox each is refused (AP)

                          payments     amount
   lot 1, forma 41               1   R$ 10,01
   lot 2, forma 45               1   R$ 10,02
   ted                           1   R$ 10,01
   pix                           1   R$ 10,02
   total                         2   R$ 20,03

a�.rem: a payment remessa for bank 237, in Bradesco's layout; accepted, but with 1 of 2 refused
`)
}

func TestReport_KeepsTheFilesFaultsAheadOfAnyNumberOfPayments(t *testing.T) {
	file := string(rig.Remessa(t, 1, slices.Collect(rig.Many(1, 150, "2027-01-05", rig.TED))...))
	report := inspect(t, strings.ReplaceAll(swap(file, "000001000304", "000001000305"), "BRL", "USD"))
	rig.Equal(t, "the first problem", report.Problems[0].Field, "file record count")
	rig.Equal(t, "listed", len(report.Problems), 101)
	rig.Equal(t, "not listed", report.MoreProblems, 50)
}

func TestInspect_SaysWhatTheRailWouldRefuse(t *testing.T) {
	noTEDs := func(o *splitter.Details) *splitter.Refusal {
		if o.Payment.Method == splitter.TED {
			return &splitter.Refusal{Code: "AD", Reason: "no TEDs"}
		}
		return nil
	}
	file := rig.Remessa(t, 1, rig.Pix(1, "2027-01-05"), rig.TED(2, "2027-01-05"))
	report, err := ingest.Inspect(bytes.NewReader(file), &ingest.Policy{Screen: noTEDs}, "2027-01-05")
	rig.Must(t, err)
	rig.Equal(t, "problem", report.Problems[0].String(), "line 7: no TEDs")
	rig.Equal(t, "sequence", report.Problems[0].Sequence, 2)
}
