package bench

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/testing/rig"
)

// BenchmarkIdleCustomers measures a daemon that has a thousand inboxes to watch. The baselines are the targets.
func BenchmarkIdleCustomers(b *testing.B) {
	// An empty inbox is listed once a minute, so the time watched covers one such round.
	customers, settling, watched := scaled(1_000), scaled(5*time.Second), scaled(time.Minute)
	d := start(b)
	defer d.remove()
	for i := range customers {
		d.SaveCustomer(http.StatusCreated, fmt.Sprint("c", i), rig.CNPJ(i))
	}
	for i := range customers {
		d.site.Of(fmt.Sprint("c", i)).AwaitFolders()
	}
	time.Sleep(settling)

	b.Run("processor", func(b *testing.B) {
		before, begun := d.ProcessorTime(), time.Now()
		time.Sleep(watched)
		report(b, "%core", 100*(d.ProcessorTime()-before).Seconds()/time.Since(begun).Seconds(), 2)
	})
	b.Run("slowest-pick-up", func(b *testing.B) {
		var waits []float64
		for i := range 20 {
			begun := time.Now()
			d.site.Of(fmt.Sprint("c", i*customers/20)).Drop("folha.json", rig.JSONBatch(fmt.Sprint("folha", i), i, 1))
			d.Log.AwaitCount(b, "batch accepted", i+1)
			waits = append(waits, time.Since(begun).Seconds())
		}
		report(b, "s", slices.Max(waits), 2)
	})
}
