package httpx

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"testing"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/testing/rig"
)

func TestADownloadThatFailsIsCutOff(t *testing.T) {
	endings := map[string]func() error{
		"whole": func() error { return nil },
		"error": func() error { return errors.New("the journal is gone") },
		"panic": func() error { panic("a bug") },
	}
	app := fiber.New(fiber.Config{DisableStartupMessage: true})
	app.Get("/:ending", func(c *fiber.Ctx) error {
		end := endings[c.Params("ending")]
		return Download{Name: "a.zip", Write: func(_ context.Context, w io.Writer) error {
			_, err := w.Write(make([]byte, 1<<16))
			return errors.Join(err, end())
		}}.Send(c, slog.New(slog.DiscardHandler))
	})
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	rig.Must(t, err)
	go func() { _ = app.Listener(listener) }()
	defer func() { rig.Must(t, app.Shutdown()) }()

	for ending := range endings {
		_, err := rig.Client{URL: "http://" + listener.Addr().String()}.Try(http.MethodGet, "/"+ending, nil)
		rig.Equal(t, ending+" is cut off", errors.Is(err, io.ErrUnexpectedEOF), ending != "whole")
	}
}
