package broker_test

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/broker/rabbitmq"
	"github.com/remessa/remessa/internal/testing/rig"
)

func TestRabbitMQ_GatheredAcksCoverOnlyWhatIsFinished(t *testing.T) {
	const prefetch, round, total = 40, 20, 200
	config := configOf(rig.NewQueues(t, rig.AMQP(t)))
	s := &subject{t: t, open: func() (backEnd, error) { return rabbitmq.Open(config) }}
	s.reopen()
	defer s.close()
	for n := range total {
		s.publish(broker.Items, strconv.Itoa(n))
	}

	// More than the prefetch follow the slow one, so acks that waited for it would stop them.
	const slow = "70"
	s.deliver[broker.Items] = s.Consume(s.ctx, broker.Items, prefetch)
	for first := 0; first < total; first += round {
		var deliveries [round]broker.Delivery
		for i := range deliveries {
			deliveries[i] = s.receive(broker.Items, strconv.Itoa(first+i))
		}
		for _, i := range rand.Perm(round) {
			switch d := deliveries[i]; {
			case i == round-1:
				rig.Must(t, d.DeadLetter())
			case d.ID != slow:
				rig.Must(t, d.Ack())
			}
		}
	}
	s.reopen()
	s.awaitDepth(1, 0, total/round)
	s.receive(broker.Items, slow)
}
