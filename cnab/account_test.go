package cnab_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

var (
	updateGolden = flag.Bool("update", false, "write the golden files again")
	writtenBanks = []string{"001", "033", "237", "341", "756"}
)

func accountAt(bank string) cnab.Account {
	return cnab.Account{Payer: rig.Header(bank, 0).Payer, Agreement: "445566"}
}

func each(orders ...cnab.Order) iter.Seq2[*cnab.Order, error] {
	return func(yield func(*cnab.Order, error) bool) {
		for i := range orders {
			if !yield(&orders[i], nil) {
				return
			}
		}
	}
}

func writeAll(a cnab.Account, orders ...cnab.Order) ([]*bytes.Buffer, []cnab.Remessa, error) {
	var files []*bytes.Buffer
	written, err := a.WriteAll(each(orders...), rig.Header("", 0).Created, func(r *cnab.Remessa) (io.Writer, error) {
		r.NSA, files = 11+len(files), append(files, new(bytes.Buffer))
		return files[len(files)-1], nil
	})
	return files, written, err
}

func changing(o cnab.Order, change func(*cnab.Order)) cnab.Order {
	change(&o)
	return o
}

func creditAt(bank string, n int) cnab.Order {
	return changing(rig.Transfer(n, day), func(o *cnab.Order) { o.Payee.Bank = bank })
}

func asPayroll(o *cnab.Order) { o.Payroll = true }

// A kind that a bank cannot carry has the refusal in its golden file.
func TestEachBankAndKindAgainstItsGoldenFile(t *testing.T) {
	for _, bank := range writtenBanks {
		for kind, o := range map[string]cnab.Order{
			"credit":      changing(creditAt(bank, 1), func(o *cnab.Order) { o.Payee.Name = "Conceição d’Ávila Brandão Gonçalves Júnior" }),
			"savings":     changing(creditAt(bank, 2), func(o *cnab.Order) { o.Payee.AccountType = cnab.Savings }),
			"ted":         rig.TED(3, day),
			"ted-ispb":    changing(rig.TED(12, day), func(o *cnab.Order) { o.Payee.Bank, o.Payee.ISPB = "", "18236120" }),
			"pix-key":     rig.Pix(4, day),
			"pix-account": rig.PixByAccount(5, day),
			"pix-qr":      rig.PixQR(6, day),
			"boleto":      changing(rig.Boleto(7, day), func(o *cnab.Order) { o.AmountCents += 25 }),
			"bill":        rig.Utility(8, day),
			"tax-bill":    rig.TaxBill(9, day),
			"darf":        rig.DARF(10, day),
			"payroll":     changing(creditAt(bank, 11), asPayroll),
		} {
			t.Run(bank+"/"+kind, func(t *testing.T) {
				files, _, err := writeAll(accountAt(bank), o)
				path, got := "testdata/golden/"+bank+"-"+kind+".rem", fmt.Sprintln(err)
				if err == nil {
					got = files[0].String()
				}
				if *updateGolden {
					rig.Must(t, os.WriteFile(path, []byte(got), 0o600))
				}
				want, err := os.ReadFile(path)
				rig.Must(t, err)
				if diff := cmp.Diff(string(want), got); diff != "" {
					t.Error(diff)
				}
			})
		}
	}
}

