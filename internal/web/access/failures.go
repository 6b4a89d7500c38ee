package access

import (
	"errors"
	"strconv"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/kit/throttle"
)

const (
	sentUnknown audit.Action = "sent a wrong token"
	sentExpired audit.Action = "sent an expired token"
)

// Attempt counts a try at a secret. Its error says that there have been too many wrong ones.
func (g *Guard) Attempt(c *fiber.Ctx, attempt throttle.Attempt) error {
	err := g.Throttle.Begin(attempt)
	setRetryAfter(c, err)
	return err
}

func setRetryAfter(c *fiber.Ctx, err error) {
	if refusal, refused := errors.AsType[*throttle.Refusal](err); refused {
		c.Set(fiber.HeaderRetryAfter, strconv.Itoa(refusal.Seconds()))
	}
}

// ReportFailure logs a failed attempt and records it in the trail, with its address, unless it is part of a flood.
// The entry must hold nothing that was typed, which may be a password in the wrong box.
func (g *Guard) ReportFailure(c *fiber.Ctx, entry audit.Entry) {
	from := g.AddressOf(c)
	report, unreported := g.Throttle.Report(throttle.Attempt{From: from})
	if !report {
		return
	}
	g.Operator.Log.Warn("an attempt to sign in failed", "action", entry.Action, "subject", entry.Subject, "address", from.String(), "unreportedBefore", unreported)
	type origin struct {
		Address    string `json:"address,omitzero"`
		Unreported int    `json:"unreportedBefore,omitzero"`
	}
	var err error
	entry.At, entry.Actor = g.Operator.Now(), "ip:"+from.String()
	if entry.Changes, err = audit.Compare(origin{}, origin{from.String(), unreported}); err == nil {
		err = g.Auth.Store.Audit(c.UserContext(), entry)
	}
	if err != nil {
		g.Operator.Log.Error("cannot record a failed attempt to sign in", "error", err)
	}
}

// refuseToken deals with a token that is unknown or has expired, and returns an error if there have been too many.
// It comes after the check, so that a program's right token is never refused for what its neighbours send.
func (g *Guard) refuseToken(c *fiber.Ctx, cause error) error {
	action := sentUnknown
	if errors.Is(cause, auth.ErrExpired) {
		action = sentExpired
	} else if cause != nil {
		return cause
	}
	g.ReportFailure(c, audit.Entry{Action: action})
	if err := g.Attempt(c, throttle.Attempt{From: g.AddressOf(c)}); err != nil {
		return err
	}
	return cause
}
