package upload

import (
	"testing"
	"testing/synctest"

	"github.com/remessa/remessa/splitter"
)

func TestOneCustomersUploadsNeverShutOutAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSlots()
		fill := func(customer splitter.CustomerName, want int) (taken []func()) {
			t.Helper()
			for free, ok := s.take(t.Context(), customer); ok; free, ok = s.take(t.Context(), customer) {
				taken = append(taken, free)
			}
			if len(taken) != want {
				t.Errorf("%s got %d slots, want %d", customer, len(taken), want)
			}
			return taken
		}
		slow := fill("slow", 64)
		fill("acme", 4)
		for _, free := range slow {
			free()
		}
		fill("acme", 60)
		fill("slow", 4)
	})
}
