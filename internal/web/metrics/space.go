package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/account"
)

var (
	diskFree    = describe("disk_free_bytes", "Free space on the data folder's disk.")
	diskReserve = describe("disk_reserve_bytes", "New files are refused while less than this is free.")
	overQuota   = describe("customer_over_quota", "Whether this process refuses a customer's files for its quota.", "customer")
)

// WatchSpace adds the gauges of a process that takes new files.
func (m *Metrics) WatchSpace(space *ingest.Space) { m.registry.MustRegister(spaceCollector{space}) }

type spaceCollector struct{ space *ingest.Space }

func (spaceCollector) Describe(out chan<- *prometheus.Desc) {
	out <- diskFree
	out <- diskReserve
	out <- overQuota
}

func (c spaceCollector) Collect(out chan<- prometheus.Metric) {
	g := gauges(out)
	if free, reserve, err := c.space.Disk(); err == nil {
		g.set(diskFree, float64(free))
		g.set(diskReserve, float64(reserve))
	}
	// The institution has no quota. Its zero shows that the gauge is there while no customer is over.
	g.set(overQuota, 0, string(account.Institution))
	for _, customer := range c.space.OverQuota() {
		g.set(overQuota, 1, string(customer))
	}
}
