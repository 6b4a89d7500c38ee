package bankdouble_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/bankdouble"
	"github.com/remessa/remessa/internal/testing/rig"
)

const day = cnab.Date("2027-01-05")

var agreements = map[string]string{"001": "123456789", "033": "004901234567", "237": "123456", "341": "", "756": "12345"}

// remessas has package cnab write the orders, so these tests hold each of the two against the other.
func remessas(t *testing.T, bank string, orders ...cnab.Order) (files [][]byte) {
	t.Helper()
	var buffers []*bytes.Buffer
	_, err := cnab.Account{Payer: rig.Header(bank, 1).Payer, Agreement: agreements[bank]}.WriteAll(func(yield func(*cnab.Order, error) bool) {
		for _, o := range orders {
			if !yield(&o, nil) {
				return
			}
		}
	}, time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC), func(r *cnab.Remessa) (io.Writer, error) {
		r.NSA, buffers = 11+len(buffers), append(buffers, &bytes.Buffer{})
		return buffers[len(buffers)-1], nil
	})
	rig.Must(t, err)
	for _, b := range buffers {
		files = append(files, b.Bytes())
	}
	return files
}

// read lists what each retorno says, as "R0 paid, R1 refused".
func read(t *testing.T, retornos [][]byte) (files []string) {
	t.Helper()
	for _, retorno := range retornos {
		var says []string
		r := cnab.NewRetornoReader(bytes.NewReader(retorno))
		for a, err := range r.Answers() {
			rig.Must(t, err)
			says = append(says, fmt.Sprint(a.Reference, " ", a.Outcome))
		}
		if !r.Summary().Accepted() {
			t.Fatalf("%v in:\n%s", r.Summary().Problems, retorno)
		}
		files = append(files, strings.Join(says, ", "))
	}
	return files
}

func TestEveryKindAtEveryBank(t *testing.T) {
	for code, agreement := range agreements {
		t.Run(code, func(t *testing.T) {
			account := cnab.Account{Payer: rig.Header(code, 1).Payer, Agreement: agreement}
			orders := slices.DeleteFunc(slices.Collect(rig.Many(0, 2*len(rig.Kinds), day, rig.Kinds...)), func(o cnab.Order) bool {
				_, err := account.Place(&o)
				return err != nil
			})
			bank := bankdouble.New(bankdouble.Switches{RegroupLots: true})
			for _, file := range remessas(t, code, orders...) {
				rig.Must(t, bank.Upload(file))
			}
			bank.Pay()
			bank.Return(func(bankdouble.Order) bool { return true })

			told := map[string][]string{}
			for _, retorno := range bank.Retornos() {
				read(t, [][]byte{retorno})
				for a, err := range cnab.NewRetornoReader(bytes.NewReader(retorno)).Answers() {
					if err != nil {
						t.Fatal(err)
					}
					told[a.Reference] = append(told[a.Reference], fmt.Sprintln(a.Outcome, a.AmountCents, a.Date, a.BankReference, a.Authentication))
				}
			}
			got := bank.Orders()
			rig.Equal(t, "orders", len(got), max(len(orders), 8))
			for _, o := range orders {
				at := got[slices.IndexFunc(got, func(at bankdouble.Order) bool { return at.SeuNumero == o.Reference })]
				rig.Equal(t, "the amount of "+o.Reference, at.AmountCents, o.AmountCents)
				rig.Contains(t, at.Destination, o.Payee.PixKey)
				line := func(outcome, authentication string) string {
					return fmt.Sprintln(outcome, o.AmountCents, day, at.NossoNumero, authentication)
				}
				rig.Equal(t, "what is told of "+o.Reference, strings.Join(told[o.Reference], ""),
					line("pending", "")+line("paid", at.Authentication)+line("returned", ""))
			}
		})
	}
}