func TestWhatABankCannotCarryIsRefusedByName(t *testing.T) {
	ted := func(change func(*cnab.Order)) cnab.Order { return changing(rig.TED(1, day), change) }
	for i, c := range []struct {
		bank  string
		order cnab.Order
		want  string
	}{
		{"001", rig.Pix(1, day), "PIX at Banco do Brasil"},
		{"033", changing(creditAt("033", 1), asPayroll), "payroll at Santander"},
		{"341", ted(asPayroll), "Itaú takes payroll only"},
		{"756", changing(rig.DARF(1, day), func(o *cnab.Order) { o.Tax.Kind = cnab.IPVA }), "tax ipva at Sicoob"},
		{"237", changing(rig.Boleto(1, day), func(o *cnab.Order) { o.Payee.TaxID = "" }), "beneficiary"},
		{"237", ted(func(o *cnab.Order) { o.Reference = "" }), "needs a reference"},
		{"237", ted(func(o *cnab.Order) { o.Reference = "R2" }), "an earlier payment"},
		{"756", ted(func(o *cnab.Order) { o.Action = cnab.Cancel }), "only new payments"},
		{"341", ted(func(o *cnab.Order) { o.Payee.TaxID = "52998224726" }), "valid check digits"},
		{"341", ted(func(o *cnab.Order) { o.Date = "" }), "no date"},
		{"341", ted(func(o *cnab.Order) { o.Date = "2027-02-30" }), "payment date"},
		{"341", ted(func(o *cnab.Order) { o.Date = "05/01/2027" }), `found "05/01/2027", expected a date as YYYY-MM-DD`},
		{"341", ted(func(o *cnab.Order) { o.DueDate = "05/01/2027" }), `due date: found "05/01/2027"`},
		{"341", ted(func(o *cnab.Order) { o.AmountCents = -500 }), "above zero"},
		{"341", ted(func(o *cnab.Order) { o.AmountCents = 1e15 }), "amount does not fit"},
		{"341", ted(func(o *cnab.Order) { o.Reference = strings.Repeat("9", 21) }), "seu número does not fit"},
		{"341", ted(func(o *cnab.Order) { o.Reference = "MARÇO" }), "seu número"},
		{"341", ted(func(o *cnab.Order) { o.Payee.ISPB = "60701190" }), "ISPB is 60701190"},
		{"341", ted(func(o *cnab.Order) { o.Payee.PixKey = "a@example.com" }), "PIX key"},
		{"033", ted(func(o *cnab.Order) { o.Payee.Account = "1234567890123-4" }), "account does not fit"},
		{"033", ted(func(o *cnab.Order) { o.Payee.Account = "123-45" }), "digit does not fit"},
		{"033", changing(rig.PixQR(1, day), func(o *cnab.Order) { o.TxID = strings.Repeat("A", 35) }), "txid does not fit"},
	} {
		files, _, err := writeAll(accountAt(c.bank), rig.TED(2, day), c.order)
		var refused cnab.Refusals
		if !errors.As(err, &refused) || len(refused) != 1 || refused[0].Sequence != 2 || !strings.Contains(err.Error(), c.want) || len(files) > 0 {
			t.Errorf("case %d: %d files and %v, want none and %q", i, len(files), err, c.want)
		}
	}
}

func TestAWriterWithNoAccountRefusesWhatTheReaderWould(t *testing.T) {
	w := cnab.NewWriter(io.Discard, rig.Header("104", 1))
	rig.Must(t, w.Write(new(rig.TED(1, day))))
	var refusal *cnab.Refusal
	if err := w.Write(new(changing(rig.TED(1, day), func(o *cnab.Order) { o.Payee.TaxID = "" }))); !errors.As(err, &refusal) {
		t.Errorf("a TED with no document gave %v", err)
	}
}

