package bench

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"golang.org/x/sync/errgroup"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
)

func remessa(t testing.TB, first, payments int) string {
	t.Helper()
	file, err := os.CreateTemp(t.TempDir(), "")
	rig.Must(t, err)
	w := bufio.NewWriter(file)
	rig.WriteRemessa(t, w, rig.Header("237", 1), rig.Many(first, payments, rig.Today(), rig.Pix))
	rig.Must(t, errors.Join(w.Flush(), file.Sync(), file.Close()))
	return file.Name()
}

func jsonBatch(t testing.TB, first, payments int) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "batch")
	rig.Must(t, os.WriteFile(path, rig.JSONBatch("batch", first, payments), 0o600))
	return path
}

// A daemon is the real binary on a fresh journal.
type daemon struct {
	*rig.Process
	site    *rig.Site
	reports int
}

func start(t testing.TB, env ...string) *daemon {
	t.Helper()
	site := rig.NewSite(t, env...)
	return &daemon{Process: site.Start(rig.Binary(t)), site: site}
}

func (d *daemon) remove() {
	d.Stop()
	rig.Must(d.T, os.RemoveAll(d.site.Dir))
}

func (d *daemon) drop(file string) {
	rig.Must(d.T, os.Link(file, filepath.Join(d.site.Inbox, rig.Name()+".rem")))
}

func (d *daemon) settled() (n int) {
	for _, b := range d.Batches() {
		n += b.Counts[payment.Settled]
	}
	return n
}

// answer returns the microseconds per payment from the drop to the last answer in the outbox.
func (d *daemon) answer(file string, payments int) float64 {
	begun, before := time.Now(), d.settled()
	d.drop(file)
	d.reports++
	for len(d.site.Answers("", ".report.json")) < d.reports {
		select {
		case <-d.Ended:
			d.T.Fatal("the daemon died")
		case <-time.After(10 * time.Millisecond):
		}
	}
	elapsed := time.Since(begun)
	rig.Equal(d.T, "settled", d.settled()-before, payments)
	for _, name := range d.site.Answers("", ".ret") {
		rig.Must(d.T, os.Remove(filepath.Join(d.site.Outbox, name)))
	}
	return float64(elapsed.Microseconds()) / float64(payments)
}

// published returns payments a second, from the drop until every item is confirmed.
func published(t testing.TB, files []string, payments, window int) float64 {
	t.Helper()
	queues := rig.NewQueues(t, rig.AMQP(t))
	defer queues.Delete()
	d := start(t, append(queues.Env(), "REMESSA_ROLES=ingest", "REMESSA_CONFIRM_WINDOW="+strconv.Itoa(window))...)
	defer d.remove()
	begun := time.Now()
	for _, file := range files {
		d.drop(file)
	}
	d.Log.AwaitCount(t, "batch published", len(files))
	elapsed := time.Since(begun)
	rig.Equal(t, "messages", queues.Depth("items"), len(files)*payments)
	return float64(len(files)*payments) / elapsed.Seconds()
}

// completed returns payments a second, from the drop until the batch is complete.
func completed(t testing.TB, file string, payments int, onRabbit bool, more ...string) float64 {
	t.Helper()
	env := slices.Concat(tuned, more)
	if onRabbit {
		queues := rig.NewQueues(t, rig.AMQP(t))
		defer queues.Delete()
		env = append(env, queues.Env()...)
	}
	d := start(t, env...)
	defer d.remove()
	begun := time.Now()
	d.drop(file)
	d.Log.Await(t, "batch published")
	rig.Await(t, "the batch to complete", func() (bool, bool) { return false, d.settled() == payments })
	return float64(payments) / time.Since(begun).Seconds()
}

// bare is the baseline: loops that publish 450-byte messages, persistent and
// mandatory, to a quorum queue, with no parsing and no journal.
func bare(t testing.TB, loops, messages, window int, consume bool) float64 {
	t.Helper()
	queues := rig.NewQueues(t, rig.AMQP(t))
	defer queues.Delete()
	queue := queues.Prefix + ".items"
	channel := func(connection *amqp.Connection) *amqp.Channel {
		ch, err := connection.Channel()
		rig.Must(t, err)
		_, err = ch.QueueDeclare(queue, true, false, false, false, amqp.Table{amqp.QueueTypeArg: amqp.QueueTypeQuorum})
		rig.Must(t, errors.Join(err, ch.Confirm(false), ch.Qos(2*window, 0, false)))
		return ch
	}
	var connections [2]*amqp.Connection
	for i := range connections {
		var err error
		connections[i], err = amqp.Dial(queues.URL)
		rig.Must(t, err)
		defer connections[i].Close()
	}
	var work []func() error
	for range loops {
		ch := channel(connections[0])
		work = append(work, func() error { return publishLoop(ch, queue, messages, window) })
	}
	if consume {
		deliveries, err := channel(connections[1]).Consume(queue, "", false, false, false, false, nil)
		rig.Must(t, err)
		work = append(work, func() (err error) {
			for n := 0; n < loops*messages && err == nil; n++ {
				err = (<-deliveries).Ack(false)
			}
			return err
		})
	}

	var group errgroup.Group
	begun := time.Now()
	for _, w := range work {
		group.Go(w)
	}
	rig.Must(t, group.Wait())
	return float64(loops*messages) / time.Since(begun).Seconds()
}

func publishLoop(ch *amqp.Channel, queue string, messages, window int) error {
	message := amqp.Publishing{DeliveryMode: amqp.Persistent, Body: []byte(strings.Repeat("x", 450))}
	outstanding := make(chan *amqp.DeferredConfirmation, window)
	for n := range messages {
		confirmation, err := ch.PublishWithDeferredConfirm("", queue, true, false, message)
		if err != nil {
			return err
		}
		for outstanding <- confirmation; len(outstanding) == window || n == messages-1 && len(outstanding) > 0; {
			if !(<-outstanding).Wait() {
				return errors.New("a message was not confirmed")
			}
		}
	}
	return nil
}
