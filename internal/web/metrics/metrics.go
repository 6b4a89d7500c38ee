// Package metrics gives Prometheus the state of the journal and the queue, and
// the latency of confirms and of the rail.
package metrics

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/splitter"
)

// Metrics is one process's registry.
type Metrics struct {
	registry *prometheus.Registry
	confirms prometheus.Histogram
	calls    prometheus.Histogram
	failures prometheus.Counter
}

// New returns metrics that read their gauges from the sources at each scrape.
func New(sources *Sources) *Metrics {
	m := &Metrics{
		registry: prometheus.NewRegistry(),
		confirms: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "remessa_confirm_seconds", Help: "Time from publishing an item to seeing its confirm.",
			Buckets: prometheus.ExponentialBuckets(0.00025, 3, 11),
		}),
		calls: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "remessa_rail_seconds", Help: "Time that the rail takes over one payment.",
			Buckets: prometheus.ExponentialBuckets(0.005, 2.5, 11),
		}),
		failures: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "remessa_rail_failures_total", Help: "Calls to the rail that gave no usable response.",
		}),
	}
	conflicts := prometheus.NewCounterFunc(prometheus.CounterOpts{
		Name: "remessa_journal_conflicts_total", Help: "Transactions run again, since another node had changed what they read.",
	}, func() float64 { return float64(sources.Journal.Conflicts()) })
	m.registry.MustRegister(m.confirms, m.calls, m.failures, conflicts, sources,
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{Namespace: "remessa"}))
	return m
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// TimeConfirms returns a queue that times its confirms.
func (m *Metrics) TimeConfirms(q splitter.Queue) splitter.Queue { return timedQueue{q, m} }

type timedQueue struct {
	splitter.Queue
	metrics *Metrics
}

func (q timedQueue) Publish(ctx context.Context, lane broker.Lane, m broker.Message) (broker.Confirm, error) {
	start := time.Now()
	confirm, err := q.Queue.Publish(ctx, lane, m)
	if err != nil {
		return nil, err
	}
	return func() error {
		err := confirm()
		q.metrics.confirms.Observe(time.Since(start).Seconds())
		return err
	}, nil
}

// TimeCalls returns a rail that times its calls.
func (m *Metrics) TimeCalls(r settlement.Rail) settlement.Rail { return timedRail{r, m} }

type timedRail struct {
	rail    settlement.Rail
	metrics *Metrics
}

func (r timedRail) Settle(ctx context.Context, request *settlement.Request) settlement.Response {
	start := time.Now()
	response := r.rail.Settle(ctx, request)
	r.metrics.calls.Observe(time.Since(start).Seconds())
	if response.CallError != "" {
		r.metrics.failures.Inc()
	}
	return response
}
