package sheet

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/remessa/remessa/bacen"
	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/format/normalize"
	"github.com/remessa/remessa/message"
)

const codeLength, shortestISPB, ispbLength = 3, 6, 8

var codeAndName = regexp.MustCompile(`^(\d{1,3}) *[-–] *\pL`)

// banks gathers what the column Banco shows.
type banks struct {
	hasISPBs bool
	// either is the first cell that was read as a code, and could be an ISPB that lost its zeros.
	either doubt
}

func (d *draft) readBank() {
	payee := &d.Payment.Payee
	payee.Bank, payee.ISPB = d.accountNumber(bankField, cnab.CodeBank), d.accountNumber(ispbField, cnab.CodeBank)
	if m := codeAndName.FindStringSubmatch(payee.Bank); m != nil {
		payee.Bank = m[1]
	} else if len(payee.Bank) >= shortestISPB && isDigits(payee.Bank) && payee.ISPB == "" {
		payee.Bank, payee.ISPB = "", payee.Bank
	}
	if isDigits(payee.ISPB) {
		payee.ISPB = zeroPadded(payee.ISPB, ispbLength)
	}
}

// checkBank doubts a number that is one bank's code and another's ISPB, as 208 is BTG's and BRB's,
// in a column that has ISPBs.
func (r *Reader) checkBank(d *draft) {
	written := strings.TrimPrefix(d.text(bankField), "'")
	switch {
	case !isDigits(written) || d.has(ispbField) || d.Payment.Payee.Account == "":
	case len(written) >= shortestISPB:
		r.banks.hasISPBs = true
	case bacen.ISPB(zeroPadded(written, codeLength)) == "" || bacen.Code(zeroPadded(written, ispbLength)) == "":
	case r.banks.hasISPBs || strings.Contains(folded(d.at(bankField).heading), "ispb"):
		d.refuse(bankField, cnab.CodeBank, codeOrISPB(written))
	default:
		r.banks.either = cmp.Or(r.banks.either, doubt{d.at(bankField), written})
	}
}

// finishBanks rejects the file for a row that was passed on before the first ISPB put it in doubt.
func (r *Reader) finishBanks() {
	if either := r.banks.either; either.text != "" && r.banks.hasISPBs {
		r.reject(either.at, cnab.CodeBank, codeOrISPB(either.text))
	}
}

func codeOrISPB(written string) message.Message {
	return message.New("found %q, which may be a bank's code or an ISPB that lost its zeros: write all 8 digits as text, or the code and the name, as in 341 - Itaú", written)
}

func (r *record) isAtCaixa() bool {
	d := &draft{record: r}
	d.readBank()
	return normalize.IsAtCaixa(&d.Payment.Payee)
}
