package normalize

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

var (
	bankPattern    = regexp.MustCompile(`^0{0,2}([1-9]\d{0,2})$`)
	ispbPattern    = regexp.MustCompile(`^\d{8}$`)
	branchPattern  = regexp.MustCompile(`^0*(\d{1,5})(-[0-9A-Z])?$`)
	accountPattern = regexp.MustCompile(`^0*([1-9]\d{0,19})(-[0-9A-Z]{1,2})?$`)
	purposePattern = regexp.MustCompile(`^\d{1,5}$`)
	revenuePattern = regexp.MustCompile(`^0*([1-9]\d{0,5})$`)
	nitPattern     = regexp.MustCompile(`^\d{9,13}$`)
	monthPattern   = regexp.MustCompile(`^\d{4}(-(0[1-9]|1[0-3]))?$`)

	dotsAndSpaces = strings.NewReplacer(".", "", " ", "", "\u00a0", "")

	accountTypes = []splitter.AccountType{"", "checking", "savings", "salary", "payment"}
	vehicleTaxes = []cnab.TaxKind{cnab.IPVA, cnab.DPVAT, cnab.Licensing}
	revenueTaxes = []cnab.TaxKind{cnab.DARF, cnab.DARFSimples, cnab.GPS, cnab.DARJ, cnab.GAREICMS, cnab.GAREDR, cnab.GAREITCMD}
)

// A normalizer converts values as people type or paste them to the form that the CNAB
// reader produces, and refuses a payment whose fields are wrong.
type normalizer struct {
	payment *splitter.Payment
	refuse  func(key string, code cnab.Code, why message.Message)
}

func (n normalizer) expect(key string, code cnab.Code, found string, expected message.Message) {
	n.refuse(key, code, message.New("found %q, expected %s", found, expected))
}

// normalize produces the form that is hashed, even for a payment that it refuses. Ids
// come from that hash, so a change to what it leaves in a payment would pay old
// batches again. New spellings go in respelled.
func (n normalizer) normalize() {
	p, payee := n.payment, &n.payment.Payee
	p.Reference, payee.Name = plainText(p.Reference), plainText(payee.Name)
	n.date("/date", p.Date)
	n.date("/dueDate", p.DueDate)
	if payee.TaxID != "" {
		n.taxID("/payee/taxId", &payee.TaxID)
	}

	// Only the method's own destination is kept, so that no rail can pick another.
	written := *p
	p.Barcode, p.QRCode, p.Tax, *payee = "", "", nil, splitter.Payee{Name: payee.Name, TaxID: payee.TaxID}
	switch p.Method {
	case splitter.Pix:
		n.pix(&written)
	case splitter.TED, splitter.Transfer:
		n.account(&written.Payee)
		if purposePattern.MatchString(p.Purpose) {
			p.Purpose = fmt.Sprintf("%05s", p.Purpose)
		}
	case splitter.Boleto, splitter.Bill:
		n.barcode(written.Barcode)
	case splitter.TaxSlip:
		n.tax(written.Tax)
	default:
		n.expect("/method", cnab.CodeForma, string(p.Method), message.New("pix, ted, transfer, boleto, bill or tax"))
		*p, p.Method = written, format.UnknownMethod
	}
}

func plainText(s string) string {
	return norm.NFC.String(strings.TrimSpace(strings.ReplaceAll(s, "\u00a0", " ")))
}

// derive fills in fields that are computed from the others. They are not hashed.
func (n normalizer) derive() {
	p := n.payment
	if p.Method != splitter.Boleto || p.DueDate != "" {
		return
	}
	if barcode, err := cnab.ParseBarcode(p.Barcode); err == nil {
		p.DueDate = splitter.Date(barcode.DueDate(time.Now()))
	}
}

func (n normalizer) date(key string, d splitter.Date) {
	if d != "" && (!calendar.IsDate(string(d)) || d < "1990" || d > "2100") {
		n.expect(key, cnab.CodeDate, string(d), message.New("a date as YYYY-MM-DD"))
	}
}

func (n normalizer) taxID(key string, id *string) {
	if bare, ok := cnab.ParseTaxID(*id); ok {
		*id = bare
	} else {
		n.expect(key, cnab.CodePayeeDocument, *id, message.New("a CPF or CNPJ with valid check digits"))
	}
}

func (n normalizer) pix(written *splitter.Payment) {
	p := n.payment
	if p.TxID != "" && !cnab.IsTxID(p.TxID) {
		n.expect("/txid", cnab.CodeQRCode, p.TxID, message.New("up to 35 letters and digits"))
	}
	key, code := written.Payee.PixKey, strings.TrimSpace(written.QRCode)
	switch {
	case key != "" && code != "":
		p.Payee.PixKey, p.QRCode = key, code
		n.refuse("/qrCode", cnab.CodeKeyType, message.New("the payment has both a key and a QR code"))
	case brcode.Is(code):
		p.QRCode = code
		if err := brcode.Verify(code); err != nil {
			n.refuse("/qrCode", cnab.CodeQRCode, message.Of(err))
		}
	case code != "":
		var ok bool
		p.QRCode, ok = cnab.ParseQRTarget(code)
		if !ok {
			n.expect("/qrCode", cnab.CodeQRCode, code, message.New("a BR Code, a PIX key, or the URL of a dynamic QR code"))
		}
	case key != "":
		var ok bool
		p.Payee.PixKey, _, ok = cnab.ParsePixKey(key)
		if !ok {
			p.Payee.PixKey = key
			n.expect("/payee/pixKey", cnab.CodeKey, key, message.New("an e-mail address, a CPF or CNPJ, a random key, or a phone number starting with +55"))
		}
	case written.Payee.Account == "":
		n.refuse("/payee/pixKey", cnab.CodeKeyMissing, message.New("the payment has no key, account or QR code"))
	default:
		n.account(&written.Payee)
	}
}

