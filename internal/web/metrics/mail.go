package metrics

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/pipeline/deliver/mail"
)

var (
	mailWaiting = describe("mail_waiting", "Events whose mail has been tried, and has yet to reach everyone.")
	oldestMail  = describe("oldest_unsent_mail_age_seconds", "How long the oldest of those has waited.")
)

// WatchMail adds the metrics of mail, and returns the function that counts a try.
func (m *Metrics) WatchMail(j *journal.Journal) (count func(mail.Result)) {
	tries := prometheus.NewCounterVec(prometheus.CounterOpts{Name: "remessa_mail_tries_total", Help: "Tries to send one message to one person."}, []string{"result"})
	for _, result := range mail.Results {
		tries.WithLabelValues(string(result))
	}
	m.registry.MustRegister(tries, mailCollector{j})
	return func(result mail.Result) { tries.WithLabelValues(string(result)).Inc() }
}

type mailCollector struct{ journal *journal.Journal }

func (mailCollector) Describe(out chan<- *prometheus.Desc) {
	out <- mailWaiting
	out <- oldestMail
}

func (c mailCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	if count, oldest, err := c.journal.FailingNotices(ctx); err == nil {
		gauges(out).set(mailWaiting, float64(count))
		gauges(out).set(oldestMail, oldest.Seconds())
	}
}
