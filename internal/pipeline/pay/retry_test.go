package pay

import (
	"bytes"
	"errors"
	"log/slog"
	"strings"
	"testing"
)

func TestAJournalErrorThatIsRetriedIsLoggedOnce(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	w := &Worker{Log: slog.New(slog.NewTextHandler(&log, nil))}
	failure := errors.New("permission denied for table payments")
	results := []error{failure, failure, nil}
	err := w.retryJournal(t.Context(), func() (err error) {
		err, results = results[0], results[1:]
		return err
	})
	if err != nil || strings.Count(log.String(), failure.Error()) != 1 {
		t.Fatalf("got %v, and the log has: %s", err, &log)
	}
}
