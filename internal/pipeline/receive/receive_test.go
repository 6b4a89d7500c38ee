package receive_test

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/journal/retornos"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/bankrecord"
	"github.com/remessa/remessa/internal/pipeline/receive"
	"github.com/remessa/remessa/internal/pipeline/transmit"
	"github.com/remessa/remessa/internal/testing/bankdouble"
	"github.com/remessa/remessa/internal/testing/direct"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/settlement/bankfile"
)

// A fixture has a batch of three payments that the bank has paid, and the retorno that says so, stored and no more.
type fixture struct {
	*direct.Site
	receiver *receive.Receiver
	batch    *payment.Batch
	retorno  *bankrecord.Retorno
	records  []bankrecord.Record
	archive  string
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	const name = "bradesco"
	ctx, s, payer, quiet := t.Context(), direct.New(t), rig.Header("237", 1).Payer, slog.New(slog.DiscardHandler)
	_, _, err := s.SaveBankAccount(ctx, auth.Admin, name, account.BankAccount{
		Payer: rig.Payer, PayerName: "ACME LTDA", Bank: "237", Branch: payer.Branch, Account: payer.Account,
		Agreement: "123456", NextNSA: 11, Channel: account.Download,
	})
	rig.Must(t, err)
	folders := transmit.Folders{Base: t.TempDir(), Journal: s.Journal}
	x := &fixture{
		Site: s, receiver: &receive.Receiver{Journal: s.Journal, Folders: folders, Now: s.Now, Log: quiet},
		batch:   s.Send("pending=3", rig.TED(1, direct.Today), rig.TED(2, direct.Today), rig.TED(3, direct.Today)),
		retorno: &bankrecord.Retorno{ID: "paid", Account: name, ReceivedAt: s.Time, ReceivedBy: "ana", Records: 3},
		archive: filepath.Join(folders.Base, name, "archive"),
	}

	cause := payment.Cause{At: s.Time, Actor: "ana"}
	transmitter := &transmit.Transmitter{
		Journal: s.Journal, Folders: folders, Now: s.Now, Log: quiet,
		WithLease: func(ctx context.Context, _ string, work func(context.Context) error) error { return work(ctx) },
	}
	files, err := transmitter.Close(ctx, name, "2027-01-05", cause)
	rig.Must(t, err)
	download, err := transmitter.Download(ctx, files[0], false, cause)
	rig.Must(t, err)
	remessa, err := io.ReadAll(download)
	rig.Must(t, err)
	bank := bankdouble.New(bankdouble.Switches{})
	rig.Must(t, bank.Upload(remessa))
	bank.Pay()
	answers := bank.Retornos()
	paid := answers[len(answers)-1]
	_, err = bankfile.ReadRetorno(bytes.NewReader(paid), func(record bankrecord.Record) error {
		x.records = append(x.records, record)
		return nil
	})
	rig.Must(t, err)

	content, err := s.Journal.StoreBlob(ctx, func(w io.Writer) error {
		_, err := w.Write(paid)
		return err
	})
	rig.Must(t, err)
	_, err = s.Journal.AddRetorno(ctx, x.retorno, content, payment.Event{Cause: cause, Verb: payment.VerbTakeRetorno})
	rig.Must(t, err)
	return x
}

// crashAfter stores the retorno's first records, and judges the batch's first payments.
func (x *fixture) crashAfter(stored, judged int) {
	x.T.Helper()
	if stored > 0 {
		rig.Must(x.T, x.Journal.AddRecords(x.T.Context(), x.retorno, x.records[:stored])())
	}
	for _, e := range x.Entries(x.batch)[:judged] {
		_, err := x.Journal.JudgeAgain(x.T.Context(), []int64{e.Number}, func(e *payment.Entry, heard retornos.Heard) *payment.Cause {
			e.ApplyBankNews(heard.Attempts, payment.LastDateDue(x.receiver.Calendar, x.Time), x.Time)
			return nil
		})
		rig.Must(x.T, err)
	}
}

func TestCatchUp_FinishesARetornoThatACrashLeft(t *testing.T) {
	t.Parallel()
	for step, c := range map[string]struct {
		stored, judged int
		counts         string
	}{
		"stored":              {0, 0, "pending=3"},
		"some records stored": {2, 0, "pending=3"},
		"records stored":      {3, 0, "pending=3"},
		"half applied":        {3, 1, "settled=1 pending=2"},
		"not marked":          {3, 3, "settled=3"},
	} {
		t.Run(step, func(t *testing.T) {
			t.Parallel()
			x := newFixture(t)
			x.crashAfter(c.stored, c.judged)
			x.Require(x.batch, c.counts)
			before := x.Entries(x.batch)

			rig.Must(t, x.receiver.CatchUp(t.Context()))
			x.Require(x.batch, "settled=3")
			for i, e := range x.Entries(x.batch) {
				rig.Equal(t, "attention", e.Attention, "")
				rig.Equal(t, "the payment is as the crash left it", e.ETag() == before[i].ETag(), before[i].State == payment.Settled)
			}
			retorno, err := x.Journal.Retorno(t.Context(), x.retorno.ID)
			rig.Must(t, err)
			rig.Equal(t, "matched", retorno.Matched, 3)
			rig.Equal(t, "applied and archived", retorno.Applied && retorno.Archived, true)
			rig.Equal(t, "in the archive", len(rig.List(x.archive, "", ".RET")), 1)
		})
	}
}
