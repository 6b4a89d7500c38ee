package system

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pipeline/receive"
	"github.com/remessa/remessa/internal/testing/bankdouble"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/api"
	"github.com/remessa/remessa/internal/web/view"
)

// A filedWorld has one account, and a batch whose one file has been handed over.
type filedWorld struct {
	*world
	folder, batch string
	payments      []view.Payment
	remessa       []byte
}

func newFiledWorld(t *testing.T, rail, bank, channel string, orders ...cnab.Order) *filedWorld {
	t.Helper()
	return newWorld(t, newClock(), "REMESSA_RAIL="+rail).withFile(bank, channel, orders...)
}

func (w *world) withFile(bank, channel string, orders ...cnab.Order) *filedWorld {
	t := w.t
	t.Helper()
	f := &filedWorld{world: w, folder: filepath.Join(w.Dir, "banks", "main")}
	agreement := map[string]string{"033": "004901234567", "237": "123456", "001": "123456789", "756": "123456"}[bank]
	w.Do(http.StatusCreated, http.MethodPut, "/accounts/main", fmt.Appendf(nil, `{"payer": %q, "payerName": "ACME LTDA", "bank": %q,
		"branch": "1234", "account": "56789-0", "agreement": %q, "nextNsa": 11, "channel": %q}`, rig.Payer, bank, agreement, channel))
	var batch bytes.Buffer
	rig.WriteRemessa(t, &batch, rig.Header(bank, 1), slices.Values(orders))
	f.batch = w.Submit(batch.Bytes())
	rig.Await(t, "the payments to be staged", func() ([]view.Payment, bool) {
		f.payments = w.Payments(f.batch)
		return f.payments, len(f.payments) == len(orders)
	})
	type files struct {
		Files []view.BankFile `json:"files"`
	}
	w.Act(http.StatusOK, "/accounts/main/close")
	if channel == "download" {
		file := rig.Decode[files](t, w.Get("/bank-files?account=main")).Files[0]
		f.remessa = []byte(w.Act(http.StatusOK, "/bank-files/"+string(file.FileID)+"/download"))
	}
	return f
}

func (w *filedWorld) upload(retorno []byte) receive.Result {
	w.t.Helper()
	return rig.Decode[receive.Result](w.t, w.Do(http.StatusOK, http.MethodPost, "/accounts/main/retornos", retorno).Body)
}

// paidRetorno is the answer of a bank that pays the whole file.
func (w *filedWorld) paidRetorno() []byte {
	w.t.Helper()
	bank := bankdouble.New(bankdouble.Switches{NoAcknowledgements: true})
	rig.Must(w.t, bank.Upload(w.remessa))
	bank.Pay()
	return bank.Retornos()[0]
}

func (w *filedWorld) requireCounts(want string) {
	w.t.Helper()
	rig.Equal(w.t, "the counts", rig.Counts(w.Batch(w.batch)), want)
}

func payeeOf(o cnab.Order) func(bankdouble.Order) bool {
	return func(at bankdouble.Order) bool { return at.AmountCents == o.AmountCents }
}

func TestRetornos_GiveOneOutcomeInEitherOrder(t *testing.T) {
	t.Parallel()
	for _, backwards := range []bool{false, true} {
		orders := []cnab.Order{rig.Boleto(1, today), rig.TED(2, today), rig.TED(3, today), rig.Boleto(4, today), rig.DARF(5, today)}
		env := []string{"REMESSA_RAIL=bankfile"}
		if backwards {
			env = append(env, "REMESSA_DATABASE_URL="+rig.Database(t))
		}
		w := newWorld(t, newClock(), env...).withFile("033", "download", orders...)
		bank := bankdouble.New(bankdouble.Switches{
			Copies: bankdouble.RefuseCopies, RegroupLots: true, Faulty: payeeOf(orders[1]), NoFunds: payeeOf(orders[2]), Returns: payeeOf(orders[3]), Now: w.clock.Now,
		})
		rig.Must(t, bank.Upload(w.remessa))
		rig.Must(t, bank.Upload(w.remessa))
		bank.Pay()
		bank.Pay()
		retornos := bank.Retornos()
		if backwards {
			slices.Reverse(retornos)
		}
		for _, retorno := range retornos {
			if r := w.upload(retorno); r.Replayed || r.Records == 0 || r.Matched != r.Records {
				t.Errorf("got %+v", r)
			}
		}
		w.requireCounts("settled=2 refused=2 returned=1")
		rig.Await(t, "two dead letters", func() (bool, bool) { return false, strings.Contains(w.Get("/metrics"), "remessa_dlq_depth 2\n") })
		if order := w.payment(w.payments[0]).BankOrder; order.NossoNumero == "" || order.Authentication == "" || !slices.Contains(order.Codes, "00") {
			t.Errorf("got %+v", order)
		}
		if r := w.upload(retornos[0]); !r.Replayed || r.Matched != r.Records || len(r.Changed) > 0 {
			t.Errorf("the same again: got %+v", r)
		}
		rig.Equal(t, "retornos in the archive", len(rig.List(filepath.Join(w.folder, "archive"), "retorno-", ".RET")), len(retornos))
	}
}

