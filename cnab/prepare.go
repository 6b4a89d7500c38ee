package cnab

import (
	"cmp"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/remessa/remessa/bacen"
	"github.com/remessa/remessa/message"
)

// tidy spells an order's values as a [Reader] gives them. What it cannot parse
// it leaves, for the proofreader to refuse.
func (d *dialect) tidy(o *Order) error {
	payee := &o.Payee
	o.Action, o.Reference = cmp.Or(o.Action, Include), strings.TrimSpace(o.Reference)
	switch {
	case o.Action.Includes() && o.AmountCents <= 0:
		return refusal(message.New("the amount must be above zero"))
	case o.Action.Includes() && o.Date == "":
		return refusal(message.New("the payment has no date"))
	case o.Date.isMalformed():
		return wrongField(message.Term("payment date"), string(o.Date), message.New("a date as YYYY-MM-DD"))
	case o.DueDate.isMalformed():
		return wrongField(message.Term("due date"), string(o.DueDate), message.New("a date as YYYY-MM-DD"))
	case payee.AccountType != "" && payee.AccountType != Checking && payee.AccountType != Savings && payee.AccountType != PaymentAccount:
		return changed("account type", string(payee.AccountType))
	}
	if id, ok := ParseTaxID(payee.TaxID); ok {
		payee.TaxID = id
	} else if payee.TaxID != "" {
		return wrongField(message.Term("payee's CPF or CNPJ"), payee.TaxID, validDocument(""))
	}
	if payee.PixKey != "" {
		key, _, ok := ParsePixKey(payee.PixKey)
		if !ok {
			return refusal(message.New("%q is not a PIX key", payee.PixKey))
		}
		payee.PixKey = key
	}
	if o.QRCode != "" {
		if target, ok := ParseQRTarget(o.QRCode); ok {
			o.QRCode = target
		}
	}
	if o.Barcode != "" || o.Action.Includes() && (o.Method == MethodBoleto || o.Method == MethodBill) {
		barcode, err := ParseBarcode(o.Barcode)
		if err != nil {
			return refusal(message.Join(": ", message.Term("barcode"), message.Of(err)))
		}
		o.Barcode = string(barcode)
	}
	if payee.Bank != "" {
		payee.Bank = zeroPadded(payee.Bank, 3)
	}
	payee.Branch, payee.Account = strings.ToUpper(payee.Branch), strings.ToUpper(payee.Account)
	if !d.a.branchDigit.exists() {
		payee.Branch, _, _ = strings.Cut(payee.Branch, "-") // The number alone names the branch.
	}
	return nil
}

// adapt turns a tidy order into the one that the payer's bank is asked for.
func (d *dialect) adapt(o *Order, payer *Payer) error {
	r, payee := d.remessa, &o.Payee
	payee.Name, o.BankReference = capitals(payee.Name), ""
	switch {
	case o.Action != Include && (o.Action != IncludeBlocked || !r.takesBlocked):
		return refusal(message.New("the instruction %q is not written for %s, only new payments", string(o.Action), d.name))
	case !isPlain(o.Reference):
		return changed("seu número", o.Reference)
	case r.needsReference && o.Reference == "":
		return refusal(message.New("%s needs a reference (seu número) on every payment", d.name))
	case o.Method == MethodBoleto && r.needsBeneficiary && (payee.TaxID == "" || payee.Name == ""):
		return refusal(message.New("%s needs the name and the CPF or CNPJ of a boleto's beneficiary", d.name))
	case o.Method == MethodBoleto && o.DueDate == "":
		paid, _ := time.Parse(time.DateOnly, string(o.Date))
		o.DueDate = cmp.Or(Barcode(o.Barcode).DueDate(paid), o.Date)
	case o.Method == MethodBill, o.QRCode != "":
		o.DueDate = cmp.Or(o.DueDate, o.Date)
	case o.Method == MethodPix && payee.PixKey != "":
		*payee = Payee{Name: payee.Name, TaxID: payee.TaxID, PixKey: payee.PixKey}
		if isCPF(payee.PixKey) || isCNPJ(payee.PixKey) {
			payee.TaxID = cmp.Or(payee.TaxID, payee.PixKey) // Some banks read such a key there.
		}
	case o.Method == MethodPix, o.Method == MethodTED, o.Method == MethodTransfer:
		return d.adaptToAccount(o, payer)
	}
	return nil
}