func (n normalizer) account(written *splitter.Payee) {
	payee, sameBank := &n.payment.Payee, n.payment.Method == splitter.Transfer
	payee.ISPB = written.ISPB
	if payee.ISPB != "" && !ispbPattern.MatchString(payee.ISPB) {
		n.expect("/payee/ispb", cnab.CodeBank, payee.ISPB, message.New("8 digits"))
	}
	if written.Bank != "" || payee.ISPB == "" && !sameBank {
		payee.Bank = n.number("/payee/bank", cnab.CodeBank, written.Bank, bankPattern, 3, message.New("a bank's 3-digit code; an ISPB goes in payee.ispb"))
	}
	payee.Branch = n.number("/payee/branch", cnab.CodeBranch, written.Branch, branchPattern, 4, message.New("a branch such as 1234 or 1234-5"))
	payee.Account = n.number("/payee/account", cnab.CodeAccount, written.Account, accountPattern, 1, message.New("an account such as 56789-0"))
	payee.AccountType = written.AccountType
	if !slices.Contains(accountTypes, payee.AccountType) {
		n.expect("/payee/accountType", cnab.CodeAccountType, string(payee.AccountType), message.New("checking, savings, salary or payment"))
	}
	if payee.TaxID == "" && !sameBank {
		n.refuse("/payee/taxId", cnab.CodePayeeDocument, message.New("another bank needs the payee's CPF or CNPJ"))
	}
	if payee.Name == "" && !sameBank {
		n.refuse("/payee/name", cnab.CodeName, message.New("another bank needs the payee's name"))
	}
}

// number pads the pattern's first group with zeros to a width, and keeps the rest.
func (n normalizer) number(key string, code cnab.Code, written string, pattern *regexp.Regexp, width int, expected message.Message) string {
	groups := pattern.FindStringSubmatch(strings.ToUpper(dotsAndSpaces.Replace(written)))
	if groups == nil {
		n.expect(key, code, written, expected)
		return written
	}
	return fmt.Sprintf("%0*s%s", width, groups[1], strings.Join(groups[2:], ""))
}

func (n normalizer) barcode(written string) {
	p := n.payment
	barcode, err := cnab.ParseBarcode(written)
	p.Barcode = cmp.Or(string(barcode), written)
	switch {
	case err != nil:
		n.expect("/barcode", cnab.CodeBarcodeDigit, written, message.New("a valid barcode or typed line, but %s", err))
	case barcode.IsBill() != (p.Method == splitter.Bill):
		n.refuse("/barcode", cnab.CodeBarcodeBank, message.New(`a barcode that starts with 8 takes the method "bill", and any other "boleto"`))
	}
}

func (n normalizer) tax(tax *splitter.Tax) {
	p, kind := n.payment, cnab.TaxKind(tax.Kind)
	p.Tax = tax
	if kind != cnab.GPS || len(tax.TaxpayerID) == len("00000000000000") || !nitPattern.MatchString(tax.TaxpayerID) {
		n.taxID("/tax/taxpayerId", &tax.TaxpayerID)
	}
	if isDARF(kind) && !calendar.IsDate(tax.Period) {
		n.expect("/tax/period", cnab.CodeDate, tax.Period, message.New("the period's last day, as YYYY-MM-DD or DD/MM/YYYY"))
	} else if !isDARF(kind) && (tax.Period != "" || kind == cnab.GPS) && !monthPattern.MatchString(tax.Period) {
		n.expect("/tax/period", cnab.CodeDate, tax.Period, message.New("a month as YYYY-MM or MM/YYYY, or a year"))
	}
	switch {
	case slices.Contains(vehicleTaxes, kind):
		if tax.Renavam == "" {
			n.refuse("/tax/renavam", cnab.CodeTaxDetail, message.New("a vehicle's tax needs its Renavam"))
		}
	case slices.Contains(revenueTaxes, kind):
		tax.RevenueCode = n.number("/tax/revenueCode", cnab.CodeTaxDetail, tax.RevenueCode, revenuePattern, 4, message.New("the tax's revenue code"))
		parts := tax.PrincipalCents + tax.FineCents + tax.InterestCents + tax.OtherEntitiesCents + tax.MonetaryUpdateCents
		if parts == 0 {
			tax.PrincipalCents = p.AmountCents
		} else if parts != p.AmountCents {
			n.refuse("/amountCents", cnab.CodeAmount, message.New("found %d, expected %d, the sum of the tax's parts", p.AmountCents, parts))
		}
	default:
		n.expect("/tax/kind", cnab.CodeForma, string(kind), message.New("darf, darf-simples, gps, darj, gare-icms, gare-dr, gare-itcmd, ipva, dpvat or licensing"))
	}
}

func isDARF(kind cnab.TaxKind) bool { return kind == cnab.DARF || kind == cnab.DARFSimples }
