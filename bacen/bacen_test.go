package bacen

import (
	"regexp"
	"strings"
	"testing"
)

func TestEachLineIsACodeAndAnISPBOfItsOwn(t *testing.T) {
	if !regexp.MustCompile(`^(\d{3} \d{8}\n)+$`).MatchString(participants) {
		t.Error("a line is not a code and an ISPB")
	}
	if lines := strings.Count(participants, "\n"); len(ispbsByCode) != lines || len(codesByISPB) != lines {
		t.Errorf("%d lines have %d codes and %d ISPBs", lines, len(ispbsByCode), len(codesByISPB))
	}
}

func TestAgree(t *testing.T) {
	for pair, want := range map[string]bool{
		"341 60701190": true, "001 00000000": true, "070 00000208": true, "999 87654321": true, "756 87654321": true,
		"341 00000000": false, "208 00000208": false, "999 60701190": false, "341 87654321": false, "756 60701190": false,
	} {
		if code, ispb, _ := strings.Cut(pair, " "); Agree(code, ispb) != want {
			t.Errorf("%s: want %t", pair, want)
		}
	}
}
