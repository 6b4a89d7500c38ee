package api_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/api"
)

func TestAPanicCostsOnlyItsRequest(t *testing.T) {
	log := &rig.Log{}
	server := &api.Server{
		Guard: &access.Guard{Auth: &auth.Authenticator{Tokens: func() []auth.Token { return nil }}}, Log: slog.New(slog.NewTextHandler(log, nil)),
		Operator:  &operator.Service{},
		ErrorPage: func(*fiber.Ctx, error) error { panic("Ana Conceição") },
	}
	app := server.App()
	app.Get("/bug", func(*fiber.Ctx) error { panic("Ana Conceição") })
	for _, accept := range []string{"application/json", "application/xhtml+xml"} {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/bug", nil)
		request.Host = "127.0.0.1"
		request.Header.Set("Accept", accept)
		response, err := app.Test(request, -1)
		rig.Must(t, err)
		rig.Must(t, response.Body.Close())
		rig.Equal(t, accept, response.StatusCode, http.StatusServiceUnavailable)
	}
	rig.Contains(t, log.String(), "panics_test.go")
	rig.Equal(t, "a name is in the log", strings.Contains(log.String(), "Ana"), false)
}