func TestRetornos_BadFilesChangeNothing(t *testing.T) {
	t.Parallel()
	w := newFiledWorld(t, "bankfile", "033", "download", rig.TED(1, today))
	paid := w.paidRetorno()
	replacing := func(old, with string) []byte { return bytes.ReplaceAll(paid, []byte(old), []byte(with)) }
	for why, file := range map[string][]byte{
		"this is a remessa":   w.remessa,
		"cut short":           paid[:len(paid)-242],
		"still being written": paid[:500],
		"before its trailer":  {},
		"not a CNAB 240":      []byte("ARQUIVO 11 RECEBIDO\r\n"),
		"the account 56780":   replacing("56789", "56780"),
		"the agreement":       replacing("004901234567", "004901234568"),
		"is damaged":          slices.Concat(paid[:2*242], paid[3*242:]),
	} {
		rig.Contains(t, w.Do(http.StatusUnprocessableEntity, http.MethodPost, "/accounts/main/retornos", file).Body, why)
	}
	w.AddCustomer("acme", rig.CNPJ(1)).Do(http.StatusNotFound, http.MethodPost, "/accounts/main/retornos", paid)
	w.requireCounts("pending=1")

	stranger := filepath.Join(t.TempDir(), "stranger.ret")
	rig.Must(t, os.WriteFile(stranger, replacing(w.payment(w.payments[0]).BankOrder.SeuNumero, "0123456789ABCDEF"), 0o600))
	listing := filepath.Join(t.TempDir(), "listing.rel")
	rig.Must(t, os.WriteFile(listing, []byte("RELATORIO\r\n"), 0o600))
	output, status := w.command("retornos", "main", listing, stranger)
	rig.Contains(t, output, "listing.rel: ", "not a CNAB 240", "0 of 1 records matched")
	rig.Equal(t, "the status", status, 1)
	list := rig.Decode[api.RetornoList](t, w.Get("/accounts/main/retornos"))
	if len(list.Retornos) != 1 || len(list.Unmatched) != 1 || list.Unmatched[0].SeuNumero != "0123456789ABCDEF" {
		t.Errorf("got %+v", list)
	}
	w.requireCounts("pending=1")
}

func TestRetornos_ArriveInTheFolder(t *testing.T) {
	t.Parallel()
	w := newFiledWorld(t, "bankfile", "033", "folder", rig.TED(1, today))
	client := bankdouble.Client{Bank: bankdouble.New(bankdouble.Switches{NoAcknowledgements: true}), Folder: w.folder}
	rig.Must(t, rig.Await(t, "the remessa", func() (error, bool) { return client.Collect(), client.Bank.Uploads() == 1 }))
	client.Bank.Pay()
	paid, in := client.Bank.Retornos()[0], filepath.Join(w.folder, "in")
	rig.Must(t, os.WriteFile(filepath.Join(in, "A.REL"), []byte("RELATORIO\r\n"), 0o600))
	rig.Must(t, os.WriteFile(filepath.Join(in, "B.RET"), paid[:len(paid)-300], 0o600))
	w.log.Await(t, "set aside a file")
	rig.Contains(t, string(rig.Read(t, w.folder, "rejected", "A.REL.txt")), "not a CNAB 240")
	w.requireCounts("pending=1")

	rig.Must(t, os.WriteFile(filepath.Join(in, "B.RET"), paid, 0o600))
	w.AwaitCounts(w.batch, "settled=1")
	rig.Await(t, "an empty folder", func() ([]string, bool) { left := rig.List(in, "", ""); return left, len(left) == 0 })
}

