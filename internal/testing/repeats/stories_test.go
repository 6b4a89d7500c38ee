package repeats

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/direct"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/settlement"
)

// play tells each story several times, each with its own size of run and first day.
func play(t *testing.T, stories map[string]func(p *payer, size int)) {
	for name, story := range stories {
		for seed := range rig.Size(2, 4) {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				t.Parallel()
				p := newPayer(t, seed, plus(direct.Today, 101*seed))
				story(p, []int{30, 4, 11, 57}[seed%4]+seed/4)
			})
		}
	}
}

var blank = labelled("")

func asItIs(*cnab.Order) {}

func closedAccount(o *cnab.Order) { o.Payee.Account = rig.Closed }

func TestARunThatIsSentAgainIsStopped(t *testing.T) {
	merged := func(p *payer, run []cnab.Order) {
		for part := range slices.Chunk(run, (len(run)+2)/3) {
			p.send(part)
		}
	}
	play(t, map[string]func(*payer, int){
		"three files, then one": func(p *payer, size int) {
			run := p.run(size, 0)
			merged(p, run)
			p.require(held, p.stage(with(run, p.renumbered, later(1))))
		},
		"three files, then one with an amount mended": func(p *payer, size int) {
			run := with(p.run(size+2, 0), blank)
			merged(p, run)
			p.reworked(&run[p.IntN(size)])
			p.require(held, p.stage(run))
		},
		"all open titles": func(p *payer, size int) {
			run := p.run(size, 0)
			p.send(run)
			again := p.stage(with(run, p.renumbered, later(1)), p.run(size*3/2, 1))
			p.require(held, again[:size])
			p.require(goes, again[size:])
		},
		"most were refused": func(p *payer, size int) {
			paid, refused := p.run(size, 0), p.run(size+2, 0)
			p.send(paid, with(refused, closedAccount))
			again := p.stage(with(slices.Concat(paid, refused), p.renumbered, later(1)))
			p.require(held, again[:size])
			p.require(goes, again[size:])
		},
		"the refused lines, and a paid one that is mended": func(p *payer, size int) {
			paid, refused := p.run(size, 0), p.run(size, 0)
			p.send(paid, with(refused, closedAccount))
			again := p.stage(with(paid[:1], p.renumbered, p.reworked), with(refused, p.renumbered))
			p.require(held, again[:1])
			p.require(goes, again[1:])
		},
		"JSON, of which only one was paid": func(p *payer, size int) {
			p.format = payment.JSON
			paid, refused := p.run(1, 0), p.run(size, 0)
			p.send(paid, with(refused, closedAccount))
			p.require(held, p.stage(with(slices.Concat(paid, refused), p.renumbered))[:1])
		},
		"most were cancelled": func(p *payer, size int) {
			paid, rest := p.run(size, 0), p.run(size+2, 1)
			p.act(p.send(paid, rest)[0].Batch, payment.Cancel)
			p.require(held, p.stage(with(paid, p.renumbered, later(1)), with(rest, p.renumbered))[:size])
		},
		"one of three was refused, and another is mended": func(p *payer, _ int) {
			run := with(p.run(3, 0), blank)
			p.send(run[:2], with(run[2:], closedAccount))
			p.reworked(&run[1])
			p.require(held, p.stage(run)[:2])
		},
		"references retyped": func(p *payer, size int) {
			p.format = payment.JSON
			run := with(p.run(size, 0), func(o *cnab.Order) { o.Reference += " FOLHA DE PAGAMENTO" })
			p.send(run)
			p.wait(7)
			for _, retype := range []func(string) string{
				strings.ToLower, func(r string) string { return strings.Replace(r, " 000", " ", 1) }, func(r string) string { return r[:20] },
			} {
				again := p.stage(with(run, later(7), func(o *cnab.Order) { o.Reference = retype(o.Reference) }))
				p.require(held, again)
				p.act(again[0].Batch, payment.Cancel)
			}
		},
		"two invoices with one number": func(p *payer, size int) {
			run := slices.Concat(with(p.run(2, 0), labelled("NF 100")), p.run(size-2, 0))
			p.send(run)
			p.wait(7)
			again := p.stage(with(run, later(7)), p.run(15, 0))
			p.require(held, again[:size])
			p.require(goes, again[size:])
		},
		"by account, then by key with no CPF": func(p *payer, size int) {
			run := p.run(size, 0)
			p.send(run)
			p.format = payment.CSV
			p.require(held, p.stage(with(run, blank, func(o *cnab.Order) {
				o.Payee = cnab.Payee{Name: strings.ToLower(o.Payee.Name), PixKey: o.Payee.Account + "@example.com"}
			})))
		},
		"JSON, in chunks": func(p *payer, size int) {
			p.format = payment.JSON
			for _, chunks := range [][2]int{{size, size}, {1, size}, {size, 2}, {size, 3}, {3, 3}, {9, 7}} {
				run := p.run(size, 0)
				for chunk := range slices.Chunk(run, chunks[0]) {
					p.send(chunk)
				}
				for chunk := range slices.Chunk(with(run, p.renumbered), chunks[1]) {
					p.require(held, p.stage(chunk))
				}
			}
		},
		"a daily run, sent again as the next day's": func(p *payer, size int) {
			fixed, others := with(p.run(size, 0), costing(15_000)), p.run(3, 0)
			var run []cnab.Order
			for day := range 6 {
				run = with(slices.Concat(fixed, with(others, p.reworked)), p.renumbered, later(day))
				p.sendAndRelease(run)
				p.wait(1)
			}
			p.require(held, p.stage(with(run, p.renumbered, later(1))))
		},
	})
}

