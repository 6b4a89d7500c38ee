package system

import (
	"bytes"
	"mime/multipart"
	"net/http"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
)

// keepUpload uploads a file in the console, and returns the address of its preview.
func keepUpload(c rig.Client, file []byte) string {
	c.T.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, err := form.CreateFormFile("file", "folha")
	rig.Must(c.T, err)
	_, err = part.Write(file)
	rig.Must(c.T, err)
	rig.Must(c.T, form.Close())
	return c.Do(http.StatusSeeOther, http.MethodPost, "/console/upload", body.Bytes(), "Content-Type", form.FormDataContentType()).Header.Get("Location")
}

func TestPreview_BelongsToWhoeverUploadedIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock(), namedTokens)
	acme, beta := w.AddCustomer("acme", rig.CNPJ(1)), w.AddCustomer("beta", rig.CNPJ(2))
	address := keepUpload(acme, rig.JSONBatch("salaries", 1, 2))
	_, form, _ := strings.Cut(address, "?")
	for _, other := range []rig.Client{beta, w.AddToken("acme", "erp", "submit"), w.as("erp")} {
		other.Do(http.StatusGone, http.MethodGet, address, nil)
		other.Do(http.StatusGone, http.MethodPost, "/console/upload/confirm", []byte(form))
	}
	rig.Equal(t, "batches", len(w.Batches()), 0)
	rig.Contains(t, acme.Get(address), "Submit, and pay")
	acme.Do(http.StatusSeeOther, http.MethodPost, "/console/upload/confirm", []byte(form))
	acme.AwaitCounts("salaries", "settled=2")
}

func TestSigningInAgain_EndsTheEarlierSession(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	w.Token = ""
	first := w.sessionOf(rig.Token)
	reply := w.Do(http.StatusSeeOther, http.MethodPost, "/console/sign-in", []byte("token="+rig.Token), first...)
	second, _, _ := strings.Cut(reply.Header.Get("Set-Cookie"), ";")
	w.Do(http.StatusOK, http.MethodGet, "/status", nil, "Cookie", second)
	w.Do(http.StatusSeeOther, http.MethodPost, "/console/sign-out", nil, "Cookie", second)
	w.Do(http.StatusUnauthorized, http.MethodGet, "/status", nil, "Cookie", second)
	w.Do(http.StatusUnauthorized, http.MethodGet, "/status", nil, first...)
}

func TestCookie_IsSecureUnlessTheBrowserUsesPlainHTTP(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	for _, c := range []struct {
		host, origin string
		secure       bool
	}{
		{"pay.example", "https://pay.example", true},
		{"pay.example", "", true},
		{"localhost", "https://localhost", true},
		{"pay.example", "http://pay.example", false},
		{"localhost", "", false},
	} {
		reply := w.Do(http.StatusSeeOther, http.MethodPost, "/console/sign-in", []byte("token="+rig.Token), "Host", c.host, "Origin", c.origin)
		rig.Equal(t, c.host+" from "+c.origin, strings.Contains(reply.Header.Get("Set-Cookie"), "; secure"), c.secure)
	}
}

func TestWebhooks_OnlyTheInstitutionsReachAPrivateAddress(t *testing.T) {
	t.Parallel()
	own, customers := rig.NewEndpoint(t), rig.NewEndpoint(t)
	w := newWorld(t, newClock(), append(own.Env(), "REMESSA_WEBHOOK_PRIVATE=")...)
	customers.URL = strings.Replace(customers.URL, "127.0.0.1", "localhost", 1)
	customers.AddCustomer(w.Client, "acme", rig.CNPJ(1)).Submit(rig.JSONBatch("theirs", 1, 1))
	w.Submit(rig.JSONBatch("ours", 2, 1))
	own.AwaitTries(1)
	w.log.Await(t, "its address is private")
	rig.Equal(t, "requests to the customer's endpoint", len(customers.Tries()), 0)
}