func TestRetornos_ARefusedFilePausesTheAccount(t *testing.T) {
	t.Parallel()
	w := newFiledWorld(t, "bankfile", "033", "download", rig.TED(1, today), rig.TED(2, today))
	bank := bankdouble.New(bankdouble.Switches{RefuseFile: func(int) bool { return true }})
	rig.Must(t, bank.Upload(w.remessa))
	refusal := bank.Retornos()[0]
	isPaused := func() bool { return rig.Decode[view.BankAccount](t, w.Get("/accounts/main")).Paused }
	rig.Equal(t, "paused", w.upload(refusal).PausedAccount && isPaused(), true)
	w.requireCounts("held=2")

	w.Act(http.StatusOK, "/accounts/main/resume")
	w.upload(refusal)
	rig.Equal(t, "paused by a repeat", isPaused(), false)
	w.clock.Set(string(tomorrow) + " 12:00")
	w.AwaitCounts(w.batch, "refused=2")
}

func TestRetornos_SilenceHoldsUntilOneComes(t *testing.T) {
	t.Parallel()
	w := newFiledWorld(t, "bankfile", "341", "download", rig.TED(1, today))
	w.clock.Set(string(tomorrow) + " 12:00")
	w.AwaitCounts(w.batch, "held=1")
	rig.Contains(t, w.Get(pathOf(w.payments[0])), `"unknown"`, "bank-silent")
	rig.Equal(t, "settled", w.upload(w.paidRetorno()).Changed[payment.Settled], 1)
}

func TestRetornos_GoWithTheirPaymentsAtRetention(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock(), "REMESSA_RAIL=bankfile", "REMESSA_DATABASE_URL="+rig.Database(t)).withFile("033", "download", rig.TED(1, today))
	paid := w.paidRetorno()
	w.Do(http.StatusOK, http.MethodPost, "/accounts/main/retornos?name=ANA.RET", paid)
	rig.Contains(t, w.Get("/accounts/main/retornos"), "ANA.RET")
	rig.Await(t, "the outcome in the outbox", func() ([]string, bool) {
		names := w.Answers(w.batch, ".json")
		return names, len(names) > 0 && bytes.Contains(rig.Read(t, w.Outbox, filepath.Base(names[len(names)-1])), []byte(`"settled"`))
	})
	w.clock.Set("2027-03-01 10:00")
	w.restartUntilPurged()
	rig.Await(t, "the retorno to be purged", func() (string, bool) {
		list := w.Get("/accounts/main/retornos")
		return list, !strings.Contains(list, "ANA.RET")
	})
	rig.Equal(t, "replayed", w.upload(paid).Replayed, true)
}

func TestPretendBank_PaysOnEachDate(t *testing.T) {
	t.Parallel()
	for _, bank := range []string{"001", "033", "237", "341", "756"} {
		t.Run(bank, func(t *testing.T) {
			t.Parallel()
			w := newFiledWorld(t, "sandbox", bank, "download", rig.TED(1, today), rig.Transfer(2, today), rig.Utility(3, today), rig.Boleto(4, tomorrow))
			w.AwaitCounts(w.batch, "settled=3 pending=1")
			w.moveClock(http.StatusOK, "2027-01-12T12:00:00Z")
			w.requireCounts("settled=4")

			// A real journal has the same batch, with the same ids.
			actual := newFiledWorld(t, "bankfile", bank, "download", rig.TED(1, today), rig.Transfer(2, today), rig.Utility(3, today), rig.Boleto(4, tomorrow))
			archive := filepath.Join(w.folder, "archive")
			pretended := rig.Read(t, archive, filepath.Base(rig.List(archive, "retorno-", ".RET")[0]))
			rig.Contains(t, actual.Do(http.StatusUnprocessableEntity, http.MethodPost, "/accounts/main/retornos", pretended).Body, "pretend bank")
			rig.Equal(t, "matched once its mark is gone", actual.upload(bytes.Replace(pretended, []byte("SANDBOX"), []byte("       "), 1)).Matched, 0)
		})
	}
}
