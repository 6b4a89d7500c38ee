package safe

import "testing"

func TestTextStaysText(t *testing.T) {
	for _, c := range [][2]string{
		{Line("João\x1b[2J\r\n\u202e\xff"), "João\ufffd[2J\ufffd\ufffd\ufffd\ufffd"},
		{Cell("=1+1"), "'=1+1"},
		{Cell(" @SUM(A1)"), "' @SUM(A1)"},
		{Cell("\t-2"), "\ufffd-2"},
		{Cell("Ana;=1+1"), "Ana;'=1+1"},
		{Cell("NF-101"), "NF-101"},
		{FileName("../a\\b\n", 99), "_.._a_b_"},
		{FileName("açã", 4), "aç"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
