package sheet

import (
	"errors"
	"math"
	"regexp"
	"strings"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/message"
)

const (
	// maxAmountCents is R$ 99.999.999.999,99, at which a number cell still holds every cent.
	maxAmountCents = 1e13 - 1
	uncalculated   = "the formula was saved without its value, or with one that may be out of date: open the file in a spreadsheet program, recalculate it, and save it again"
)

// A notation is one way to write numbers: 1.234,56 or 1,234.56.
type notation int

const (
	anyNotation notation = iota // for a number that is the same in both
	decimalComma
	decimalPoint
	notationCount
)

var (
	notations = [notationCount]money.Notation{decimalComma: money.DecimalComma, decimalPoint: money.DecimalPoint}
	reaisSign = regexp.MustCompile(`^(R?\$|BRL)`)
	// thousandsOrDecimals is a number that both notations read, one a thousand times larger.
	thousandsOrDecimals = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
)

// An amount is a cell's money. If it is doubtful, it is right only in a column that has its notation.
type amount struct {
	cents    int64
	notation notation
	doubtful bool
}

// amounts gathers what the column shows of its notation.
type amounts struct {
	seen [notationCount]bool
	// doubts has the first cell that depends on each notation.
	doubts [notationCount]doubt
}

// A doubt is a cell that other cells of its column may explain.
type doubt struct {
	at   place
	text string
}

// readAmount returns zero once it has rejected the file.
func (r *Reader) readAmount(row *record) int64 {
	if !row.columns.has(amountField) {
		return r.readBarcodeAmount(row)
	}
	a, fault := readAmount(&row.cells[amountField])
	switch {
	case !fault.IsZero():
		r.reject(row.at(amountField), cnab.CodeAmount, fault)
		return 0
	case !a.doubtful:
		r.amounts.seen[a.notation] = true
	case r.amounts.doubts[a.notation].text == "":
		r.amounts.doubts[a.notation] = doubt{row.at(amountField), row.text(amountField)}
	}
	return a.cents
}

// readBarcodeAmount is for a list of barcodes with no amounts, as in Stark Bank's template.
func (r *Reader) readBarcodeAmount(row *record) int64 {
	barcode, err := cnab.ParseBarcode(strings.TrimPrefix(row.text(barcodeField), "'"))
	if err != nil || barcode.AmountCents() == 0 {
		r.reject(row.at(barcodeField), cnab.CodeAmount, message.New("the sheet has no column Valor, and this row has no valid barcode with an amount in it"))
		return 0
	}
	return barcode.AmountCents()
}

func (r *Reader) finishAmounts() {
	seen := r.amounts.seen
	for n, d := range r.amounts.doubts {
		if settled := seen[n] && seen[decimalComma] != seen[decimalPoint]; d.text != "" && !settled {
			r.reject(d.at, cnab.CodeAmount, message.New("found %q, which may have thousands or decimals: write the amounts with their cents, as in 1.234,00", d.text))
		}
	}
}

func readAmount(c *cell) (a amount, fault message.Message) {
	switch c.kind {
	case uncalculatedCell:
		return a, message.New(uncalculated)
	case dateCell, otherCell:
		return a, message.New("the cell is formatted as a date, a percentage or the like: format it as a number or as currency")
	case numberCell:
		a.cents, fault = centsOfNumber(c)
	case textCell:
		a, fault = amountOfText(c.text)
	}
	if fault.IsZero() && (a.cents <= 0 || a.cents > maxAmountCents) {
		fault = notAnAmount(c.text)
	}
	return a, fault
}

func notAnAmount(text string) message.Message {
	if text == "" {
		return message.New("the amount is missing: fill it in, or delete the row")
	}
	return expected(text, message.New("an amount in reais above zero, such as 1.234,56"))
}

func fractionOfCent(text string) message.Message {
	return message.New("found %q, which has a fraction of a cent: round it to two decimals", text)
}

func centsOfNumber(c *cell) (cents int64, fault message.Message) {
	if c.label != "" {
		return 0, message.New("the format shows %q with the amount, and only reais are paid: format it as a number or as R$", c.label)
	}
	exact := c.value * 100
	if exact <= 0 || exact > maxAmountCents {
		return 0, notAnAmount(c.text)
	}
	// Binary numbers hold most cents only nearly, and a formula adds its own error.
	if math.Abs(exact-math.Round(exact)) > 1e-4+exact*1e-14 {
		return 0, fractionOfCent(c.text)
	}
	cents = int64(math.Round(exact))
	if c.decimals == 0 && cents%100 != 0 || c.decimals == 1 && cents%10 != 0 {
		return 0, message.New("the cell holds %s, but its format shows it rounded: format it with two decimals", money.Reais(cents))
	}
	return cents, message.Message{}
}

func amountOfText(written string) (a amount, fault message.Message) {
	text := strings.TrimSpace(reaisSign.ReplaceAllString(written, ""))
	// A doubtful one is read as thousands, since money does not have three decimals.
	a.doubtful = thousandsOrDecimals.MatchString(text)
	for n := decimalComma; n < notationCount; n++ {
		cents, err := notations[n].Parse(text)
		if errors.Is(err, money.ErrNotAnAmount) || a.doubtful && strings.Contains(text, string(notations[n])) {
			continue
		}
		if err != nil {
			return a, fractionOfCent(written)
		}
		if a.cents = cents; strings.ContainsAny(text, ".,") {
			a.notation = n
		}
		return a, message.Message{}
	}
	return a, notAnAmount(written)
}