func TestAnAccountIsChecked(t *testing.T) {
	for want, change := range map[string]func(*cnab.Account){
		`bank "104"`:      func(a *cnab.Account) { a.Bank = "104" },
		"up to 6 digits":  func(a *cnab.Account) { a.Agreement = "1234567" },
		"convênio":        func(a *cnab.Account) { a.PayrollAgreement = "12A" },
		"check digits":    func(a *cnab.Account) { a.TaxID = "11222333000182" },
		"payer's account": func(a *cnab.Account) { a.Account = "12-34" },
	} {
		a := accountAt("237")
		change(&a)
		if err := a.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOrdersAreSortedIntoLotsAndFiles(t *testing.T) {
	a := accountAt("237")
	a.PayrollAgreement = "77"
	tedToOwnBank := changing(rig.TED(5, day), func(o *cnab.Order) { o.Payee.Bank = "237" })
	files, written, err := writeAll(a, rig.TED(1, day), rig.Pix(2, day), changing(creditAt("237", 3), asPayroll),
		rig.Boleto(4, day), tedToOwnBank, creditAt("341", 6), rig.PixQR(7, day))
	rig.Must(t, err)
	var got []string
	for i, f := range files {
		orders, summary := read(t, f.String())
		line := fmt.Sprint(f.String()[32:38], " ", summary.Header.NSA, " ", summary.Header.Created.Format(time.TimeOnly), " ", written[i].Orders)
		for _, o := range orders {
			line += fmt.Sprintf(" %s:%d/%s/%s", o.Reference, o.Lot.Number, o.Lot.Service, o.Lot.Forma)
		}
		got = append(got, line)
	}
	if diff := cmp.Diff([]string{
		"445566 11 09:00:00 4 R1:1/20/41 R6:1/20/41 R4:2/20/31 R5:3/20/01",
		"445566 12 09:00:01 2 R2:1/20/45 R7:2/20/47",
		"000077 13 09:00:02 1 R3:1/30/01",
	}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAFullFileIsFollowedByAnother(t *testing.T) {
	orders := slices.Collect(rig.Many(1, 1001, day, rig.TED))
	for i := range orders {
		orders[i].AmountCents = 999_999_999_999_999
	}
	files, _, err := writeAll(accountAt("756"), orders...)
	rig.Must(t, err)
	rig.Equal(t, "files", len(files), 2)
	for i, want := range []int{1000, 1} {
		_, summary := read(t, files[i].String())
		rig.Equal(t, "accepted", summary.Accepted(), true)
		rig.Equal(t, "orders", summary.Orders, want)
	}
}

func TestOrdersThatCannotBeReadAgainAreAnError(t *testing.T) {
	orders := []cnab.Order{rig.TED(1, day), rig.TED(2, day)}
	shrinking := func(yield func(*cnab.Order, error) bool) {
		each(orders...)(yield)
		orders = orders[1:]
	}
	_, err := accountAt("341").WriteAll(shrinking, time.Now(), func(*cnab.Remessa) (io.Writer, error) { return io.Discard, nil })
	if err == nil || !strings.Contains(err.Error(), "not the same") {
		t.Errorf("got %v", err)
	}
}

// essentials leaves what decides who is paid, how much and when.
func essentials(o cnab.Order) cnab.Order {
	p := o.Payee
	payee := cnab.Payee{TaxID: p.TaxID, PixKey: p.PixKey, Bank: p.Bank, Branch: p.Branch, Account: strings.ReplaceAll(p.Account, "-", "")}
	if p.AccountType == cnab.Savings || p.AccountType == cnab.PaymentAccount {
		payee.AccountType = p.AccountType
	}
	if o.Tax != nil {
		o.Tax = new(*o.Tax)
		o.Tax.ReferenceNumber = strings.TrimLeft(o.Tax.ReferenceNumber, "0")
	}
	return cnab.Order{
		Method: o.Method, AmountCents: o.AmountCents, Date: o.Date, Reference: o.Reference, Payee: payee, Payroll: o.Payroll,
		Barcode: o.Barcode, QRCode: o.QRCode, TxID: o.TxID, Tax: o.Tax, Problems: o.Problems,
	}
}

func TestWhateverAnAccountWritesReadsBackTheSame(t *testing.T) {
	carried := map[string]bool{}
	rapid.Check(t, func(r *rapid.T) {
		for _, bank := range writtenBanks {
			a, want, got := accountAt(bank), map[string]cnab.Order{}, map[string]cnab.Order{}
			var orders []cnab.Order
			for i := range rapid.IntRange(1, 8).Draw(r, "orders") {
				o := drawOrder(r, bank)
				o.Reference, o.Payroll = fmt.Sprint("nf-", i), rapid.IntRange(0, 4).Draw(r, "payroll") == 4
				if _, err := a.Place(&o); err == nil {
					orders, want[o.Reference], carried[bank+string(o.Method)] = append(orders, o), essentials(o), true
				} else if !strings.Contains(err.Error(), "no layout is known") && !o.Payroll {
					r.Fatalf("bank %s refuses %+v: %v", bank, o, err)
				}
			}
			files, _, err := writeAll(a, orders...)
			if err != nil && len(orders) > 0 {
				r.Fatal(err)
			}
			for _, f := range files {
				orders, summary := read(t, f.String())
				if !summary.Accepted() || len(summary.Notes.List) > 0 || strings.ContainsFunc(f.String(), func(c rune) bool { return c > '~' }) {
					r.Fatalf("bank %s: %+v\n%s", bank, summary.Summary, f)
				}
				for _, o := range orders {
					got[o.Reference] = essentials(*o)
				}
			}
			if diff := cmp.Diff(want, got, whatIsPaid); diff != "" {
				r.Fatalf("bank %s:\n%s", bank, diff)
			}
		}
	})
	rig.Equal(t, "methods carried: six at each bank, but for PIX at one", len(carried), 6*len(writtenBanks)-1)
}

func TestACreditAtThePayersBankNeedsItsCheckDigitSetApart(t *testing.T) {
	for _, bank := range writtenBanks {
		account := accountAt(bank)
		for written, refused := range map[string]bool{"45678-9": false, "456789": true} {
			_, err := account.Place(&cnab.Order{
				Action: cnab.Include, Method: cnab.MethodTED, AmountCents: 100, Date: "2027-01-05", Reference: "NF1",
				Payee: cnab.Payee{Name: "Ana Lima", TaxID: "52998224725", Bank: bank, Branch: "1234", Account: written},
			})
			if (err != nil) != refused || refused && !strings.Contains(err.Error(), "a hyphen before the check digit") {
				t.Errorf("bank %s, account %s: got %v", bank, written, err)
			}
		}
	}
}
