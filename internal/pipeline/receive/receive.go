// Package receive takes a bank's retornos in, and settles payments by them. It also keeps the
// deadlines of a bank that says nothing, and plays the bank in a sandbox.
package receive

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/journal/retornos"
	"github.com/remessa/remessa/internal/kit/crashpoint"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/bankrecord"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/settlement/bankfile"
)

const (
	// chunk is how many payments are judged in one transaction.
	chunk = 1000
	// recordsPerWrite is larger, since records are indexed by seu número, in no order: a
	// transaction rewrites much of that index, however few records it adds.
	recordsPerWrite = 8000
)

// A Receiver takes retornos in. Each step may be repeated, or run on two nodes at once.
type Receiver struct {
	Journal  *journal.Journal
	Folders  Folders
	Calendar calendar.Banking
	Sandbox  bool
	// Language is that of the note beside a file that is set aside.
	Language locale.Locale
	Now      func() time.Time
	Log      *slog.Logger

	// applying has the ids of the retornos that Take is at work on, so that Run does not take them for a crash's.
	applying sync.Map
	progress progress
}

// A Result says what a retorno did.
type Result struct {
	ID        bankrecord.RetornoID `json:"retornoId"`
	Records   int                  `json:"records"`
	Matched   int                  `json:"matched"`
	Unmatched int                  `json:"unmatched"`
	// Replayed means that the same bytes had come before.
	Replayed bool `json:"replayed"`
	// Changed counts the payments that it changed, by the state that they are now in.
	Changed map[payment.State]int `json:"changed"`
	// PausedAccount means that it refused a file.
	PausedAccount bool `json:"pausedAccount,omitzero"`
}

