package journal

import (
	"context"
	"errors"
	"io"
	"iter"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/kit/groupcommit"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// Location says where a journal is.
type Location = sqldb.Location

// Journal is safe for concurrent use.
type Journal struct {
	*sqldb.DB
	*archiveStore
	*bankFileStore
	*blobStore
	*changeStore
	*customerStore
	*nodeStore
	*noticeStore
	*peopleStore
	*requestStore
	*retornoStore
	*sessionStore
	*trailStore
	*webhookStore
	clock

	id      string
	sandbox bool
	// approvalFloor is as in [Options].
	approvalFloor account.ApprovalPolicy
	// hasFormat1Keys means that it holds payments which format 1 purged.
	hasFormat1Keys bool

	commits   *groupcommit.Committer[job]
	writer    *writer // owned by the committer
	conflicts atomic.Int64
	// note is of the last commit, and has the customers as of the controls' version notedControls. The committer owns both.
	note          Note
	notedControls int64
	keepNote      func(Note)
	wentBack      chan struct{}
	headers       headerCache
	// suspects has the number of each batch in which a damaged payment was read. A reader may be
	// inside a transaction, so it only notes the batch, and [Journal.SuspectBatches] hands it on.
	suspects sync.Map
	log      *slog.Logger
	signals  [topicCount]loop.Signal
}

// A topic is a kind of change that this process's loops wait for.
type topic int

const (
	admitted topic = iota
	sealed
	published
	reportable
	answered
	due
	topicCount
)

// Admitted signals the next batch that this process accepts. This and the
// other signals do not tell of other processes, whose work is found by polling.
func (j *Journal) Admitted() <-chan struct{} { return j.signals[admitted].Wait() }

// Sealed signals the next batch that becomes ready to publish.
func (j *Journal) Sealed() <-chan struct{} { return j.signals[sealed].Wait() }

// Published signals the next batch whose items have all been confirmed.
func (j *Journal) Published() <-chan struct{} { return j.signals[published].Wait() }

// Reportable signals that a batch may have nothing left in flight.
func (j *Journal) Reportable() <-chan struct{} { return j.signals[reportable].Wait() }

// Answered signals the next answer that is ready for the outbox.
func (j *Journal) Answered() <-chan struct{} { return j.signals[answered].Wait() }

// Due signals that a payment has been made due immediately, or sending has resumed.
func (j *Journal) Due() <-chan struct{} { return j.signals[due].Wait() }

// Options say what a journal is for.
type Options struct {
	// Sandbox must be the same for as long as the journal lives.
	Sandbox bool
	// OwnWebhook means that the institution has an endpoint, so its own batches have webhook events.
	OwnWebhook bool
	// Mail means that there is a mail server, so notices are kept.
	Mail bool
	// ApprovalFloor is the part of the institution's approval policy that is set on the host, and that no stored one loosens.
	ApprovalFloor account.ApprovalPolicy
	// Rail is where this process sends payments.
	Rail payment.RailName
	// Notes are those that were found outside the journal.
	Notes []Note
	// MustExist refuses to create a journal, since there are signs of an earlier one.
	MustExist bool
	// Node, if set, is this process's id, and KeepNote then gets a note of each of its commits.
	Node     string
	KeepNote func(Note)
	// Reread streams the items of a stored file, for a migration that needs them.
	Reread func(io.Reader, *payment.Batch) iter.Seq2[splitter.Item, error]
	// Now is real time, from which [Journal.Now] is reckoned.
	Now func() time.Time
	Log *slog.Logger
}

// Open opens a journal, and creates or migrates it if need be. It refuses one from a newer
// release, and one created for a sandbox when the rail moves real money, or the reverse.
func Open(ctx context.Context, at Location, options Options) (*Journal, error) {
	db, err := sqldb.Open(at)
	if err != nil {
		return nil, err
	}
	j := &Journal{DB: db, log: options.Log}
	j.note.Node, j.keepNote, j.wentBack = options.Node, options.KeepNote, make(chan struct{})
	j.realNow = options.Now
	j.openStores(&options)
	err = j.start(ctx, &options)
	j.dropWriter()
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	j.commits = groupcommit.Start(j.commit)
	return j, nil
}

// ID returns the journal's unique id.
func (j *Journal) ID() string { return j.id }

// Close finishes the writes that are queued.
func (j *Journal) Close() error {
	j.commits.Close()
	j.dropWriter()
	return j.DB.Close()
}

// Check reports an error unless the journal can be written.
func (j *Journal) Check(ctx context.Context) error {
	done := make(chan error, 1)
	go func() { done <- j.write(ctx, func(*tx) error { return nil }) }()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-done:
		return err
	}
}

// AwaitStandby returns once the synchronous standby, if there is one, has everything that has been read so far.
// Call it before telling anyone of something that was read, and not written, by the caller.
func (j *Journal) AwaitStandby(ctx context.Context) error {
	if has, err := j.HasStandby(ctx); !has {
		return err
	}
	// A standby receives commits in order, so confirming a new one confirms all before it.
	return j.Check(ctx)
}
