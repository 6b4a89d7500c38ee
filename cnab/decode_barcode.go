package cnab

import (
	"strings"

	"github.com/remessa/remessa/message"
)

func (d *decoder) decodeBoleto() {
	d.order.Method = MethodBoleto
	d.readBarcode(d.j.barcode, false)
	d.readDueDate(d.j.dueDate)
	d.readBeneficiary()
}

func (d *decoder) decodeBill() {
	d.order.Method = MethodBill
	d.readBarcode(d.o.barcode, true)
	d.readDueDate(d.o.dueDate)
	d.requireReais(d.o.currency)
}

func (d *decoder) decodePixQR() {
	o, j52 := d.order, d.j52Record
	o.Method = MethodPix
	d.readDueDate(d.j.dueDate)
	if j52 == nil {
		d.refuse(d.head, segmentCode, CodeOptionalRecordID, message.New("a J-52 after it, with the QR code's key or URL"))
		return
	}
	d.readBeneficiary()
	target, ok := ParseQRTarget(j52.text(d.qrCode))
	switch {
	case !ok:
		d.refuse(j52, d.qrCode, CodeQRCode, message.New("a PIX key, or the URL of a dynamic QR code"))
	case strings.ContainsAny(target, "@/") && mayBeShifted(j52, d.qrCode):
		d.refuse(j52, d.qrCode, CodeQRCode, message.New("a key in its own columns: the name runs up to it, and may hold its start"))
	default:
		o.QRCode = target
		d.requireOwnKey(j52, d.qrCode, target)
	}
	txid := j52.text(d.qrTxID)
	switch {
	case isUnused(txid):
	case !IsTxID(txid) || mayBeShifted(j52, d.qrTxID):
		d.refuse(j52, d.qrTxID, CodeQRCode, message.New("letters and digits, in their own columns"))
	default:
		o.TxID = txid
	}
}

func (d *decoder) readBarcode(f Field, bill bool) {
	barcode, err := ParseBarcode(d.head.text(f))
	switch {
	case err != nil:
		d.refuse(d.head, f, CodeBarcodeDigit, message.New("a valid barcode, but %s", err))
	case bill && !barcode.IsBill():
		d.refuse(d.head, f, CodeBarcodeBank, message.New("a bill's barcode, which starts with 8; a boleto goes in segment J"))
	case !bill && barcode.IsBill():
		d.refuse(d.head, f, CodeBarcodeBank, message.New("a boleto's barcode; one that starts with 8 goes in segment O"))
	default:
		d.order.Barcode = string(barcode)
	}
}

// readDueDate takes a bad date as none, since it does not decide what is paid.
func (d *decoder) readDueDate(f Field) { d.order.DueDate, _ = d.date(d.head, f) }

func (d *decoder) readBeneficiary() {
	if d.j52Record == nil {
		return
	}
	d.payeeDocument(d.j52Record, d.j52.taxIDType, d.j52.taxID)
	if d.order.Payee.Name == "" {
		d.order.Payee.Name = d.j52Record.text(d.j52.name)
	}
}
