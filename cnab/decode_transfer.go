package cnab

import "strings"

const (
	// byBankDetails is the forma de iniciação of a PIX with no key.
	byBankDetails KeyType = "05"
)

var keyTypeNames = map[KeyType]string{
	KeyPhone:    "a phone number with its country code, such as +5511987654321",
	KeyEmail:    "an e-mail address",
	KeyDocument: "a CPF or CNPJ with valid check digits",
	KeyRandom:   "a random key: 36 characters, with hyphens",
}

// decodeTransfer reads a credit or a TED.
func (d *decoder) decodeTransfer() {
	o, payee := d.order, &d.order.Payee
	d.requireReais(d.a.currency)
	if d.head.unused(d.a.bank) {
		// Writers leave anything in the ISPB's columns unless the TED is routed by it.
		d.readISPB(d.payeeInA, d.b.ispb)
	}
	d.readAccount()
	if d.payeeInA || d.accountTypeInA {
		payee.AccountType = d.accountTypes[d.head.raw(d.a.accountType)]
	}
	if o.Lot.product == productSavings || d.head.raw(d.a.savings) == d.savingsMark {
		payee.AccountType = Savings
	}
	hasDocument := d.readDocument(d.payeeInA)

	if o.Lot.product != productTED && payee.Bank == o.Lot.Payer.Bank {
		o.Method = MethodTransfer
		return
	}
	o.Method = MethodTED
	if purpose := d.head.text(d.a.purpose); !isUnused(purpose) {
		o.Purpose = purpose
	}
	d.requireHolder(hasDocument)
}

func (d *decoder) decodePix() {
	d.order.Method = MethodPix
	d.requireReais(d.a.currency)
	var keyType KeyType
	hasKey := false
	if d.bRecord != nil {
		if code := withoutZeros(d.bRecord.text(d.bPix.keyType), 0); code != "" {
			keyType = KeyType(zeroPadded(code, 2))
		}
		hasKey = d.bRecord.text(d.bPix.key) != ""
	}
	wantsKey := d.keyTransfer != "" && d.head.raw(d.a.accountType) == d.keyTransfer

	switch {
	case keyTypeNames[keyType] != "":
		d.readDocument(d.payeeInA)
		d.readKey(keyType)
	case d.bRecord == nil && wantsKey:
		d.refuse(d.head, d.a.accountType, CodeKeyMissing, "a segment B with the key after a PIX by key")
	case keyType == byBankDetails && !wantsKey, keyType == "" && !hasKey && !wantsKey:
		inA := d.payeeInA || keyType == byBankDetails && isDigits(d.head.raw(d.a.ispb))
		d.readISPB(inA, d.bPix.ispb)
		d.readAccount()
		if inA {
			d.order.Payee.AccountType = d.accountTypes[d.head.raw(d.a.accountType)]
		}
		d.requireHolder(d.readDocument(inA))
	default:
		d.refuse(d.bRecord, d.bPix.keyType, CodeKeyType, "01 phone, 02 e-mail, 03 CPF or CNPJ, 04 random key, or 05 with no key")
	}
}

func (d *decoder) readKey(keyType KeyType) {
	b, payee := d.bRecord, &d.order.Payee
	written := b.text(d.bPix.key)
	if keyType == KeyDocument {
		if id, ok := taxIDIn(written, ""); ok && withoutZeros(written, 0) != withoutZeros(payee.TaxID, 0) {
			written = id
		} else if ok || written == "" {
			written = payee.TaxID
		}
	}
	key, actual, ok := ParsePixKey(written)
	switch {
	case written == "":
		d.refuse(b, d.bPix.key, CodeKeyMissing, keyTypeNames[keyType])
	case !ok || actual != keyType:
		d.refuse(b, d.bPix.key, CodeKey, keyTypeNames[keyType])
	case keyType == KeyEmail && mayBeShifted(b, d.bPix.key):
		d.refuse(b, d.bPix.key, CodeKey, "a line of full length when the message runs up to the key")
	default:
		payee.PixKey = key
	}
	if txid := b.text(d.bPix.txid); IsTxID(txid) && !isUnused(txid) {
		d.order.TxID = txid
	}
}

// readDocument prefers B's document to the one that A may have.
func (d *decoder) readDocument(inA bool) bool {
	return d.payeeDocument(d.bRecord, d.b.taxIDType, d.b.taxID) ||
		inA && d.payeeDocument(d.head, Field{}, d.a.taxID)
}

func (d *decoder) requireHolder(hasDocument bool) {
	const expected = "the payee's CPF or CNPJ, which another bank needs"
	switch {
	case hasDocument:
	case d.bRecord != nil:
		d.refuse(d.bRecord, d.b.taxID, CodePayeeDocument, expected)
	case d.payeeInA:
		d.refuse(d.head, d.a.taxID, CodePayeeDocument, expected)
	default:
		d.refuse(d.head, segmentCode, CodePayeeDocument, "a segment B after it with "+expected)
	}
	if d.order.Payee.Name == "" {
		d.refuse(d.head, d.a.name, CodeName, "the payee's name")
	}
}

func (d *decoder) readISPB(inA bool, inB Field) {
	if inA {
		d.readISPBAt(d.head, d.a.ispb)
	}
	if d.bRecord != nil {
		d.readISPBAt(d.bRecord, inB)
	}
}

func (d *decoder) readISPBAt(rec *record, f Field) {
	switch ispb, payee := rec.raw(f), &d.order.Payee; {
	case isUnused(ispb):
	case !isDigits(ispb):
		d.refuse(rec, f, CodeBank, "8 digits")
	case payee.ISPB != "" && payee.ISPB != ispb:
		d.refuse(rec, f, CodeBank, "the ISPB in segment A, "+payee.ISPB)
	default:
		payee.ISPB = ispb
	}
}

func (d *decoder) readAccount() {
	a, l, payee := d.head, &d.a, &d.order.Payee
	switch bank := a.raw(l.bank); {
	case isUnused(bank) && payee.ISPB != "":
	case isUnused(bank) || !isDigits(bank):
		d.refuse(a, l.bank, CodeBank, "a bank's 3-digit code")
	default:
		payee.Bank = bank
	}

	branch, branchDigit := a.text(l.branch), a.text(l.branchDigit)
	// Payment institutions have no branches, and some write zeros.
	if !isDigits(branch) || isUnused(branch) && payee.ISPB == "" || !isCheckDigit(branchDigit) {
		d.refuse(a, text(l.branch.Name, l.branch.From, l.account.From-1), CodeBranch, "a branch number and its digit")
	}
	payee.Branch = withDigit(zeroPadded(withoutZeros(branch, 4), 4), strings.ToUpper(branchDigit))

	account, accountDigit := a.text(l.account), a.text(l.accountDigit)
	if accountDigit == "" {
		accountDigit = a.text(l.secondDigit)
	}
	if !isDigits(account) || isUnused(account) || !isCheckDigit(accountDigit) {
		d.refuse(a, text(l.account.Name, l.account.From, l.accountDigit.To), CodeAccount, "an account number and its digit")
	}
	payee.Account = withDigit(withoutZeros(account, 1), strings.ToUpper(accountDigit))
}

// isCheckDigit allows a letter, as in Banco do Brasil's X and Bradesco's P.
func isCheckDigit(s string) bool { return s == "" || isWord(s, "") }
