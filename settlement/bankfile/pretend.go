package bankfile

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/settlement/sandbox"
	"github.com/remessa/remessa/splitter"
)

// pretendBankName stands in the header of each retorno of the pretend bank.
const pretendBankName = "SANDBOX PRETEND BANK"

// codeBadAccount refuses an order for the payee's account, at every bank.
const codeBadAccount = "AN"

// Pretend writes the retorno of a sandbox's pretend bank. It refuses the closed accounts, pays each other order whose date has come,
// and accepts the rest. next is the earliest of their dates, when it has more to say. now is in the bank's time zone.
func Pretend(w io.Writer, remessa io.Reader, now time.Time) (next splitter.Date, err error) {
	reader, today := cnab.NewReader(remessa), cnab.Date(now.Format(time.DateOnly))
	reader.Policy.TakeTests = true
	var retorno *cnab.RetornoWriter
	for o, err := range reader.Orders() {
		if err != nil {
			return "", err
		}
		if retorno == nil {
			header := reader.Summary().Header
			retorno = cnab.NewRetornoWriter(w, header, cnab.Retorno{Created: now, NSA: header.NSA, BankName: pretendBankName})
		}
		result := cnab.Result{Code: cnab.CodeScheduled, BankReference: fmt.Sprintf("%010d", crc32.ChecksumIEEE([]byte(o.Reference)))}
		switch date := splitter.Date(o.Date); {
		case sandbox.IsClosed(o.Payee.Account, o.Payee.PixKey, o.QRCode):
			result.Code = codeBadAccount
		case o.Date > today:
			next = min(cmp.Or(next, date), date)
		default:
			result.Code, result.Date, result.AmountCents, result.Authentication = cnab.CodePaid, o.Date, o.AmountCents, "SANDBOX"+o.Reference
		}
		if err := retorno.Write(o, result); err != nil {
			return "", err
		}
	}
	if retorno == nil {
		return "", errors.New("the pretend bank cannot read the remessa")
	}
	return next, retorno.Close()
}