func TestAPaymentThatHasNotGoneOutIsSuspect(t *testing.T) {
	mended := func(size int, first edit, mends func(*payer) []edit) func(*payer, int) {
		return func(p *payer, usual int) {
			run := with(p.run(min(size, usual), p.between(1, 9)), first)
			p.send(run)
			p.require(held, p.stage(with(run, mends(p)...)))
		}
	}
	const all = 1_000
	play(t, map[string]func(*payer, int){
		"blank, a week later":      mended(all, blank, func(*payer) []edit { return []edit{later(7)} }),
		"labelled, a week later":   mended(all, labelled("SALARIO"), func(*payer) []edit { return []edit{later(7)} }),
		"a month later":            mended(all, asItIs, func(*payer) []edit { return []edit{later(31)} }),
		"reworked and renumbered":  mended(all, asItIs, func(p *payer) []edit { return []edit{p.reworked, p.renumbered} }),
		"reworked and a day later": mended(all, blank, func(p *payer) []edit { return []edit{p.reworked, later(1)} }),
		"an invoice with interest": mended(1, asItIs, func(p *payer) []edit { return []edit{p.reworked, later(4)} }),
		"one payment, renumbered":  mended(1, asItIs, func(p *payer) []edit { return []edit{p.reworked, p.renumbered} }),
		"an invoice to another payee": mended(1, asItIs, func(p *payer) []edit {
			return []edit{func(o *cnab.Order) { o.Payee = p.run(1, 0)[0].Payee }}
		}),
		"pending at the gateway": func(p *payer, size int) {
			run := p.run(size, 0)
			p.Respond = &settlement.Response{Status: settlement.Accepted}
			p.send(run)
			p.wait(8)
			p.require(held, p.stage(with(run, p.renumbered, later(8))))
		},
		"a mended row beside the wrong one": func(p *payer, size int) {
			p.format = payment.CSV
			for _, reference := range []edit{asItIs, blank} {
				run := with(p.run(size, 2), reference)
				p.send(run)
				again := p.stage(with(run[1:2], p.reworked), run)
				p.require(stopped, again)
				p.act(again[0].Batch, payment.Replace)
				p.wait(2)
				paid := 0
				for _, amounts := range p.Paid {
					paid += len(amounts)
				}
				rig.Equal(p.T, "payments made", paid, size)
				clear(p.Paid)
			}
		},
	})
}

