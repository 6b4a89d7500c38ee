package model

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/pipeline/stage"
	"github.com/remessa/remessa/splitter"
)

// A world is one history: the product, and all that people and the bank know.
type world struct {
	t    *testing.T
	seed uint64
	rand *rand.Rand
	now  time.Time

	site
	// notes outlives a restore, as the note in the outbox does.
	notes      []journal.Note
	onPostgres bool
	// countsMissedRepeats lets a history go on after two lines paid one debt unexplained. One line that pays twice always ends it.
	countsMissedRepeats bool
	// customer is whose payer it is. If it is the company, there is a neighbour too.
	customer splitter.CustomerName
	// matcher, if set, replaces the product's rule for repeats.
	matcher stage.Matcher
	bank    *bank

	payrolls []*payroll
	runs     []*run
	debts    []*debt
	files    []*file
	// lines has every line that was ever sent, also those that a restore has forgotten.
	lines     map[splitter.PaymentID]*line
	byContent map[string]*file
	// pages are decisions that an operator has made, and has yet to click on.
	pages []*page
	// These count what there was when the backup was made.
	filesInBackup, transfersInBackup int
	serial                           int
	// threshold is the total above which a batch needs approval, or zero. unapproved went out without it.
	threshold  int64
	unapproved *line

	script
	story []string
	tally
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{
		t: t, seed: seed, rand: rand.New(rand.NewPCG(seed, 0)), onPostgres: *onPostgres,
		lines: map[splitter.PaymentID]*line{}, byContent: map[string]*file{},
		tally: newTally(), script: script{maxPayees: math.MaxInt},
	}
	w.now = time.Date(2027, time.March, 1+w.rand.IntN(8), 9, 0, 0, 0, calendar.SaoPaulo)
	w.bank = &bank{world: w, hasLookUp: w.chance(60)}
	return w
}

// A violation ends a history.
type violation struct {
	text      string
	paidTwice bool
}

// play runs a history on a new journal, and returns what it broke, if anything.
func (w *world) play(history func()) (broken *violation) {
	defer func() {
		w.tearDown()
		w.histories, w.tally.debts = 1, len(w.debts)
		cause := recover()
		found, ok := cause.(*violation)
		if cause != nil && !ok {
			panic(fmt.Sprintf("seed %d: %v", w.seed, cause))
		}
		broken = found
	}()
	w.setUp()
	history()
	return nil
}

func (w *world) failf(format string, args ...any) {
	panic(&violation{text: fmt.Sprintf(format, args...)})
}

func (w *world) must(err error) {
	if err != nil {
		w.failf("unexpected error: %v", err)
	}
}

func (w *world) tell(format string, args ...any) {
	w.story = append(w.story, w.now.Format("01-02 ")+fmt.Sprintf(format, args...))
}

func (w *world) told() string { return strings.Join(w.story, "\n") }

func (w *world) report(broken *violation) string {
	return fmt.Sprintf("seed %d (look-up: %t): %s\n%s", w.seed, w.bank.hasLookUp, broken.text, w.told())
}

func (w *world) clock() time.Time { return w.now }

func (w *world) today() splitter.Date { return calendar.DateOf(w.now) }

func (w *world) next() int {
	w.serial++
	return w.serial
}

func (w *world) chance(percent int) bool { return w.rand.IntN(100) < percent }

func pick[T any](w *world, from []T) T { return from[w.rand.IntN(len(from))] }

func (w *world) passDays() {
	w.send()
	w.now = w.now.AddDate(0, 0, pick(w, []int{1, 1, 1, 2, 3, 7}))
	if w.chance(70) {
		w.send()
	}
}

// finish lets the bank answer well, and every date come.
func (w *world) finish() {
	w.bank.troubled = false
	for _, f := range w.files {
		w.approve(f)
	}
	w.send()
	w.now = w.now.AddDate(1, 0, 0)
	w.send()
	w.checkEnd()
}