func (d *dialect) adaptToAccount(o *Order, payer *Payer) error {
	r, payee := d.remessa, &o.Payee
	if payee.Bank == "" {
		payee.Bank = bacen.Code(payee.ISPB)
	}
	if o.Method == MethodTransfer && payee.Bank == "" && payee.ISPB == "" {
		payee.Bank = payer.Bank
	}
	if expected := ExpectedBank(payee.Bank, payee.ISPB); !expected.IsZero() {
		return wrongField(message.Term("payee's bank"), payee.Bank, expected)
	}
	if r.zeroForCheckLetter {
		payee.Branch, payee.Account = zeroForLetter(payee.Branch), zeroForLetter(payee.Account)
	}
	switch {
	case o.Method == MethodPix:
		payee.ISPB, payee.AccountType = cmp.Or(payee.ISPB, bacen.ISPB(payee.Bank)), cmp.Or(payee.AccountType, Checking)
		o.Purpose = ""
	case payee.Bank == payer.Bank && payee.Account != "" && !strings.Contains(payee.Account, "-") && !d.hasWholeAccount(payee):
		// 456789 may mean 45678-9. Within one bank, the credit may go to whoever has the number, with no look at the CPF.
		return wrongField(message.Term("payee's account"), payee.Account, message.New("a hyphen before the check digit, as in 45678-9"))
	case payee.Bank == payer.Bank:
		o.Method, o.Purpose, payee.ISPB = MethodTransfer, "", ""
	case payee.Bank == "" && r.ispbClearing == "":
		return refusal(message.New("no layout is known for a TED by ISPB alone at %s", d.name))
	case payee.AccountType == PaymentAccount && r.noPaymentAccountTED:
		return refusal(message.New("a TED to a payment account is not written for %s; send a PIX", d.name))
	case o.Purpose != "" && !isDigits(o.Purpose):
		return changed("TED purpose", o.Purpose)
	case o.Payroll:
		o.Method, o.Purpose = MethodTED, zeroPadded(cmp.Or(o.Purpose, purposeSalary), len(purposeSalary))
	default:
		o.Method, o.Purpose = MethodTED, zeroPadded(cmp.Or(o.Purpose, purposeCredit), len(purposeCredit))
	}
	if o.Method == MethodTED && !d.hasWholeAccount(payee) && bacen.ISPB(payee.Bank) != "" {
		payee.ISPB = "" // The bank's code routes it, and Bradesco refuses a TED that has both.
	}
	if d.hasWholeAccount(payee) {
		payee.Account, payee.ISPB = strings.Replace(payee.Account, "-", "", 1), cmp.Or(payee.ISPB, bacen.ISPB(payee.Bank))
	}
	return nil
}

// hasWholeAccount reports whether the account is written as one number, with its check digit.
func (d *dialect) hasWholeAccount(payee *Payee) bool {
	return d.ownBanks != nil && payee.AccountType == PaymentAccount
}

func zeroForLetter(s string) string {
	if number, digit, _ := strings.Cut(s, "-"); digit == "X" || digit == "P" {
		return number + "-0"
	}
	return s
}

// capitals folds a name to capitals in ASCII, with one blank between words.
func capitals(name string) string {
	if !isPlain(name) {
		name = strings.Map(func(r rune) rune {
			switch {
			case unicode.Is(unicode.Mn, r):
				return -1
			case r == '’':
				return '\''
			case r < ' ' || r > '~':
				return ' '
			}
			return r
		}, norm.NFKD.String(wholeLetters.Replace(strings.ToUpper(name))))
	}
	if strings.Contains(name, "  ") {
		name = strings.Join(strings.Fields(name), " ")
	}
	return strings.ToUpper(trimBlanks(name))
}

// wholeLetters are those that Unicode does not split into a letter and an accent.
var wholeLetters = strings.NewReplacer("ß", "SS", "Æ", "AE", "Œ", "OE", "Ø", "O", "Ł", "L", "Đ", "D")
