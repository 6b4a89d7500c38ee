package cnab

import (
	"strconv"
	"strings"
	"time"

	"github.com/remessa/remessa/message"
)

const (
	barcodeLength    = 44
	boletoLineLength = 47
	billLineLength   = 48
)

// A Barcode is the 44 digits of a boleto, or of a utility or tax bill. Any other
// text is no bill, and has no typed line, amount or due date.
type Barcode string

// ParseBarcode takes a barcode or its typed line (linha digitável), with or
// without dots and spaces, and verifies every check digit.
func ParseBarcode(s string) (Barcode, error) {
	if !isDigits(s) {
		if s = punctuation.Replace(strings.TrimSpace(s)); !isDigits(s) {
			return "", message.Errorf("it must hold only digits")
		}
	}
	b, blocksAgree := Barcode(s), true
	switch len(s) {
	case barcodeLength:
	case boletoLineLength:
		b = Barcode(s[:4] + s[32:] + s[4:9] + s[10:20] + s[21:31])
		blocksAgree = !b.IsBill() && b.TypedLine() == s
	case billLineLength:
		b = Barcode(s[:11] + s[12:23] + s[24:35] + s[36:47])
		blocksAgree = b.IsBill() && b.TypedLine() == s
	default:
		return "", message.Errorf("it must have 44 digits, or 47 or 48 as a typed line")
	}
	if b.IsBill() && b[2] < '6' {
		return "", message.Errorf("a bill's third digit must be 6, 7, 8 or 9")
	}
	if !blocksAgree || b != b.WithCheckDigit() {
		return "", message.Errorf("a check digit is wrong")
	}
	return b, nil
}

func (b Barcode) wellFormed() bool { return len(b) == barcodeLength && isDigits(string(b)) }

// IsBill reports whether b is an arrecadação barcode rather than a boleto.
func (b Barcode) IsBill() bool { return b != "" && b[0] == '8' && b.wellFormed() }

// WithCheckDigit returns b with its general check digit put right.
func (b Barcode) WithCheckDigit() Barcode {
	if !b.wellFormed() {
		return b
	}
	s := string(b)
	var position int
	var digit byte
	if b.IsBill() {
		position, digit = 3, b.billDigit(s[:3]+s[4:])
	} else {
		position, digit = 4, mod11Digit(s[:4]+s[5:], 9, '1')
	}
	if s[position] == digit {
		return b
	}
	return Barcode(s[:position] + string(digit) + s[position+1:])
}

// TypedLine returns the linha digitável, in digits alone.
func (b Barcode) TypedLine() string {
	if !b.wellFormed() {
		return ""
	}
	s := string(b)
	var line []byte
	if b.IsBill() {
		for _, block := range []string{s[:11], s[11:22], s[22:33], s[33:]} {
			line = append(append(line, block...), b.billDigit(block))
		}
		return string(line)
	}
	for _, block := range []string{s[:4] + s[19:24], s[24:34], s[34:]} {
		line = append(append(line, block...), mod10Digit(block))
	}
	return string(line) + s[4:19]
}

// AmountCents returns the amount in reais that the barcode states, or zero.
func (b Barcode) AmountCents() int64 {
	if !b.wellFormed() {
		return 0
	}
	var digits Barcode
	switch {
	case b.IsBill() && (b[2] == '6' || b[2] == '8'): // With 7 or 9, it is a quantity of some index.
		digits = b[4:15]
	case !b.IsBill() && b[3] == '9': // The currency.
		digits = b[9:19]
	}
	cents, _ := strconv.ParseInt(string(digits), 10, 64)
	return cents
}

// DueDate returns a boleto's due date, or nothing. The factor wraps every 9,000
// days, so the cycle is the one that puts the date nearest to the given day.
func (b Barcode) DueDate(near time.Time) Date {
	if !b.wellFormed() {
		return ""
	}
	factor, _ := strconv.Atoi(string(b[5:9]))
	if b.IsBill() || factor < 1000 {
		return ""
	}
	due := time.Date(1997, time.October, 7+factor, 0, 0, 0, 0, time.UTC)
	for due.Before(near.AddDate(0, 0, -3000)) {
		due = due.AddDate(0, 0, 9000)
	}
	return DateOf(due)
}

func (b Barcode) billDigit(s string) byte {
	if b[2] < '8' {
		return mod10Digit(s)
	}
	return mod11Digit(s, 9, '0')
}

func mod10Digit(s string) byte {
	sum, weight := 0, 2
	for i := len(s) - 1; i >= 0; i-- {
		product := int(s[i]-'0') * weight
		sum += product/10 + product%10
		weight = 3 - weight
	}
	return byte('0' + (10-sum%10)%10)
}
