package cnab_test

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/samples"
)

func TestAFileIsAcceptedOnlyAtItsEnd(t *testing.T) {
	t.Parallel()
	if cnab.NewRetornoReader(strings.NewReader("hello")).Summary().Accepted() {
		t.Error("accepted a retorno that was never read")
	}

	whole := cnab.NewReader(strings.NewReader(samples.Payroll))
	for o, err := range whole.Orders() {
		if err != nil {
			t.Fatal(err)
		}
		if whole.Summary().Accepted() {
			t.Errorf("accepted at order %d, before the trailers", o.Sequence)
		}
	}
	if !whole.Summary().Accepted() {
		t.Errorf("rejected a sound file: %v", whole.Summary().Problems)
	}

	half := strings.NewReader(samples.Payroll[:len(samples.Payroll)/2])
	failing := cnab.NewReader(io.MultiReader(half, iotest.ErrReader(io.ErrClosedPipe)))
	var last error
	for _, err := range failing.Orders() {
		last = err
	}
	if last == nil || failing.Summary().Accepted() {
		t.Errorf("after the error %v, accepted is %t", last, failing.Summary().Accepted())
	}
}
