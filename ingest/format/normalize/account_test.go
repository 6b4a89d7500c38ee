package normalize_test

import (
	"crypto/sha256"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/ingest/format/normalize"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

// paymentTo takes a method, a bank, an ISPB, an account and its type, parted by "|".
func paymentTo(destination string) *splitter.Payment {
	parts := strings.Split(destination, "|")
	return &splitter.Payment{Method: splitter.Method(parts[0]), AmountCents: 100, Payee: splitter.Payee{
		Name: "Ana", TaxID: "52998224725", Branch: "0007",
		Bank: parts[1], ISPB: parts[2], Account: parts[3], AccountType: splitter.AccountType(parts[4]),
	}}
}

func TestAccounts(t *testing.T) {
	for destination, want := range map[string]string{
		"ted|999||24680-2|":                "AL",
		"transfer|999||24680-2|":           "24680-2",
		"pix|999|87654321|24680-2|":        "24680-2",
		"pix|237|60701190|24680-2|":        "AL",
		"pix||00360305|013 24680-2|":       "1300024680-2 savings",
		"ted|104||001 013 24680-2|":        "AN",
		"ted|237||24680.2|":                "AN",
		"ted|237||24680 2|":                "AN",
		"ted|237||4321000024680-2|":        "AN",
		"ted|237||4321000024680-2|payment": "4321000024680-2 payment",
	} {
		p := paymentTo(destination)
		faults := normalize.Payment(p, nil)
		got := strings.TrimSpace(p.Payee.Account + " " + string(p.Payee.AccountType))
		if len(faults) > 0 {
			got = string(faults[0].Code)
		}
		rig.Equal(t, destination, got, want)
	}
}

// Batches were accepted when the operação was read as the start of the number, and must keep their ids.
func TestAnOperationIsHashedAsItFirstWas(t *testing.T) {
	digest := sha256.New()
	normalize.Payment(paymentTo("ted|104||013 24680-2|"), digest)
	former, err := json.Marshal(paymentTo("ted|104||1324680-2|"))
	rig.Must(t, err)
	rig.Equal(t, "digest", [sha256.Size]byte(digest.Sum(nil)), sha256.Sum256(former))
}
