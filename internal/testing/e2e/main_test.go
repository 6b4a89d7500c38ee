// Package e2e tests the built binary, with real servers and real signals.
package e2e

import (
	"os"
	"slices"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m)) }

// onBothBrokers gives the settings for each. queues is nil on the embedded one.
func onBothBrokers(t *testing.T, test func(t *testing.T, env []string, queues *rig.Queues)) {
	t.Helper()
	t.Run("embedded", func(t *testing.T) {
		t.Parallel()
		test(t, nil, nil)
	})
	t.Run("rabbitmq", func(t *testing.T) {
		t.Parallel()
		queues := rig.NewQueues(t, rig.AMQP(t))
		test(t, queues.Env(), queues)
	})
}

func pixes(first, count int) []cnab.Order {
	return slices.Collect(rig.Many(first, count, rig.Today(), rig.Pix))
}
