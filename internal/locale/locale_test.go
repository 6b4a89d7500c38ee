package locale

import (
	"testing"
	"time"

	"github.com/remessa/remessa/message"
)

func TestMatch(t *testing.T) {
	for header, want := range map[string]Locale{
		"": English, "pt-BR,pt;q=0.9,en;q=0.8": Portuguese, "pt-PT": Portuguese, "pt": Portuguese,
		"en-US,en;q=0.9,pt;q=0.8": English, "de": English, "de,pt;q=0.5": Portuguese, ";;;": English,
	} {
		if got := Match(header); got != want {
			t.Errorf("%q gave %s, want %s", header, got, want)
		}
	}
}

func TestUnmarshalText(t *testing.T) {
	for setting, want := range map[string]Locale{"pt-BR": Portuguese, "pt_BR.UTF-8": Portuguese, "pt": Portuguese, "en": English, "fr": "", "português": ""} {
		var got Locale
		if err := got.UnmarshalText([]byte(setting)); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q and %v, want %q", setting, got, err, want)
		}
	}
}

func TestNumbersAndDates(t *testing.T) {
	moment := time.Date(2027, 1, 6, 2, 4, 5, 0, time.UTC)
	for _, c := range [][2]string{
		{English.Payments(1), "1 payment"},
		{English.Payments(490_000), "490,000 payments"},
		{Locale("").Payments(2), "2 payments"},
		{Portuguese.Payments(0), "0 pagamentos"},
		{Portuguese.Payments(1), "1 pagamento"},
		{Portuguese.Payments(490_000), "490.000 pagamentos"},
		{Portuguese.Date("2027-01-05"), "05/01/2027"},
		{Document("52998224725"), "529.982.247-25"},
		{Document("11222333000181"), "11.222.333/0001-81"},
		{Portuguese.Minute(moment), "05/01/2027 23:04"},
		{English.Second(moment), "2027-01-05 23:04:05"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestSay_LeavesValuesThatReadLikeMessages(t *testing.T) {
	const typed = "the customer asked and the bank is closed until 2027-01-05"
	got := Portuguese.Say(message.New("the finding was not recorded, since %s", typed))
	if want := "a apuração não foi registrada, pois " + typed; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
