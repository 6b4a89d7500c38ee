package journal

import (
	"testing"

	"github.com/klauspost/compress/s2"

	"github.com/remessa/remessa/internal/journal/blobs"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/splitter"
)

func storedEntry() *payment.Entry {
	return &payment.Entry{
		Number: 64, Batch: &payment.BatchHeader{Batch: splitter.Batch{Key: splitter.Key{1}}}, Line: 3, Method: "pix", AmountCents: 150000,
		Reference: "SAL-1", Document: "52998224725", PayeeName: "Ana Lima", Fingerprint: fingerprint.Fingerprint{Exact: 7, Resends: 300},
		Body: `{"payment":{"amountCents":150000}}`,
	}
}

// FuzzDetails requires that whatever a block holds, a payment is read either as it was stored, or as damaged.
func FuzzDetails(f *testing.F) {
	stored := storedEntry()
	summaries, bodies := (&block{details: []storedDetails{detailsOf(stored)}}).encode(new([]byte))
	f.Add(summaries, bodies)
	for _, part := range [][]byte{summaries, bodies} {
		for bit := 0; bit < 8*len(part); bit += 13 {
			part[bit/8] ^= 1 << (bit % 8)
			f.Add(append([]byte{}, summaries...), append([]byte{}, bodies...))
			part[bit/8] ^= 1 << (bit % 8)
		}
	}
	f.Fuzz(func(t *testing.T, summaries, bodies []byte) {
		// Each input also serves as the plain text, which few would otherwise decompress to.
		for _, parts := range [][2][]byte{{summaries, bodies}, {s2.Encode(nil, summaries), s2.Encode(nil, bodies)}} {
			b, read := block{first: stored.Number}, *stored
			if b.decode(new(partReader), parts[0], parts[1]); len(b.details) == 0 {
				continue
			}
			b.details[0].fill(&read)
			if checksumOf(stored).verify(&read, true) && detailsOf(&read) != detailsOf(stored) {
				t.Fatalf("%+v passed for whole", detailsOf(&read))
			}
		}
	})
}

func FuzzMatchKeys(f *testing.F) {
	f.Add([]byte{0, 0, 0, 0, 0, 0, 0, 7, 2})
	f.Add([]byte{0, 0, 0, 0, 0, 0, 0, 7, 0xff})
	f.Add([]byte{7})
	f.Fuzz(func(t *testing.T, keys []byte) {
		if found := appendMatches(nil, keys, 1, []fingerprint.Hash{7}); len(found) > len(keys)/9 {
			t.Fatalf("%d payments in %d bytes", len(found), len(keys))
		}
	})
}

func TestChecksumsAreAsFormat3StoresThem(t *testing.T) {
	if got := [2]int64{int64(checksumOf(storedEntry())), blobs.Checksum("blob", 2, []byte("data"))}; got != [2]int64{-6287402270772651068, 1529161971} {
		t.Fatalf("got %d", got)
	}
}
