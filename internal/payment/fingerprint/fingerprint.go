// Package fingerprint reduces a payment to hashes of its destination, document and reference.
// Repeats and the targets of instructions are found by comparing these hashes.
package fingerprint

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/splitter"
)

// A Hash is a digest of some of a payment's fields. Zero means that it has none of them.
type Hash int64

// A Fingerprint is what the rule for repeats knows of a payment. Its hashes have no key, so they
// are personal data: whoever tries every CPF finds the one that fits. Payers whose CNPJs have the same first 8
// characters get the same hashes, and others different ones. How it is derived is part of
// the stored format.
type Fingerprint struct {
	// Exact covers the destination to the digit, the document, the amount and the reference.
	Exact     Hash
	Reference Hash
	// Document is the payee's CPF or CNPJ, or a key that is one.
	Document Hash
	// Destination leaves out what can be written in several ways: an account's
	// bank and check digits, a boleto's amount and due date, and all of a BR
	// Code but its key or URL.
	Destination Hash
	// Alias is another destination that the payment may mean: the account beside a key, or an
	// account that has no hyphen without what may be its check digit.
	Alias Hash
	// Format1 is the hash that format 1 kept, and so all that is left of the
	// payments that it purged.
	Format1 Hash

	// Payer, its Group and Barcode are only ever compared, so 32 bits are enough.
	Payer, Group, Barcode uint32
	ISPB                  uint32
	Bank                  uint16
	// Ordered is the date that the payment had when its batch was accepted.
	Ordered calendar.Day
	// Charge marks a boleto, a bill or a dynamic QR code, which is meant to be paid once.
	Charge bool
}

const (
	cpfLength      = 11
	cnpjLength     = 14
	cnpjRootLength = 8
	barcodeLength  = 44
)

// PayerGroup is the same for all the branches of one company.
func PayerGroup(taxID string) string {
	if len(taxID) == cnpjLength {
		return taxID[:cnpjRootLength]
	}
	return taxID
}

// HashOf hashes the parts, joined by "|". It never returns zero.
func HashOf(parts ...string) Hash {
	text := make([]byte, 0, 256)
	for i, part := range parts {
		if i > 0 {
			text = append(text, '|')
		}
		text = append(text, part...)
	}
	sum := sha256.Sum256(text)
	return Hash(binary.BigEndian.Uint64(sum[:])) | 1 //nolint:gosec // Any 64 bits will do.
}

func (h Hash) short() uint32 { return uint32(h) } //nolint:gosec // Any 32 bits will do.

// inGroup mixes a payer group into a hash, so that different groups' hashes differ. It
// needs no more than the hash, so it can also be applied to those that format 1 kept.
func (h Hash) inGroup(group Hash) Hash {
	if h == 0 {
		return 0
	}
	return h ^ group | 1
}

// IsOf reports whether the payment is made as a payer, which a CNAB lot may name apart from its file's.
func (f *Fingerprint) IsOf(payer string) bool { return f.Payer == HashOf(payer).short() }

func groupOf(payer string) Hash { return HashOf("payer", PayerGroup(payer)) }

// Of derives the fingerprint of a payment's details. An instruction's fields may be blank.
func Of(details *splitter.Details) Fingerprint {
	p, payee, group := &details.Payment, &details.Payment.Payee, groupOf(details.Payer.TaxID)
	cents := strconv.FormatInt(p.AmountCents, 10)
	f := Fingerprint{
		Exact:   HashOf(append(ExactDestination(p), payee.TaxID, cents, p.Reference)...).inGroup(group),
		Format1: HashOf(append([]string{details.Payer.TaxID, cents}, format1Destination(p)...)...),
		Payer:   HashOf(details.Payer.TaxID).short(),
		Group:   group.short(),
		Ordered: calendar.DayOf(p.Date),
	}
	if p.Reference != "" {
		f.Reference = HashOf(p.Reference).inGroup(group)
	}

	key := strings.ToLower(cmp.Or(payee.PixKey, brcode.Target(p.QRCode)))
	destination, alias := f.readAccount(payee)
	switch {
	case len(p.Barcode) == barcodeLength:
		destination, alias = HashOf("barcode", chargeIn(p.Barcode)), 0
		f.Barcode, f.Charge = HashOf(p.Barcode).short(), true
	case key != "":
		destination, alias = HashOf("key", key), destination
		f.Charge = brcode.IsDynamic(key)
	case p.Tax != nil:
		destination = HashOf(taxDestination(p.Tax)...)
	}
	f.Destination, f.Alias = destination.inGroup(group), alias.inGroup(group)
	if document := cmp.Or(payee.TaxID, documentIn(key)); document != "" {
		f.Document = HashOf("document", document).inGroup(group)
	}
	return f
}

// OfFormat1 is the fingerprint of a payment that format 1 purged.
func OfFormat1(payer string, format1, reference Hash, date splitter.Date, barcode bool) Fingerprint {
	return Fingerprint{
		Destination: format1, Reference: reference.inGroup(groupOf(payer)),
		Payer: HashOf(payer).short(), Group: groupOf(payer).short(), Ordered: calendar.DayOf(date), Charge: barcode,
	}
}

// WithoutPayee returns what may be kept for ever. A reference goes too, since many payers use the CPF as one.
// A charge keeps the hashes of its barcode or URL, because paying it again is wrong on any later day.
func (f *Fingerprint) WithoutPayee() Fingerprint {
	kept := Fingerprint{Payer: f.Payer, Group: f.Group, Ordered: f.Ordered}
	if f.Charge {
		kept.Charge, kept.Barcode, kept.Destination, kept.Format1 = true, f.Barcode, f.Destination, f.Format1
	}
	return kept
}

