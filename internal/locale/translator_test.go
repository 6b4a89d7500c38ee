package locale

import (
	"fmt"
	"strings"
	"testing"
)

func reasonOfCopy(n int) string {
	return fmt.Sprintf("it has the same destination, amount, reference and date as payment 3f2b8a10-0000-8000-8000-%012x (number %d of batch folha)", n, n)
}

func TestTranslatorAgreesWithTranslate(t *testing.T) {
	translator := Portuguese.Translator()
	for _, n := range []int{1, 2, 490_000} {
		got, want := translator.Translate(reasonOfCopy(n)), Portuguese.Translate(reasonOfCopy(n))
		if got != want || strings.Contains(got, "destination") {
			t.Errorf("got %q, want %q, in Portuguese", got, want)
		}
	}
	if len(translator.known) != 1 {
		t.Errorf("it translated %d messages, want 1 for all copies", len(translator.known))
	}
}

func BenchmarkTranslator(b *testing.B) {
	translator := Portuguese.Translator()
	for n := 0; b.Loop(); n++ {
		translator.Translate(reasonOfCopy(n))
	}
}
