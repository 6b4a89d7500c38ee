package api

import (
	"context"
	"sync"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/web/httpx"
)

const checkTimeout = 2 * time.Second

// A Check tries one thing that the daemon depends on.
type Check struct {
	Try func(context.Context) error
	// Failure, if set, is shown in place of the error. Health needs no token,
	// and an error may name a host or a user.
	Failure string
}

// Health is the answer of /health.
type Health struct {
	Status  string            `json:"status"`
	Rail    string            `json:"rail"`
	Sandbox bool              `json:"sandbox"`
	Checks  map[string]string `json:"checks"`
}

func (s *Server) health(c *fiber.Ctx) error {
	ctx, cancel := context.WithTimeout(c.UserContext(), checkTimeout)
	defer cancel()
	health := Health{Status: "ok", Rail: s.Operator.Rail, Sandbox: s.Operator.Sandbox, Checks: map[string]string{}}
	var mu sync.Mutex
	report := func(name, finding string, well bool) {
		mu.Lock()
		defer mu.Unlock()
		health.Checks[name] = finding
		if !well {
			health.Status = "unavailable"
		}
	}

	var checks sync.WaitGroup
	for name, check := range s.Checks {
		checks.Go(func() {
			err := check.Try(ctx)
			switch {
			case err == nil:
				report(name, "ok", true)
			case check.Failure != "":
				report(name, check.Failure, false)
			default:
				report(name, err.Error(), false)
			}
		})
	}
	controls, err := s.Operator.Sending(ctx)
	switch {
	case err != nil:
		report("sending", "unknown", false)
	case controls.Fault != "":
		report("sending", "paused: "+controls.Fault, false)
	case controls.Restoring():
		report("sending", "paused after a restore", true)
	case controls.Paused:
		report("sending", "paused by an operator", true)
	default:
		report("sending", "ok", true)
	}
	// Errors about some payments are theirs, so long as sending goes on.
	if failing, err := s.Operator.CountFailing(ctx); err == nil && failing > 0 {
		report("rail", "the last call ended in an error for "+money.Payments(failing)+"; each is asked about again", true)
	}
	checks.Wait()

	if health.Status != "ok" {
		c.Status(fiber.StatusServiceUnavailable)
	}
	return httpx.JSON(c, health)
}

func live(c *fiber.Ctx) error { return httpx.JSON(c, map[string]string{"status": "ok"}) }
