package receive

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/remessa/remessa/internal/journal/retornos"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/settlement/bankfile"
	"github.com/remessa/remessa/splitter"
)

const (
	lookEvery = 250 * time.Millisecond
	// sweepEvery is how often deadlines are looked at between one noon and the next.
	sweepEvery = 10 * time.Second
)

// Run reads the in folders, finishes the retornos that a crash left, and keeps the deadlines, until ctx ends.
func (r *Receiver) Run(ctx context.Context) {
	var folders sync.WaitGroup
	defer folders.Wait()
	folders.Go(func() {
		loop.Loop{Name: "read the accounts' in folders", Every: lookEvery, Log: r.Log}.Run(ctx, (&inFolders{Receiver: r}).look)
	})

	loop.Loop{Name: "follow the banks' answers", Every: lookEvery, Log: r.Log}.Run(ctx, r.CatchUp)
}

// progress is how far [Receiver.CatchUp] has come in this process.
type progress struct {
	mu sync.Mutex
	// The deadlines were last kept at sweptAt, for the dates up to sweptThrough.
	sweptAt      time.Time
	sweptThrough splitter.Date
	// nextAnswers has the day of the pretend bank's next answer to each file that it has answered. It is empty after the last.
	nextAnswers map[payment.FileID]splitter.Date
}

// CatchUp does what the time has come for, as after a sandbox's clock is moved.
func (r *Receiver) CatchUp(ctx context.Context) error {
	p := &r.progress
	p.mu.Lock()
	defer p.mu.Unlock()
	// The deadline is read first. If a sandbox's clock jumps, the pretend bank answers before it is found silent.
	through := payment.LastDateDue(r.Calendar, r.Now())
	err := r.finishLeftovers(ctx)
	if r.Sandbox {
		err = errors.Join(err, r.pretend(ctx))
	}
	if through == p.sweptThrough && time.Since(p.sweptAt) < sweepEvery {
		return err
	}
	p.sweptThrough, p.sweptAt = through, time.Now()
	return errors.Join(err, r.keepDeadlines(ctx, through))
}

func (r *Receiver) finishLeftovers(ctx context.Context) error {
	unfinished, err := r.Journal.UnfinishedRetornos(ctx)
	for _, retorno := range unfinished {
		if _, busy := r.applying.Load(retorno.ID); busy {
			continue
		}
		if !retorno.Applied {
			err = errors.Join(err, r.apply(ctx, retorno, &Result{Changed: map[payment.State]int{}}))
		}
		err = errors.Join(err, r.archive(ctx, retorno))
	}
	return err
}

// keepDeadlines holds the payments dated up to a day of which the bank has said nothing final, and
// refuses those whose refusal no other order has contradicted.
func (r *Receiver) keepDeadlines(ctx context.Context, through splitter.Date) error {
	files, err := r.Journal.FilesAwaitingBank(ctx)
	for _, file := range files {
		err = errors.Join(err, r.keepDeadlinesOf(ctx, file, through))
	}
	return err
}

func (r *Receiver) keepDeadlinesOf(ctx context.Context, file payment.FileID, through splitter.Date) error {
	for after := int64(0); ; {
		numbers, err := r.Journal.AwaitingBank(ctx, file, through, after, chunk)
		if err != nil || len(numbers) == 0 {
			return err
		}
		now := r.Now()
		judged, err := r.Journal.JudgeAgain(ctx, numbers, func(e *payment.Entry, heard retornos.Heard) *payment.Cause {
			if e.State.Open() { // A person may have recorded its outcome since it was picked.
				e.ApplyBankNews(heard.Attempts, through, now)
			}
			return nil
		})
		if err != nil {
			return err
		}
		if held := judged.Changed[payment.Held]; held > 0 {
			r.Log.Warn("a bank has not said what became of some payments, so they are held", "fileId", file, "payments", held)
		}
		after = numbers[len(numbers)-1]
	}
}

// pretend answers each file that a sandbox has handed over: at once, and again on each of its dates.
func (r *Receiver) pretend(ctx context.Context) error {
	ids, err := r.Journal.FilesAwaitingBank(ctx)
	if err != nil {
		return err
	}
	next, today := map[payment.FileID]splitter.Date{}, calendar.DateOf(r.Now())
	for _, id := range ids {
		day, answered := r.progress.nextAnswers[id]
		if !answered || day != "" && day <= today {
			var failure error
			if day, failure = r.pretendAnswer(ctx, id); failure != nil {
				err = errors.Join(err, failure)
				continue
			}
		}
		next[id] = day
	}
	r.progress.nextAnswers = next
	return err
}

func (r *Receiver) pretendAnswer(ctx context.Context, id payment.FileID) (next splitter.Date, err error) {
	file, err := r.Journal.BankFile(ctx, id)
	if err != nil {
		return "", err
	}
	a, err := r.Journal.BankAccount(ctx, file.Account)
	if err != nil {
		return "", err
	}
	retorno, w := io.Pipe()
	var writing sync.WaitGroup
	writing.Go(func() {
		var err error
		next, err = bankfile.Pretend(w, bankfile.Unmask(r.Journal.OpenBlob(ctx, file.Content), a.Bank), r.Now().In(calendar.SaoPaulo))
		w.CloseWithError(err)
	})
	_, err = r.Take(ctx, a, payment.ActorBank, file.Name+".RET", retorno)
	_ = retorno.CloseWithError(err) // It never fails.
	writing.Wait()
	return next, err
}
