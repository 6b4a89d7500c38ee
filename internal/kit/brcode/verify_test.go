package brcode

import (
	"fmt"
	"strings"
	"testing"
)

func TestVerify(t *testing.T) {
	const good = "00020126480014br.gov.bcb.pix0115ana@example.com0207Pensão152040000530398654047.505802BR5904JOÃO6005NATAL62070503***6304"
	for _, c := range []struct{ name, old, new, want string }{
		{"lengths in characters", "", "", "<nil>"},
		{"no amount", "54047.50", "", "<nil>"},
		{"whole reais", "54047.50", "54017", "<nil>"},
		{"an empty txid", "62070503***", "62040500", "<nil>"},
		{"another scheme's account too", "5204", "27130009com.other5204", "<nil>"},
		{"bytes in the account", "2648", "2649", "to its end"},
		{"bytes inside the account alone", "0207", "0208", "to its end"},
		{"bytes in the name, after the amount", "5904", "5905", "to its end"},
		{"a txid longer than its field", "0503", "0504", "to its end"},
		{"a checksum inside another field", "62070503***", "62150511***", "to its end"},
		{"two amounts", "54047.50", "54040.0054047.50", "to its end"},
		{"a decimal comma", "7.50", "7,50", "in reais"},
		{"three decimals", "54047.50", "54057.500", "in reais"},
		{"dollars", "5303986", "5303840", "in reais"},
		{"not PIX", "bcb.pix", "bcb.xyz", "no PIX key"},
	} {
		body := strings.Replace(good, c.old, c.new, 1)
		if got := fmt.Sprint(Verify(body + checksum(body))); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
