package sheet

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/splitter"
)

// The fields that are written, from left to right. Those of the template are the ones that most people need.
var (
	templateFields = []field{
		nameField, documentField, amountField, dateField, referenceField, keyField, keyTypeField,
		bankField, branchField, accountField, accountDigitField, accountTypeField, barcodeField, methodField, payerField,
		revenueField, taxpayerField, periodField, taxReferenceField, fineField, interestField, otherEntitiesField,
	}
	paymentFields = []field{
		reasonField, nameField, documentField, amountField, dateField, referenceField, keyField, keyTypeField,
		bankField, branchField, accountField, accountTypeField, barcodeField, methodField,
		ispbField, qrCodeField, txidField, purposeField, dueDateField,
		payerField, payerBankField, payerBranchField, payerAccountField, resendsField,
		revenueField, taxpayerField, periodField, taxReferenceField, principalField, fineField, interestField, otherEntitiesField, updateField,
	}
	wideFields = []field{reasonField, nameField, keyField, barcodeField}
)

func (s spellings) in(l locale.Locale) string {
	switch {
	case len(s) == 0:
		return ""
	case l == locale.Portuguese:
		return s[0]
	}
	return s[1]
}

// A Writer makes a workbook that a [Reader] reads. Text is always stored as text, so none is run as a formula.
type Writer struct {
	locale locale.Locale
	fields []field
	file   *excelize.File
	stream *excelize.StreamWriter
	styles [fieldCount]int
	rows   int
}

// NewWriter starts a workbook of payments, each with a reason. The caller closes it.
func NewWriter(l locale.Locale) (*Writer, error) { return newWriter(l, paymentFields) }

func newWriter(l locale.Locale, fields []field) (*Writer, error) {
	w := &Writer{locale: l, fields: fields, file: excelize.NewFile()}
	if err := w.start(); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (w *Writer) start() (err error) {
	const name = "remessa"
	if err := w.file.SetSheetName(w.file.GetSheetName(0), name); err != nil {
		return err
	}
	if w.stream, err = w.file.NewStreamWriter(name); err != nil {
		return err
	}
	bold, err := w.file.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err != nil {
		return err
	}
	var titles []any
	for i, f := range w.fields {
		if w.styles[f], err = w.file.NewStyle(styleFor(f)); err != nil {
			return err
		}
		width := 20.0
		if slices.Contains(wideFields, f) {
			width = 50
		}
		if err := errors.Join(w.stream.SetColStyle(i+1, i+1, w.styles[f]), w.stream.SetColWidth(i+1, i+1, width)); err != nil {
			return err
		}
		titles = append(titles, excelize.Cell{StyleID: bold, Value: headings[f].in(w.locale)})
	}
	titles = append(titles, excelize.Cell{StyleID: bold, Value: payrollHeadings.in(w.locale)})
	if err := w.stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	return w.addRow(titles)
}

// styleFor formats all but amounts and dates as text, so that zeros and barcodes survive being typed.
func styleFor(f field) *excelize.Style {
	const twoDecimals, text = 4, 49
	switch f {
	case amountField:
		return &excelize.Style{NumFmt: twoDecimals}
	case dateField, dueDateField:
		return &excelize.Style{CustomNumFmt: new("dd/mm/yyyy")}
	default:
		return &excelize.Style{NumFmt: text}
	}
}

func (w *Writer) addRow(cells []any) error {
	w.rows++
	return w.stream.SetRow("A"+strconv.Itoa(w.rows), cells)
}

// AddRemark adds a row that has only a reason, and so is not a payment.
func (w *Writer) AddRemark(text string) error { return w.addRow([]any{text}) }

// AddPayment adds a payment with the reason for which it was not paid. If it was faulty, the row is
// refused again until someone mends it, even if the fault was in something that a row does not have.
func (w *Writer) AddPayment(d *splitter.Details, reason string, faulty bool) error {
	p, payee := &d.Payment, &d.Payment.Payee
	texts := [fieldCount]string{
		reasonField: reason, nameField: payee.Name, documentField: payee.TaxID, referenceField: p.Reference, keyField: payee.PixKey,
		bankField: payee.Bank, ispbField: payee.ISPB, branchField: payee.Branch, accountField: payee.Account,
		accountTypeField: cmp.Or(accountTypes[payee.AccountType].in(w.locale), string(payee.AccountType)),
		barcodeField:     p.Barcode, qrCodeField: p.QRCode, txidField: p.TxID, purposeField: p.Purpose,
		methodField: methods[p.Method].in(w.locale), dateField: string(p.Date), dueDateField: string(p.DueDate),
		payerField: d.Payer.TaxID, payerBankField: d.Payer.Bank, payerBranchField: d.Payer.Branch, payerAccountField: d.Payer.Account,
	}
	// A row that was refused as doubtful has no method. Its key may be a phone number that passes as a CPF.
	if _, keyType, ok := cnab.ParsePixKey(payee.PixKey); ok && p.Method == splitter.Pix {
		texts[keyTypeField] = keyTypes[keyType].in(w.locale)
	}
	if p.Method == splitter.TaxSlip {
		writeTax(&texts, p.Tax)
	}
	if d.Resends != 0 {
		texts[resendsField] = strconv.FormatInt(d.Resends, 10)
	}
	if faulty && !isRefused(&texts, p.AmountCents) {
		texts[methodField] = methods[toCheck].in(w.locale)
	}
	cells := make([]any, len(w.fields))
	for i, f := range w.fields {
		switch day, err := time.Parse(time.DateOnly, texts[f]); {
		case f == amountField:
			cells[i] = excelize.Cell{StyleID: w.styles[f], Value: float64(p.AmountCents) / 100}
		case (f == dateField || f == dueDateField) && err == nil:
			cells[i] = excelize.Cell{StyleID: w.styles[f], Value: day}
		case texts[f] != "":
			cells[i] = excelize.Cell{StyleID: w.styles[f], Value: texts[f]}
		}
	}
	if d.Payroll {
		cells = append(cells, payrollYes.in(w.locale))
	}
	return w.addRow(cells)
}

// isRefused reads a row back.
func isRefused(texts *[fieldCount]string, cents int64) bool {
	row := &record{line: &line{}, columns: &columns{}}
	for f, text := range texts {
		row.cells[f].text, row.columns.of[f].column = text, f+1
	}
	row.columns.of[taxpayerField].heading = headings[taxpayerField][0]
	row.cells[amountField].text = money.Reais(cents)
	return (&Reader{}).readPayment(row).Refusal != nil
}

// Finish writes the workbook out.
func (w *Writer) Finish(out io.Writer) error {
	if err := w.stream.Flush(); err != nil {
		return err
	}
	return w.file.Write(out)
}

// Close removes the temporary file that a large workbook needs.
func (w *Writer) Close() { _ = w.file.Close() }
