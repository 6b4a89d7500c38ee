package rabbitmq

import (
	"errors"
	"fmt"
	"math"
	"strings"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/remessa/remessa/broker"
)

type names struct {
	lanes          [broker.LaneCount]string
	dead, exchange string
}

func namesOf(prefix string) *names {
	n := &names{dead: prefix + ".dlq", exchange: prefix + ".dlx"}
	for _, lane := range broker.Lanes {
		n.lanes[lane] = prefix + "." + lane.String()
	}
	return n
}

// ownerArgument holds the owner's id. The dead-letter exchange is a fanout and
// ignores the key, but RabbitMQ refuses to declare the queue with another.
const ownerArgument = "x-dead-letter-routing-key"

// noDeliveryLimit lifts the default of 4.x, which drops a message after its
// 21st delivery. On 3.10, -1 would dead-letter at the first redelivery.
const noDeliveryLimit = int32(math.MaxInt32)

func (n *names) declare(ch *amqp.Channel, owner string) error {
	if err := ch.ExchangeDeclare(n.exchange, amqp.ExchangeFanout, true, false, false, false, nil); err != nil {
		return fmt.Errorf("declare %s: %w", n.exchange, err)
	}
	arguments := amqp.Table{amqp.QueueTypeArg: amqp.QueueTypeQuorum, "x-delivery-limit": noDeliveryLimit}
	if _, err := ch.QueueDeclare(n.dead, true, false, false, false, arguments); err != nil {
		return fmt.Errorf("declare %s: %w", n.dead, err)
	}
	if err := ch.QueueBind(n.dead, "", n.exchange, false, nil); err != nil {
		return fmt.Errorf("bind %s: %w", n.dead, err)
	}

	arguments["x-dead-letter-exchange"] = n.exchange
	arguments[ownerArgument] = owner
	// Without this pair, dead-lettering may lose a message.
	arguments["x-dead-letter-strategy"] = "at-least-once"
	arguments["x-overflow"] = "reject-publish"
	for _, lane := range broker.Lanes {
		queue := n.lanes[lane]
		_, err := ch.QueueDeclare(queue, true, false, false, false, arguments)
		var refusal *amqp.Error
		if errors.As(err, &refusal) && strings.Contains(refusal.Reason, ownerArgument) {
			return fmt.Errorf("%s: %w", queue, ErrOtherOwner)
		}
		if err != nil {
			return fmt.Errorf("declare %s: %w", queue, err)
		}
	}
	return nil
}
