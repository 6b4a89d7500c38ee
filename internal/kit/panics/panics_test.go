package panics_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/kit/panics"
	"github.com/remessa/remessa/internal/testing/rig"
)

func TestCatch(t *testing.T) {
	rig.Equal(t, "an ordinary error passes", errors.Is(panics.Catch(func() error { return io.EOF }), io.EOF), true)

	var none []error
	rig.Contains(t, panics.Catch(func() error { return none[3] }).Error(), "index out of range [3]", "panics_test.go:")

	text := panics.Catch(func() error { panic("ana@example.com") }).Error()
	rig.Contains(t, text, "of type string", "panics_test.go:")
	rig.Equal(t, "the value is in the text", strings.Contains(text, "ana@"), false)
}