// readAccount notes the bank, and returns the hashes of the account, if there is one.
func (f *Fingerprint) readAccount(payee *splitter.Payee) (account, withoutLastDigit Hash) {
	branch, _, _ := strings.Cut(payee.Branch, "-")
	number, _, hasDigit := strings.Cut(payee.Account, "-")
	branch, number = strings.TrimLeft(branch, "0"), strings.TrimLeft(number, "0")
	if number == "" {
		return 0, 0
	}
	bank, _ := strconv.ParseUint("0"+payee.Bank, 10, 16)
	ispb, _ := strconv.ParseUint("0"+payee.ISPB, 10, 32)
	f.Bank, f.ISPB = uint16(bank), uint32(ispb)
	if !hasDigit {
		withoutLastDigit = HashOf("account", branch, number[:len(number)-1])
	}
	return HashOf("account", branch, number), withoutLastDigit
}

// chargeIn returns the part of a barcode that stays when it is issued again
// with interest: a boleto's bank and free field, or a bill's sector, company and free field.
func chargeIn(barcode string) string {
	if barcode[0] == '8' {
		return barcode[:2] + barcode[15:]
	}
	return barcode[:3] + barcode[19:]
}

// documentIn returns a PIX key that is a CPF or CNPJ. Every other kind of key has another
// length, or one of the characters @ + - /.
func documentIn(key string) string {
	if len(key) != cpfLength && len(key) != cnpjLength || strings.ContainsAny(key, "@+-/") {
		return ""
	}
	return strings.ToUpper(key)
}

// ExactDestination lists every field that says where the money goes, as it was written.
func ExactDestination(p *splitter.Payment) []string {
	payee := &p.Payee
	parts := append(make([]string, 0, 20), p.Barcode, p.QRCode, p.TxID, payee.PixKey,
		payee.Bank, payee.ISPB, payee.Branch, payee.Account, string(payee.AccountType))
	if p.Tax != nil {
		parts = append(parts, taxDestination(p.Tax)...)
	}
	return parts
}

func taxDestination(tax *splitter.Tax) []string {
	return []string{string(tax.Kind), tax.RevenueCode, tax.TaxpayerID, tax.Period, tax.ReferenceNumber, tax.Renavam, tax.Instalment}
}

func format1Destination(p *splitter.Payment) []string {
	payee := &p.Payee
	switch {
	case p.Barcode != "" || p.QRCode != "" || payee.PixKey != "":
		return []string{cmp.Or(p.Barcode, p.QRCode, payee.PixKey)}
	case p.Tax != nil:
		return taxDestination(p.Tax)
	}
	branch, _, _ := strings.Cut(payee.Branch, "-")
	return []string{cmp.Or(payee.Bank, payee.ISPB), branch, strings.ReplaceAll(payee.Account, "-", "")}
}

// A Bank is given by its code, its ISPB or both.
type Bank struct {
	code uint16
	ispb uint32
}

// PayeeBank returns the bank of the payee's account.
func (f *Fingerprint) PayeeBank() Bank { return Bank{f.Bank, f.ISPB} }

// MayBe reports false only if the two are surely different banks.
func (b Bank) MayBe(other Bank) bool {
	byCode, byISPB := b.code != 0 && other.code != 0, b.ispb != 0 && other.ispb != 0
	return !byCode && !byISPB || byCode && b.code == other.code || byISPB && b.ispb == other.ispb
}

// SameDestination never compares two aliases: accounts 1001 and 1002 share one.
func (f *Fingerprint) SameDestination(other *Fingerprint) bool {
	if f.Destination == 0 || other.Destination == 0 {
		return false
	}
	return f.PayeeBank().MayBe(other.PayeeBank()) &&
		(f.Destination == other.Destination || f.Destination == other.Alias || f.Alias == other.Destination)
}

// OfReference hashes a reference as it is after being retyped, so that "nf 007" is "NF 7". If it is longer than
// CNAB's seu número, cut is the same for the part that fits there. Neither hash is stored.
func (f *Fingerprint) OfReference(reference string) (plain, cut Hash) {
	const columns = 20
	if reference == "" {
		return 0, 0
	}
	text := []rune(strings.ToUpper(reference))
	if len(text) > columns {
		cut = HashOf(withoutLeadingZeros(text[:columns])).inGroup(Hash(f.Group))
	}
	return HashOf(withoutLeadingZeros(text)).inGroup(Hash(f.Group)), cut
}

// withoutLeadingZeros drops the zeros that begin each number in a text.
func withoutLeadingZeros(text []rune) string {
	kept, inNumber := make([]rune, 0, len(text)), false
	for _, r := range text {
		if r != '0' || inNumber {
			kept, inNumber = append(kept, r), unicode.IsDigit(r)
		}
	}
	return strings.TrimSpace(string(kept))
}

// OfName hashes the payee's name together with the amount, for a payment whose payee is known by nothing
// else. It takes only as much of the name as CNAB's 30 columns surely keep.
func (f *Fingerprint) OfName(name string, cents int64) Hash {
	const kept = 20
	letters := LettersOf(name)
	if letters == "" {
		return 0
	}
	return HashOf("name", letters[:min(len(letters), kept)], strconv.FormatInt(cents, 10)).inGroup(Hash(f.Group))
}

// SameName allows for what CNAB does to a name: capitals, no accents, and a cut at the field's end.
func SameName(a, b string) bool {
	a, b = LettersOf(a), LettersOf(b)
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

// LettersOf keeps only a name's letters and digits, in capitals and without accents.
func LettersOf(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToUpper(r)
		}
		return -1
	}, norm.NFD.String(name))
}
