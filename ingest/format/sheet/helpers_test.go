package sheet_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

const (
	day       = "2027-01-05"
	barcode   = "34191999900000150001090000012345671234567000"
	otherFirm = "11444777000161"
)

// dated is the policy of an upload that gives a date.
var dated = ingest.Policy{Given: format.Given{Date: day}}

func inspect(t *testing.T, content string, policy ingest.Policy) *ingest.Report {
	t.Helper()
	report, err := ingest.Inspect(strings.NewReader(content), &policy, day)
	rig.Must(t, err)
	return report
}

func itemsOf(t *testing.T, content string, report *ingest.Report) (items []splitter.Item) {
	t.Helper()
	for item, err := range report.Items(strings.NewReader(content), day) {
		rig.Must(t, err)
		items = append(items, item)
	}
	return items
}

// reading says what becomes of a file: the places of its rejections, or else each
// payment as show describes it, or the place of its refusal.
func reading(t *testing.T, content string, policy ingest.Policy, show func(*splitter.Payment) string) string {
	t.Helper()
	report, refusals := inspect(t, content, policy), map[int]string{}
	var list []string
	for _, p := range report.Problems {
		place := strings.TrimSpace(fmt.Sprint(p.Code, " ", p.Cell))
		if p.Cell == "" && p.Line > 0 {
			place += fmt.Sprint(" row ", p.Line)
		}
		if p.Rejects {
			list = append(list, "rejected "+place)
		} else if refusals[p.Sequence] == "" {
			refusals[p.Sequence] = "refused " + place
		}
	}
	if report.Accepted {
		for _, item := range itemsOf(t, content, report) {
			if item.Refusal != nil {
				list = append(list, refusals[item.Sequence])
			} else {
				list = append(list, show(&item.Payment))
			}
		}
	}
	return strings.Join(list, ", ")
}

func cents(p *splitter.Payment) string { return fmt.Sprint(p.AmountCents) }
func date(p *splitter.Payment) string  { return string(p.Date) }

func destination(p *splitter.Payment) string {
	to := p.Payee
	return strings.Join(strings.Fields(strings.Join([]string{
		string(p.Method), to.PixKey, p.QRCode, p.Barcode, to.Bank, to.ISPB, to.Branch, to.Account, string(to.AccountType),
	}, " ")), " ")
}

// A book is a workbook under construction.
type book struct {
	*excelize.File
	t *testing.T
}

const tab = "Sheet1"

// newBook has two payments, in the columns Nome, Valor, Chave PIX and Data.
func newBook(t *testing.T) book {
	b := book{excelize.NewFile(), t}
	b.row(1, "Nome", "Valor", "Chave PIX", "Data")
	b.row(2, "Ana", 1.23, "ana@example.com")
	b.row(3, "Rui", 4200, "rui@example.com")
	return b
}

func (b book) row(number int, values ...any) {
	rig.Must(b.t, b.SetSheetRow(tab, fmt.Sprint("A", number), &values))
}

func (b book) set(cell string, value any, numberFormat string) {
	rig.Must(b.t, b.SetCellValue(tab, cell, value))
	if numberFormat != "" {
		b.style(cell, &excelize.Style{CustomNumFmt: &numberFormat})
	}
}

func (b book) style(cell string, style *excelize.Style) {
	id, err := b.NewStyle(style)
	rig.Must(b.t, err)
	rig.Must(b.t, b.SetCellStyle(tab, cell, cell, id))
}

func (b book) saved() string {
	content, err := b.WriteToBuffer()
	rig.Must(b.t, err)
	return content.String()
}