func TestSwitches(t *testing.T) {
	const accepted, paid = "R0 pending, R1 pending", "R0 paid, R1 paid"
	first := func(n int) bool { return n == 1 }
	r0 := func(o bankdouble.Order) bool { return o.SeuNumero == "R0" }
	for _, c := range []struct {
		name     string
		switches bankdouble.Switches
		uploads  int
		states   string
		retornos []string
	}{
		{"none", bankdouble.Switches{}, 1, "paid paid", []string{accepted, paid}},
		{"given twice", bankdouble.Switches{}, 2, "paid paid paid paid", []string{accepted, accepted, paid, paid}},
		{"no acknowledgements", bankdouble.Switches{NoAcknowledgements: true}, 1, "paid paid", []string{paid}},
		{"regrouped", bankdouble.Switches{RegroupLots: true}, 2, "paid paid paid paid", []string{accepted, accepted, "R1 paid, R0 paid, R1 paid, R0 paid"}},
		{"refused copies", bankdouble.Switches{Copies: bankdouble.RefuseCopies}, 2, "paid paid refused refused", []string{accepted, "R0 unclear, R1 unclear", paid}},
		{"live copies", bankdouble.Switches{Copies: bankdouble.KeepCopies}, 2, "paid paid waiting waiting", []string{accepted, accepted, paid, accepted}},
		{"lost", bankdouble.Switches{LoseRetorno: first}, 1, "paid paid", []string{paid}},
		{"repeated", bankdouble.Switches{RepeatRetorno: first}, 1, "paid paid", []string{accepted, accepted, paid}},
		{"returns", bankdouble.Switches{Returns: r0}, 1, "returned paid", []string{accepted, paid, "R0 returned"}},
		{"a refused file", bankdouble.Switches{RefuseFile: first}, 2, "refused refused paid paid", []string{"R0 refused, R1 refused", accepted, paid}},
		{"faulty", bankdouble.Switches{Faulty: r0}, 1, "refused paid", []string{"R0 refused, R1 pending", "R1 paid"}},
		{"no funds", bankdouble.Switches{NoFunds: r0}, 1, "refused paid", []string{accepted, "R0 refused, R1 paid"}},
		{"unauthorised", bankdouble.Switches{Unauthorised: r0}, 1, "waiting paid", []string{accepted, "R0 pending, R1 paid"}},
	} {
		for code := range agreements {
			t.Run(c.name+"/"+code, func(t *testing.T) {
				bank := bankdouble.New(c.switches)
				for range c.uploads {
					rig.Must(t, bank.Upload(remessas(t, code, rig.TED(0, day), rig.TED(1, day))[0]))
				}
				bank.Pay()
				var states []string
				for _, o := range bank.Orders() {
					states = append(states, string(o.State))
				}
				rig.Equal(t, "states", strings.Join(states, " "), c.states)
				rig.Equal(t, "retornos", strings.Join(read(t, bank.Retornos()), " | "), strings.Join(c.retornos, " | "))
			})
		}
	}
}

func TestPeopleAtTheBank(t *testing.T) {
	is := func(seuNumero string) func(bankdouble.Order) bool {
		return func(o bankdouble.Order) bool { return o.SeuNumero == seuNumero }
	}
	bank := bankdouble.New(bankdouble.Switches{Unauthorised: func(bankdouble.Order) bool { return true }})
	rig.Must(t, bank.Upload(remessas(t, "341", rig.TED(0, day), rig.TED(1, day))[0]))
	bank.Pay()
	bank.Retornos()
	bank.Switch(func(s *bankdouble.Switches) { s.Unauthorised = nil })
	bank.Cancel(is("R0"))
	bank.Authorise(is("R1"))
	bank.Pay()
	rig.Equal(t, "retornos", strings.Join(read(t, bank.Retornos()), " | "), "R0 cancelled | R1 pending | R1 paid")
}

func TestOnlyAWholeRemessaIsTaken(t *testing.T) {
	whole, bank := remessas(t, "237", rig.TED(0, day), rig.TED(1, day))[0], bankdouble.New(bankdouble.Switches{})
	for size := 0; size < len(whole); size += 121 {
		if bank.Upload(whole[:size]) == nil {
			t.Errorf("it took the first %d bytes", size)
		}
	}
	if bank.Upload(bytes.Replace(whole, []byte("000000000001000"), []byte("000000000002000"), 1)) == nil {
		t.Error("it took a lot with a wrong sum")
	}
	rig.Equal(t, "uploads", bank.Uploads(), 0)
}

func TestClient(t *testing.T) {
	c := bankdouble.Client{Bank: bankdouble.New(bankdouble.Switches{}), Folder: t.TempDir()}
	rig.Must(t, os.Mkdir(c.Folder+"/out", 0o750))
	rig.Must(t, os.Mkdir(c.Folder+"/in", 0o750))
	rig.Must(t, os.WriteFile(c.Folder+"/out/.hidden.tmp", remessas(t, "033", rig.TED(0, day))[0], 0o600))
	rig.Must(t, c.Collect())
	rig.Must(t, c.Deliver())
	rig.Equal(t, "files left in out", len(rig.List(c.Folder+"/out", "", "")), 0)
	rig.Equal(t, "the retorno", read(t, [][]byte{rig.Read(t, c.Folder, "in", "MOV000001.RET")})[0], "R0 pending")
}