func TestAFileThatPaysABillTwiceIsHeld(t *testing.T) {
	play(t, map[string]func(*payer, int){
		"a block pasted twice": func(p *payer, size int) {
			run, unnamed := p.run(size, 0), with(p.run(1, 0), blank)
			entries := p.stage(run, unnamed, unnamed, run[1:])
			p.require(goes, entries[:size+2])
			p.require(held, entries[size+2:])
			rig.Contains(p.T, entries[size+2].Explanation().String(), entries[1].ID().String(), "this file pays the same bill twice")
		},
		"a barcode and its typed line": func(p *payer, size int) {
			p.format = payment.CSV
			boleto := []cnab.Order{rig.Boleto(size, p.today)}
			entries := p.stage(boleto, with(boleto, p.renumbered, func(o *cnab.Order) { o.Barcode = cnab.Barcode(o.Barcode).TypedLine() }))
			p.require(goes, entries[:1])
			p.require(held, entries[1:])
		},
	})
}

func TestWhatMayBeOwedIsNeverRefused(t *testing.T) {
	notRefused := slices.Concat(goes, held)
	play(t, map[string]func(*payer, int){
		"two shifts": func(p *payer, size int) {
			drivers := with(p.run(size, 0), labelled("DIARIA"), costing(15_000))
			p.send(drivers)
			p.require(notRefused, p.stage(drivers[:3], with(p.run(size%3, 0), labelled("DIARIA"), costing(15_000))))
		},
		"two branches": func(p *payer, _ int) {
			fee := with(p.run(1, 0), labelled("HONORARIOS 01/27"), costing(90_000))
			p.cnpj = rig.Branch(1, 1)
			p.send(fee)
			p.cnpj = rig.Branch(1, 2)
			p.require(held, p.stage(fee))
		},
	})
}

func TestOrdinaryPaymentsAreNeverHeld(t *testing.T) {
	every := func(days int, first edit, changes func(*payer) []edit) func(*payer, int) {
		return func(p *payer, size int) {
			run := with(p.run(size, 0), first)
			for range 3 {
				p.send(run)
				p.wait(days)
				run = with(with(run, changes(p)...), later(days))
			}
		}
	}
	play(t, map[string]func(*payer, int){
		"monthly salaries":            every(28, asItIs, func(*payer) []edit { return nil }),
		"an advance, then the salary": every(15, asItIs, func(p *payer) []edit { return []edit{p.reworked} }),
		"weekly wages":                every(7, asItIs, func(p *payer) []edit { return []edit{p.renumbered} }),
		"second invoices":             every(0, asItIs, func(p *payer) []edit { return []edit{p.renumbered, p.reworked} }),
		"other amounts under a label": every(1, labelled("SALARIO"), func(p *payer) []edit { return []edit{p.reworked} }),
		"two boletos of one amount": func(p *payer, size int) {
			first, second := rig.Boleto(size, p.today), rig.Boleto(size+900_000, p.today)
			second.Payee = first.Payee
			p.send([]cnab.Order{first})
			p.send([]cnab.Order{second})
		},
		"one JSON payout like another": func(p *payer, size int) {
			p.format = payment.JSON
			run := p.run(size, 0)
			p.send(run)
			for range 3 {
				p.send(with(run[:1], p.renumbered))
			}
		},
		"files numbered from 1": func(p *payer, size int) {
			for range 3 {
				p.references = 0
				p.send(with(p.run(size, 0), costing(22_000)))
			}
		},
		"a line added to a run": func(p *payer, size int) {
			run := p.run(size, 0)
			p.send(run)
			again := p.stage(run, p.run(1, 0), with(run[:1], p.renumbered, p.reworked))
			p.require(fate{payment.Refused}, again[:size])
			p.require(goes, again[size:])
		},
	})
}
