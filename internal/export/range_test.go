package export_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/export"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/direct"
	"github.com/remessa/remessa/internal/testing/rig"
)

func batchOf(total, settled int) *payment.Batch {
	b := &payment.Batch{Tallies: map[payment.State]payment.Tally{payment.Settled: {Count: settled}}}
	b.Total = total
	return b
}

func TestParseRange(t *testing.T) {
	for text, want := range map[string]string{
		"": "1-50", "1-1": "1-1", "7-20": "7-20", "41-10000": "41-50",
		"0-5": "", "5-4": "", "51-60": "", "5": "", "5-": "", "1-5x": "", "1--5": "", "a-b": "", "1-99999999999999999999": "",
	} {
		r, ok := export.ParseRange(text, batchOf(50, 50))
		rig.Equal(t, text+" is a range", ok, want != "")
		if ok {
			rig.Equal(t, text, r.String(), want)
		}
	}
}

func TestMoreThan10000ReceiptsNeedRanges(t *testing.T) {
	rig.Equal(t, "with 10,000 settled", len(export.ReceiptRanges(batchOf(20_001, 10_000))), 0)
	large := batchOf(20_001, 10_001)
	rig.Equal(t, "with one more", fmt.Sprint(export.ReceiptRanges(large)), "[1-10000 10001-20000 20001-20001]")
	_, err := new(export.Exporter).Receipts(t.Context(), large, export.Range{From: 1, To: 10_001}, locale.English)
	rig.Contains(t, fmt.Sprint(err), "ask for a range")
}

func TestARangeHasOnlyItsOwnReceipts(t *testing.T) {
	s := direct.New(t)
	s.Send("settled=1", rig.Pix(9, direct.Today)) // The next batch's row numbers then differ from its sequences.
	orders := slices.Collect(rig.Many(1, 5, direct.Today, rig.Pix))
	orders[2].Date = direct.Tomorrow
	b := s.Send("settled=4 scheduled=1", orders...)
	exporter := &export.Exporter{Journal: s.Journal, Now: s.Now}

	download, err := exporter.Receipts(t.Context(), b, export.Range{From: 2, To: 4}, locale.English)
	rig.Must(t, err)
	rig.Equal(t, "its name", download.Name, "receipts-"+b.ID+"-2-4.zip")
	var archive strings.Builder
	rig.Must(t, download.Write(t.Context(), &archive))
	names, _ := rig.Unzip(t, archive.String())
	rig.Equal(t, "files", fmt.Sprint(names), "[receipt-PESSOA-EXEMPLO-2-000000003.pdf receipt-PESSOA-EXEMPLO-4-000000005.pdf]")

	_, err = exporter.Receipts(t.Context(), b, export.Range{From: 3, To: 3}, locale.English)
	rig.Contains(t, fmt.Sprint(err), "no payment in that range")
}
