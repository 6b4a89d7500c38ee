package journal

import (
	"testing"

	"github.com/remessa/remessa/internal/journal/blobs"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/splitter"
)

func storedEntry() *payment.Entry {
	return &payment.Entry{
		Number: 64, Batch: &payment.BatchHeader{Batch: splitter.Batch{Key: splitter.Key{1}}}, Line: 3, Method: "pix", AmountCents: 150000,
		Reference: "SAL-1", Document: "52998224725", PayeeName: "Ana Lima", Fingerprint: fingerprint.Fingerprint{Exact: 7},
		Status: payment.Status{Links: []payment.Link{{Kind: payment.LinkResends, To: 300, Basis: payment.Certain}}},
		Body:   `{"payment":{"amountCents":150000}}`,
	}
}

func TestChecksumsAreAsFormat3StoresThem(t *testing.T) {
	if got := [2]int64{int64(checksumOf(storedEntry())), blobs.Checksum("blob", 2, []byte("data"))}; got != [2]int64{-6287402270772651068, 1529161971} {
		t.Fatalf("got %d", got)
	}
}
