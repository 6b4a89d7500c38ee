package bankfile_test

import (
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/settlement/bankfile"
	"github.com/remessa/remessa/splitter"
)

var itau = bankfile.Account(&account.BankAccount{Payer: "11222333000181", PayerName: "AURORA", Bank: "341", Branch: "1234", Account: "56789-0"})

func transfer() *splitter.Item {
	return &splitter.Item{Details: splitter.Details{Payer: splitter.Payer{TaxID: itau.TaxID}, Payment: splitter.Payment{
		Method: splitter.Transfer, AmountCents: 100, Date: "2027-01-05", Reference: "NF-1",
		Payee: splitter.Payee{Name: "ANA", TaxID: "52998224725", Branch: "0123", Account: "45678-9"},
	}}}
}

func orderOf(t *testing.T, item *splitter.Item) *cnab.Order {
	t.Helper()
	o, err := bankfile.Order(&itau, item)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestTransferStaysAtItsBatchsBank(t *testing.T) {
	for batchs, want := range map[string]string{"237": "237", "": "341"} {
		item := transfer()
		item.Payer.Bank = batchs
		if got := orderOf(t, item).Payee.Bank; got != want {
			t.Errorf("from a batch of bank %q: got %s, want %s", batchs, got, want)
		}
	}
}

func TestBRCodeGivesItsKeyAndTxID(t *testing.T) {
	item := transfer()
	item.Payment.Method, item.Payment.Payee = splitter.Pix, splitter.Payee{Name: "ANA", TaxID: "52998224725"}
	item.Payment.QRCode = brcode.Build("ana@example.com", "TX1", "Ana", 100)
	if o := orderOf(t, item); o.QRCode != "ana@example.com" || o.TxID != "TX1" {
		t.Errorf("got %q, %q", o.QRCode, o.TxID)
	}
}

func TestOrderRefuses(t *testing.T) {
	for want, change := range map[string]func(*splitter.Item){
		"instruction": func(i *splitter.Item) { i.Instruction = &splitter.Instruction{Action: splitter.Cancel} },
		"blocked":     func(i *splitter.Item) { i.Blocked = true },
		"its payer":   func(i *splitter.Item) { i.Payer.TaxID = "52998224725" },
		"as read":     func(i *splitter.Item) { i.Refusal = &splitter.Refusal{Reason: "as read"} },
	} {
		item := transfer()
		change(item)
		if _, err := bankfile.Order(&itau, item); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", want, err)
		}
	}
}
