package ingest_test

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/internal/journal/search"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
)

// requireStageable inspects a file. Whatever is accepted must split into the payments that the report counts.
func requireStageable(t *testing.T, content []byte) {
	const day = "2027-01-05"
	policy := &ingest.Policy{Payers: []string{rig.Payer}}
	report, err := ingest.Inspect(bytes.NewReader(content), policy, day)
	rig.Must(t, err)
	if report.Missing.Date {
		policy.Given = format.Given{Date: day}
		report, err = ingest.Inspect(bytes.NewReader(content), policy, day)
		rig.Must(t, err)
	}
	rig.Contains(t, report.Text("name"), "name")
	if !report.Accepted {
		rig.Equal(t, "the rejection has a cause", len(report.Problems) > 0, true)
		return
	}
	b := &payment.Batch{BatchHeader: payment.BatchHeader{Batch: report.Batch(day), First: 1, Format: report.Format(), Payer: report.Payer}}
	var entries []*payment.Entry
	var cents int64
	for item, err := range report.Items(bytes.NewReader(content), day) {
		rig.Must(t, err)
		entry, err := (&payment.Rules{}).NewEntry(b, &item)
		rig.Must(t, err)
		entries, cents = append(entries, entry), cents+item.Payment.AmountCents
	}
	rig.Equal(t, "payments", len(entries), report.Total)
	rig.Equal(t, "cents", cents, report.AmountCents)
	for _, e := range entries {
		search.KeysOf(e)
	}
}

// token matches a value of JSON, CSV or XML, or a name.
var token = regexp.MustCompile(`[^<>"=;,:{}\[\]\s]+`)

// spoil replaces a few tokens and keeps the syntax, so that the reader gets as far as the values.
func spoil(content []byte, seed uint64, text string) []byte {
	random := rand.New(rand.NewPCG(seed, 0))
	values := []string{"", "0", "-1", "1e999", "1e-999", "NaN", "0.5", "4294967296", "9223372036854775807", "XFE1", "A0", "A1:", "null", "é", "\xff", text}
	for range 1 + random.IntN(3) {
		tokens := token.FindAllIndex(content, -1)
		at, other := tokens[random.IntN(len(tokens))], tokens[random.IntN(len(tokens))]
		value := []byte(values[random.IntN(len(values))])
		if random.IntN(3) == 0 {
			value = content[other[0]:other[1]]
		}
		content = slices.Concat(content[:at[0]], value, content[at[1]:])
	}
	return content
}

// quickSeeds is how many seeds an ordinary run tries.
const quickSeeds = 100

// fuzzText fuzzes a sample's bytes when the seed is zero, and otherwise its tokens.
func fuzzText(f *testing.F, name string) {
	sample := rig.Read(f, rig.Root(), "samples", name)
	f.Add(uint64(0), string(sample))
	for seed := range uint64(quickSeeds) {
		f.Add(1+seed, "x")
	}
	f.Fuzz(func(t *testing.T, seed uint64, text string) {
		requireStageable(t, []byte(text))
		requireStageable(t, spoil(sample, seed, text))
	})
}

func FuzzJSON(f *testing.F) { fuzzText(f, "batch.json") }

func FuzzCSV(f *testing.F) { fuzzText(f, "folha.csv") }

// FuzzXLSX changes the XML of one part and zips it again, since a changed byte of the zip only fails its checksum.
func FuzzXLSX(f *testing.F) {
	book := excelize.NewFile()
	style, err := book.NewStyle(&excelize.Style{CustomNumFmt: new(`[$R$-416]\ #,##0.00;[Red]\-0.00`)})
	rig.Must(f, err)
	rig.Must(f, book.SetSheetRow("Sheet1", "A1", &[]any{"Nome", "Valor", "Chave PIX", "Data"}))
	rig.Must(f, book.SetSheetRow("Sheet1", "A2", &[]any{"Ana", 1.23, "ana@example.com", "05/01/2027"}))
	rig.Must(f, book.SetSheetRow("Sheet1", "A3", &[]any{"Rui", 4200, 52998224725}))
	rig.Must(f, book.SetCellStyle("Sheet1", "B2", "B3", style))
	rig.Must(f, book.MergeCell("Sheet1", "F8", "G9"))
	rig.Must(f, book.SetColVisible("Sheet1", "H", false))
	saved, err := book.WriteToBuffer()
	rig.Must(f, err)
	archive, err := zip.NewReader(bytes.NewReader(saved.Bytes()), int64(saved.Len()))
	rig.Must(f, err)

	parts := []string{"xl/worksheets/sheet1.xml", "xl/sharedStrings.xml", "xl/styles.xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "_rels/.rels"}
	for seed := range uint64(quickSeeds) {
		f.Add(uint8(seed), seed, "x")
	}
	f.Fuzz(func(t *testing.T, part uint8, seed uint64, text string) {
		var out bytes.Buffer
		w := zip.NewWriter(&out)
		for _, file := range archive.File {
			if file.Name != parts[int(part)%len(parts)] {
				rig.Must(t, w.Copy(file))
				continue
			}
			content, err := fs.ReadFile(archive, file.Name)
			rig.Must(t, err)
			changed, err := w.CreateHeader(&zip.FileHeader{Name: file.Name})
			rig.Must(t, err)
			_, err = io.Copy(changed, bytes.NewReader(spoil(content, seed, text)))
			rig.Must(t, err)
		}
		rig.Must(t, w.Close())
		requireStageable(t, out.Bytes())
		requireStageable(t, spoil(out.Bytes(), seed, text))
	})
}
