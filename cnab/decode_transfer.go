package cnab

import (
	"github.com/remessa/remessa/bacen"
	"github.com/remessa/remessa/message"
)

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
	d.order.Payroll = d.order.Lot.Service == servicePayroll
	d.requireReais(d.a.currency)
	hasDocument := d.readDocument()
	if d.accountTypeInA && d.readBlock(d.head, &d.overlays.blockInA) {
		hasDocument = true
	}
	d.readAccountType()
	// Writers leave anything in the ISPB's columns unless the TED is routed by it, as one is
	// whose bank has no code, or is newer than the list.
	if bacen.ISPB(d.head.raw(d.a.bank)) == "" || d.payeeInA && payee.AccountType == PaymentAccount {
		d.readISPB(d.b.ispb)
	}
	d.readAccount()

	if o.Lot.product != productTED && payee.Bank == o.Lot.Payer.Bank {
		o.Method = MethodTransfer
		return
	}
	o.Method = MethodTED
	if purpose := d.head.text(d.a.purpose); !isUnused(purpose) {
		o.Purpose = purpose
	}
	d.requireParticipant()
	d.requireHolder(hasDocument)
}

func (d *decoder) decodePix() {
	d.order.Method = MethodPix
	d.order.Payroll = d.order.Lot.Service == servicePayroll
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
		d.readDocument()
		d.readKey(keyType)
	case d.bRecord == nil && wantsKey:
		d.refuse(d.head, d.a.accountType, CodeKeyMissing, message.New("a segment B with the key after a PIX by key"))
	case keyType == byBankDetails && !wantsKey, keyType == "" && !hasKey && !wantsKey:
		d.decodePixByAccount()
	default:
		d.refuse(d.bRecord, d.bPix.keyType, CodeKeyType, message.New("01 phone, 02 e-mail, 03 CPF or CNPJ, 04 random key, or 05 with no key"))
	}
}

func (d *decoder) decodePixByAccount() {
	hasDocument := d.readDocument()
	blockInA := d.readBlock(d.head, &d.overlays.blockInA)
	blockInB := d.readBlock(d.bRecord, &d.overlays.blockInB)
	d.readISPB(d.bPix.ispb)
	d.readAccountType()
	d.readPixAccountType()
	d.readAccount()
	d.requireParticipant()
	d.requireHolder(hasDocument || blockInA || blockInB)
}

func (d *decoder) readKey(keyType KeyType) {
	b, payee := d.bRecord, &d.order.Payee
	written := b.text(d.bPix.key)
	if keyType == KeyDocument {
		if id, ok := payeeIDIn(written, ""); ok && withoutZeros(written, 0) != withoutZeros(payee.TaxID, 0) {
			written = id
		} else if ok || written == "" {
			written = payee.TaxID
		}
	}
	key, actual, ok := ParsePixKey(written)
	switch {
	case written == "":
		d.refuse(b, d.bPix.key, CodeKeyMissing, message.Term(keyTypeNames[keyType]))
	case !ok || actual != keyType:
		d.refuse(b, d.bPix.key, CodeKey, message.Term(keyTypeNames[keyType]))
	case keyType == KeyEmail && mayBeShifted(b, d.bPix.key):
		d.refuse(b, d.bPix.key, CodeKey, message.New("a key in its own columns: the message runs up to it, and may hold its start"))
	default:
		payee.PixKey = key
		d.requireOwnKey(b, d.bPix.key, key)
	}
	// Text that starts late in the txid's columns is the start of the message.
	if txid := b.text(d.bPix.txid); IsTxID(txid) && !isUnused(txid) && isLeftAligned(b, d.bPix.txid) {
		d.order.TxID = txid
	}
}

// requireOwnKey refuses a key that is itself a document, and not the payee's.
func (d *decoder) requireOwnKey(rec *record, f Field, key string) {
	taxID := d.order.Payee.TaxID
	if !IsKeyOfAnother(key, taxID) {
		return
	}
	if d.allowsCNPJKeyForCPF && isCPF(taxID) && isCNPJ(key) && d.head.raw(movement) == movementCodes[Include] {
		return
	}
	d.refuse(rec, f, CodeNotHolder, message.New("a key of the payee, whose document is %s", taxID))
}

// readDocument prefers B's document to the one that A may have.
func (d *decoder) readDocument() bool {
	return d.payeeDocument(d.bRecord, d.b.taxIDType, d.b.taxID) ||
		d.payeeInA && d.payeeDocument(d.head, Field{}, d.a.taxID)
}

func (d *decoder) requireHolder(hasDocument bool) {
	expected := message.New("the payee's CPF or CNPJ, which another bank needs")
	switch {
	case hasDocument:
	case d.bRecord != nil:
		d.refuse(d.bRecord, d.b.taxID, CodePayeeDocument, expected)
	case d.payeeInA:
		d.refuse(d.head, d.a.taxID, CodePayeeDocument, expected)
	default:
		d.refuse(d.head, segmentCode, CodePayeeDocument, message.New("a segment B after it with %s", expected))
	}
	if d.order.Payee.Name == "" {
		d.refuse(d.head, d.a.name, CodeName, message.New("the payee's name"))
	}
}
