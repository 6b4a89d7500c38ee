package reconcile

import "testing"

func TestNumbersDiffer(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"12345-6", "123456"}: false, {"0012345-6", "12345"}: false, {"1-x", "1-X"}: false, {"1", ""}: false,
		{"12345-6", "12345-7"}: true, {"12345-6", "12346"}: true, {"033", "341"}: true,
	} {
		if got := numbersDiffer(pair[0], pair[1]); got != want {
			t.Errorf("%q: got %v, want %v", pair, got, want)
		}
	}
}
