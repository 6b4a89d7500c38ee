package api

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/kit/panics"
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

// healthResponse is the response of /health.
type healthResponse struct {
	Status  string            `json:"status"`
	Rail    string            `json:"rail"`
	Sandbox bool              `json:"sandbox"`
	Checks  map[string]string `json:"checks"`
}

func (s *Server) health(c *fiber.Ctx) error {
	ctx, cancel := context.WithTimeout(c.UserContext(), checkTimeout)
	defer cancel()
	health := healthResponse{Status: "ok", Rail: s.Operator.Rail, Sandbox: s.Operator.Sandbox, Checks: map[string]string{}}
	var mu sync.Mutex
	record := func(name, finding string, healthy bool) {
		mu.Lock()
		defer mu.Unlock()
		health.Checks[name] = finding
		if !healthy {
			health.Status = "unavailable"
		}
	}

	var checks sync.WaitGroup
	for name, check := range s.Checks {
		checks.Go(func() {
			if err := panics.Catch(func() error { return check.Try(ctx) }); err != nil {
				record(name, cmp.Or(check.Failure, err.Error()), false)
			} else {
				record(name, "ok", true)
			}
		})
	}
	controls, err := s.Operator.Sending(ctx)
	switch {
	case err != nil:
		record("sending", "unknown", false)
	case !controls.Fault.IsZero():
		record("sending", "paused: "+controls.Fault.String(), false)
	case controls.Restoring():
		record("sending", "paused after a restore", true)
	case controls.Paused:
		record("sending", "paused by an operator", true)
	default:
		record("sending", "ok", true)
	}
	// Errors on individual payments are reported, but do not make the service unhealthy.
	if failing, err := s.Operator.CountFailing(ctx); err == nil && failing > 0 {
		record("rail", "the last call ended in an error for "+money.Payments(failing)+"; each is asked about again", true)
	}
	// Damage does not make it unhealthy either: only the damaged payments are held.
	if payments, files, err := s.Operator.Damage(ctx); err == nil && payments+files > 0 {
		record("damage", fmt.Sprintf("damaged payments: %d, damaged files: %d; the log names their batches", payments, files), true)
	}
	// A missing approver holds only some batches, and another node may have one. Health needs no token, so no customer is named.
	if customers, err := s.Operator.WithoutApprover(ctx); err == nil && len(customers) > 0 {
		record("approval", "too few can approve on this node for a policy that is in force; the batches that it holds stay held", true)
	}
	checks.Wait()

	if health.Status != "ok" {
		c.Status(fiber.StatusServiceUnavailable)
	}
	return httpx.JSON(c, health)
}

func live(c *fiber.Ctx) error { return httpx.JSON(c, map[string]string{"status": "ok"}) }