// Take stores a retorno and applies it. A file that is not a whole retorno of the account changes
// nothing, and its error is a [*bankfile.BadRetorno].
func (r *Receiver) Take(ctx context.Context, a *account.Saved, actor, fileName string, file io.Reader) (*Result, error) {
	const maxNameBytes, idBytes = 200, 16
	retorno := &bankrecord.Retorno{Account: a.Name, ReceivedAt: r.Now(), ReceivedBy: actor}
	if fileName != "" {
		retorno.Name = safe.FileName(fileName, maxNameBytes)
	}
	hash := sha256.New()
	hash.Write([]byte(a.Name + "\n"))
	content, err := r.Journal.StoreBlob(ctx, func(w io.Writer) (err error) {
		file := io.TeeReader(file, io.MultiWriter(w, hash))
		if retorno.Records, err = bankfile.CheckRetorno(file, &a.BankAccount, r.Sandbox); err == nil {
			_, err = io.Copy(io.Discard, file)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	retorno.ID = bankrecord.RetornoID(hex.EncodeToString(hash.Sum(nil)[:idBytes]))
	r.applying.Store(retorno.ID, true)
	defer r.applying.Delete(retorno.ID)
	cause := payment.Cause{At: retorno.ReceivedAt, Actor: actor, Reason: reason.TookRetorno.With(string(retorno.ID), string(a.Name))}
	added, err := r.Journal.AddRetorno(ctx, retorno, content, payment.Event{Cause: cause, Verb: payment.VerbTakeRetorno, Customer: a.Customer})
	if err == nil && !added {
		retorno, err = r.Journal.Retorno(ctx, retorno.ID)
	}
	if err != nil {
		return nil, err
	}
	crashpoint.Reach(crashpoint.RetornoStored)
	result := &Result{ID: retorno.ID, Records: retorno.Records, Matched: retorno.Matched, Replayed: !added, Changed: map[payment.State]int{}}
	if !retorno.Applied {
		if err := r.apply(ctx, retorno, result); err != nil {
			return nil, err
		}
	}
	result.Unmatched = result.Records - result.Matched
	_ = r.archive(ctx, retorno) // Run tries again, and logs why it cannot.
	return result, nil
}

// lines are the first and the last line of a chunk of records.
type lines struct{ from, to int }

// apply stores all of the records before it judges any payment. Otherwise a refusal would be
// acted on while the same file says, further down, that the payment's other order was paid.
func (r *Receiver) apply(ctx context.Context, retorno *bankrecord.Retorno, result *Result) error {
	chunks, refusal, err := r.storeRecords(ctx, retorno)
	if err != nil {
		return err
	}
	crashpoint.Reach(crashpoint.RecordsStored)
	now := r.Now()
	lastDateDue := payment.LastDateDue(r.Calendar, now)
	pause := &payment.Cause{At: now, Actor: payment.ActorBank, Reason: reason.BankRefusedFile.With(string(retorno.ID))}
	judge := func(e *payment.Entry, heard retornos.Heard) *payment.Cause {
		// A repeat must not undo what a person has decided since it first came.
		if len(heard.Fresh) == 0 {
			return nil
		}
		e.ApplyBankNews(heard.Attempts, lastDateDue, now)
		if refusal.inHeader || slices.ContainsFunc(heard.Fresh, func(n bankrecord.News) bool { return n.Class == cnab.ClassFileRefused }) {
			return pause
		}
		return nil
	}
	for _, c := range chunks {
		numbers, err := r.Journal.MatchedPayments(ctx, retorno.ID, c.from, c.to)
		if err != nil {
			return err
		}
		if err := r.judgeAll(ctx, numbers, judge, result); err != nil {
			return err
		}
	}
	// A bank may refuse a file without echoing any of its payments, or echo only some that this journal lacks.
	if (refusal.inHeader || refusal.inRecord) && result.Matched == 0 {
		if err := r.Journal.SetAccountPaused(ctx, retorno.Account, true, *pause); err != nil {
			return err
		}
		result.PausedAccount = true
	}
	if result.PausedAccount {
		r.Log.Error("the bank refused a file, so the account is paused", "account", retorno.Account, "retornoId", retorno.ID)
	}
	r.Log.Info("applied a retorno", "account", retorno.Account, "retornoId", retorno.ID, "records", retorno.Records, "matched", result.Matched)
	return r.Journal.SetRetornoApplied(ctx, retorno.ID, result.Matched)
}

// judgeAll judges the payments of some matched records, and adds what came of it to result.
func (r *Receiver) judgeAll(ctx context.Context, matched []int64, judge journal.Judge, result *Result) error {
	for numbers := range slices.Chunk(matched, chunk) {
		judged, err := r.Journal.JudgeAgain(ctx, numbers, judge)
		if err != nil {
			return err
		}
		crashpoint.Reach(crashpoint.Judged)
		result.Matched, result.PausedAccount = result.Matched+len(numbers), result.PausedAccount || judged.Paused
		for state, count := range judged.Changed {
			result.Changed[state] += count
		}
	}
	return nil
}

// fileRefusal is where a retorno says that a whole remessa was refused.
type fileRefusal struct{ inHeader, inRecord bool }

func (r *Receiver) storeRecords(ctx context.Context, retorno *bankrecord.Retorno) (chunks []lines, refusal fileRefusal, err error) {
	content, err := r.Journal.RetornoContent(ctx, retorno.ID)
	if err != nil {
		return nil, refusal, err
	}
	var records []bankrecord.Record
	stored := func() error { return nil } // One chunk is written while the next is read.
	flush := func() error {
		if err := stored(); err != nil || len(records) == 0 {
			return err
		}
		chunks = append(chunks, lines{records[0].Line, records[len(records)-1].Line})
		stored, records = sync.OnceValue(r.Journal.AddRecords(ctx, retorno, records)), records[:0]
		return nil
	}
	refusal.inHeader, err = bankfile.ReadRetorno(r.Journal.OpenBlob(ctx, content), func(record bankrecord.Record) error {
		refusal.inRecord = refusal.inRecord || record.Class == cnab.ClassFileRefused
		if records = append(records, record); len(records) == recordsPerWrite {
			return flush()
		}
		return nil
	})
	if err == nil {
		err = flush()
	}
	return chunks, refusal, errors.Join(err, stored())
}

// Folders opens an account's folder. It fails with [account.ErrNotOurFolder] on a node that sees some other.
type Folders interface {
	Open(ctx context.Context, name account.Name) (*os.Root, error)
}
