package broker_test

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/broker/embedded"
	"github.com/remessa/remessa/broker/rabbitmq"
	"github.com/remessa/remessa/internal/testing/rig"
)

func TestRabbitMQ_AnUnroutableMessageIsNotConfirmed(t *testing.T) {
	queues := rig.NewQueues(t, rig.AMQP(t))
	b, err := rabbitmq.Open(configOf(queues))
	rig.Must(t, err)
	t.Cleanup(func() { rig.Must(t, b.Close()) })
	publish := func() error {
		confirm, err := b.Publish(t.Context(), broker.Items, broker.Message{ID: "a"})
		if err != nil {
			return err
		}
		return confirm()
	}

	queues.With(func(ch *amqp.Channel) {
		_, err := ch.QueueDelete(queues.Prefix+".items", false, false, false)
		rig.Must(t, err)
	})
	if publish() == nil {
		t.Fatal("a message was confirmed into a queue that does not exist")
	}
	rig.Await(t, "the queue to be made again", func() (string, bool) {
		err := publish()
		return fmt.Sprint(err), err == nil
	})
	rig.Equal(t, "depth", queues.Depth("items"), 1)
}

func TestRabbitMQ_RefusesAtOpen(t *testing.T) {
	config := configOf(rig.NewQueues(t, rig.AMQP(t)))
	first, err := rabbitmq.Open(config)
	rig.Must(t, err)
	rig.Must(t, first.Close())

	config.Owner = "journal-2"
	_, err = rabbitmq.Open(config)
	rig.Equal(t, "another journal is refused", errors.Is(err, rabbitmq.ErrOtherOwner), true)

	u, err := url.Parse(config.URL)
	rig.Must(t, err)
	u.User = url.UserPassword(u.User.Username(), "a mistyped password")
	config.URL = u.String()
	_, err = rabbitmq.Open(config)
	rig.Equal(t, "a wrong password is refused", errors.Is(err, amqp.ErrCredentials), true)
}

func TestEmbedded_IsForOneProcess(t *testing.T) {
	path := filepath.Join(t.TempDir(), "queue.db")
	q, err := embedded.Open(path)
	rig.Must(t, err)
	t.Cleanup(func() { rig.Must(t, q.Close()) })
	_, err = embedded.Open(path)
	rig.Equal(t, "in use", errors.Is(err, embedded.ErrInUse), true)
}

func TestLaneFor(t *testing.T) {
	var d broker.Depth
	rig.Equal(t, "no consumer", d.LaneFor(1), broker.Items)
	d.Consumed[broker.Items] = true
	rig.Equal(t, "another program reads items, and no worker runs", d.LaneFor(1), broker.Items)
	for _, lane := range broker.Lanes {
		d.Consumed[lane] = true
	}
	rig.Equal(t, "the lowest limit that allows it", d.LaneFor(10), broker.Express)
	rig.Equal(t, "one more", d.LaneFor(11), broker.UpTo100)
	d.Messages[broker.UpTo1000] = 900
	rig.Equal(t, "a shorter lane with a higher limit", d.LaneFor(300), broker.UpTo10000)
	d.Messages[broker.Items] = 500_000
	rig.Equal(t, "never one with too low a limit", d.LaneFor(100_001), broker.Items)
}
