package system

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/testing/rig"
)

func TestALowDiskRefusesNewFilesAndStillRecordsPayments(t *testing.T) {
	t.Parallel()
	data := filepath.Join(t.TempDir(), "data")
	rig.MountDisk(t, data)
	w := newWorld(t, newClock(), "REMESSA_DATA="+data)
	id, _ := w.send("scheduled=1", rig.Pix(1, tomorrow))

	filler := filepath.Join(data, "filler")
	rig.Must(t, os.WriteFile(filler, make([]byte, 88<<20), 0o600))
	rig.Contains(t, w.AwaitStatus("/health", http.StatusServiceUnavailable), `"disk":"the disk is nearly full`, `"journal":"ok"`)
	rig.Contains(t, w.Get("/metrics"), "remessa_disk_free_bytes ", "remessa_disk_reserve_bytes 1.0066329e+07")
	posted := rig.Remessa(t, 2, rig.Pix(2, tomorrow))
	rig.Contains(t, w.Do(http.StatusServiceUnavailable, http.MethodPost, "/remittances", posted).Body, "the disk is nearly full")
	w.Drop("waits.rem", rig.Remessa(t, 3, rig.Pix(3, tomorrow)))
	w.log.Await(t, "the disk is nearly full")

	w.clock.Advance(24 * time.Hour)
	w.AwaitCounts(id, "settled=1")
	rig.Equal(t, "batches", len(w.Batches()), 1)

	rig.Must(t, os.Remove(filler))
	w.AwaitCounts(w.AwaitFile("waits.rem"), "settled=1")
	w.AwaitCounts(w.Submit(posted), "settled=1")
	w.AwaitStatus("/health", http.StatusOK)
}

func TestACustomerOverItsQuotaWaitsAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock(), "REMESSA_CUSTOMER_QUOTA_MB=1")
	acme, other := w.AddCustomer("acme", rig.CNPJ(1)), w.AddCustomer("other", rig.CNPJ(2))
	large := rig.RemessaOf(t, rig.CNPJ(1), 1, slices.Collect(rig.Many(100, 800, tomorrow, rig.Pix))...)
	id := acme.Submit(large)

	next := rig.RemessaOf(t, rig.CNPJ(1), 2, rig.Pix(1, tomorrow))
	rig.Contains(t, acme.Do(http.StatusTooManyRequests, http.MethodPost, "/remittances", next).Body, "daily quota")
	acme.Do(http.StatusTooManyRequests, http.MethodPost, "/remittances", []byte("faulty"))
	rig.Equal(t, "a replay", acme.Submit(large), id)
	folders := w.Of("acme").AwaitFolders()
	folders.Drop("waits.rem", next)
	w.log.Await(t, "daily quota")
	rig.Contains(t, w.Get("/metrics"), `remessa_customer_over_quota{customer="acme"} 1`)
	w.Do(http.StatusOK, http.MethodGet, "/health", nil)

	// A file that is only kept for a preview counts too.
	var form bytes.Buffer
	parts := multipart.NewWriter(&form)
	part, err := parts.CreateFormFile("file", "noise")
	rig.Must(t, err)
	noise := make([]byte, 1200<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	_, err = part.Write(noise)
	rig.Must(t, err)
	rig.Must(t, parts.Close())
	other.Submit(rig.RemessaOf(t, rig.CNPJ(2), 1, rig.Pix(2, tomorrow)))
	other.Do(http.StatusSeeOther, http.MethodPost, "/console/upload", form.Bytes(), "Content-Type", parts.FormDataContentType())
	other.Do(http.StatusTooManyRequests, http.MethodPost, "/console/upload", form.Bytes(), "Content-Type", parts.FormDataContentType())

	w.clock.Advance(6 * time.Hour)
	folders.AwaitEmptyInbox()
	rig.Equal(t, "batches", len(acme.Batches()), 2)
}

func TestOnlyACustomersLatestRejectedFilesAreKept(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	w.AddCustomer("acme", rig.CNPJ(1))
	kept := filepath.Join(w.Data, "rejected-by-customer", "acme")
	rig.Must(t, os.MkdirAll(kept, 0o700))
	for i := range 100 {
		path := filepath.Join(kept, fmt.Sprintf("old-%02d", i))
		rig.Must(t, os.WriteFile(path, nil, 0o600))
		rig.Must(t, os.Chtimes(path, time.Time{}, time.Now().Add(time.Duration(i-200)*time.Minute)))
	}
	folders := w.Of("acme").AwaitFolders()
	folders.Drop("new", []byte(`{"payments": 1}`))
	folders.AwaitEmptyInbox()
	names := rig.List(kept, "", "")
	rig.Equal(t, "kept", fmt.Sprint(len(names), names[:2]), "100 [new old-01]")
}
