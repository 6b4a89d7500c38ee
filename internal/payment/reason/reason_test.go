package reason_test

import (
	"os"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
)

func TestAStoredReasonReadsInBothLanguages(t *testing.T) {
	const typed = "the customer asked and the bank is closed"
	for _, c := range []struct {
		reason              reason.Reason
		english, portuguese string
	}{
		{reason.Reason{}, "", ""},
		{reason.BatchPaused.With(), "the batch is paused", "a remessa está pausada"},
		{reason.BankClosed.With(message.Date("2027-01-04 06:30")), "the bank is closed until 2027-01-04 06:30", "o banco está fechado até 04/01/2027 06:30"},
		{reason.RailCannotTell.With(reason.NoFunds.With()), "the rail cannot tell: the account's balance is too low", "o provedor não sabe dizer: o saldo da conta é insuficiente"},
		{reason.Words(typed), typed, typed},
		{reason.Words("the batch is paused"), "the batch is paused", "the batch is paused"},
		{reason.Words("100%d | <b>"), "100%d | <b>", "100%d | <b>"},
		{reason.Rail.Saying(message.Verbatim(typed)), typed, typed},
		{
			reason.LeftOut.With(reason.Words(typed), "held"),
			typed + "; left out of batch held, a new version of its own", typed + "; não consta na remessa held, que é a nova versão da remessa dele",
		},
	} {
		stored := c.reason.Stored()
		var read reason.Reason
		if err := read.Scan(stored); err != nil || read != c.reason {
			t.Errorf("%v was stored as %q and read as %v: %v", c.reason, stored, read, err)
		}
		if english, portuguese := read.String(), locale.Portuguese.Say(read.Message()); english != c.english || portuguese != c.portuguese {
			t.Errorf("got %q and %q, want %q and %q", english, portuguese, c.english, c.portuguese)
		}
	}
}

func TestADamagedReasonIsShownAsStored(t *testing.T) {
	for _, stored := range []string{"no-such-code", `bank-closed {"values":[`} {
		var read reason.Reason
		if err := read.Scan(stored); err != nil || read.String() != stored {
			t.Errorf("%q reads as %q: %v", stored, read, err)
		}
	}
}

func TestEveryCodeIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../../docs/reference/reasons.md")
	if err != nil {
		t.Fatal(err)
	}
	for code := range reason.Formats() {
		if strings.Count(string(page), " `"+string(code)+"`") != 1 {
			t.Errorf("docs/reference/reasons.md must list %s once", code)
		}
	}
}
