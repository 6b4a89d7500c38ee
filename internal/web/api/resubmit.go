package api

import (
	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/ingest/upload"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
)

// resubmit makes a new batch of an earlier one's file.
func (s *Server) resubmit(c *fiber.Ctx, earlier *payment.Batch) error {
	input, err := bodyOf[upload.Resubmission](c, `{"dryRun": true}, or {}`)
	if err != nil {
		return err
	}
	file, origin, err := s.Uploads.Reopen(c.UserContext(), earlier, access.OriginOf(c, ""))
	if err != nil {
		return err
	}
	if !input.DryRun {
		origin.Shown = input.Version
		return s.Uploads.Post(c, file, origin)
	}
	_, preview, err := s.Uploads.Preview(c.UserContext(), file, origin)
	if err != nil {
		return err
	}
	return httpx.JSON(c, preview)
}
