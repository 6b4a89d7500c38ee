package bench

import (
	"errors"
	"flag"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	amqp "github.com/rabbitmq/amqp091-go"
	"golang.org/x/sync/errgroup"

	"github.com/remessa/remessa/internal/testing/rig"
)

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

// completed returns payments a second, from the drop until the batches are complete. The nodes
// share one inbox, and each has a data folder of its own.
func completed(t testing.TB, files []string, payments, nodes int, env ...string) float64 {
	t.Helper()
	d := start(t, env...)
	defer d.remove()
	for range nodes - 1 {
		defer d.site.Start(released(t), "REMESSA_DATA="+t.TempDir()).Stop()
	}
	elapsed := seconds(func() {
		for _, file := range files {
			d.drop(file)
		}
		d.awaitOutcomes(payments)
	})
	rig.Equal(t, "settled", d.settled(), payments)
	return float64(payments) / elapsed
}

// onRabbit and onPostgres return the settings for new queues, and for a new journal behind a delay.
func onRabbit(t testing.TB) []string {
	t.Helper()
	return rig.NewQueues(t, rig.AMQP(t)).Env()
}

func onPostgres(t testing.TB, delay time.Duration) []string {
	t.Helper()
	return []string{"REMESSA_DATABASE_URL=" + rig.Delayed(t, rig.Database(t), delay)}
}

// holdSnapshot keeps PostgreSQL from removing the old versions of rows, as pg_dump does while it runs.
func holdSnapshot(t testing.TB) (release func()) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), rig.Database(t))
	rig.Must(t, err)
	_, err = conn.Exec(t.Context(), "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
	rig.Must(t, err)
	return func() { rig.Must(t, conn.Close(t.Context())) }
}

var riverProgram = flag.String("river", os.Getenv("REMESSA_TEST_RIVER"),
	"a program that is called with a PostgreSQL URL and a count, and prints how many jobs a second River completes")

func needRiver(t testing.TB) {
	t.Helper()
	if *riverProgram == "" {
		t.Skip("River is no dependency of this module, and neither -river nor REMESSA_TEST_RIVER names a program that runs it")
	}
}

// river returns jobs a second, from insert to completed, with no broker and no work.
func river(t testing.TB, jobs int, delay time.Duration) float64 {
	t.Helper()
	// Its tables go at once, or PostgreSQL would vacuum them while the other side is measured.
	schema := rig.NewSchema(t)
	defer func() { rig.Must(t, schema.Drop()) }()
	return rateFrom(t, *riverProgram, rig.Delayed(t, schema.URL, delay), strconv.Itoa(jobs))
}

// rateFrom runs a peer, which is a program outside this module that prints one number.
func rateFrom(t testing.TB, program string, args ...string) float64 {
	t.Helper()
	output, status := rig.Run(t, program, nil, args...)
	rate, err := strconv.ParseFloat(strings.TrimSpace(output), 64)
	if status != 0 || err != nil {
		t.Fatalf("%s exited with %d, and printed: %s", program, status, output)
	}
	return rate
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
