package normalize

import (
	"strings"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/message"
)

// refuseContradictions refuses a normalized payment whose fields contradict each other.
func (n normalizer) refuseContradictions() {
	p := n.payment
	n.requireOwnKey("/payee/pixKey", p.Payee.PixKey)
	target := brcode.Target(p.QRCode)
	// A dynamic code's URL gives its amount and txid, whatever the code itself says.
	if target == "" || brcode.IsDynamic(target) {
		return
	}
	if key, _, ok := cnab.ParsePixKey(target); ok {
		n.requireOwnKey("/qrCode", key)
	}
	if !brcode.Is(p.QRCode) {
		return
	}
	if fixed := brcode.AmountCents(p.QRCode); fixed != 0 && fixed != p.AmountCents {
		n.refuse("/amountCents", cnab.CodeAmountDiffers,
			message.New("found %d, expected %d, the amount in the BR Code", p.AmountCents, fixed))
	}
	given := p.TxID != "" && p.TxID != brcode.NoTxID
	if txid := brcode.TxID(p.QRCode); given && txid != "" && !strings.EqualFold(txid, p.TxID) {
		n.expect("/txid", cnab.CodeQRCode, p.TxID, message.New("the txid in the BR Code, %s", txid))
	}
}

func (n normalizer) requireOwnKey(pointer, key string) {
	if taxID := n.payment.Payee.TaxID; cnab.IsKeyOfAnother(key, taxID) {
		n.expect(pointer, cnab.CodeNotHolder, key, message.New("a key of the payee, whose document is %s", taxID))
	}
}
