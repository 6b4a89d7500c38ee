package rig

import (
	"crypto/sha256"
	"fmt"
	"html"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

// Format2 is a copy of the journal and the queue that the second release wrote, with
// what that release said of them. internal/testing/system/testdata/format2/README.md says what they hold.
type Format2 struct {
	Fixture
	Recording
	// Webhooks is the institution's endpoint. AcmeWebhooks has the secret of the customer acme, whose
	// events wait until a test gives it this endpoint's URL.
	Webhooks, AcmeWebhooks *Endpoint
}

// A Recording is what a release said just before its last stop.
type Recording struct {
	StoppedAt time.Time `json:"stoppedAt"`
	// Uploads are oldest first.
	Uploads []Upload `json:"uploads"`
	// Responses are the API's, by path. Of a list of payments, only the ids were kept.
	Responses map[string]jsontext.Value `json:"responses"`
	// Portuguese has the reasons on the console's page of each payment, by its id.
	Portuguese map[string][]string `json:"portuguese"`
	// Hashes has the SHA-256 of each download, by path.
	Hashes map[string]string `json:"hashes"`
	// Actions is the export of actions.
	Actions            string              `json:"actions"`
	Events             []view.WebhookEvent `json:"events"`
	UndeliveredAnswers []string            `json:"undeliveredAnswers"`
	// Queued and DeadLetters count the messages in the queue.
	Queued      int `json:"queued"`
	DeadLetters int `json:"deadLetters"`
	// UnstagedItems are those of the last upload, which has no payments in the journal yet.
	UnstagedItems []splitter.Item `json:"unstagedItems"`
	// Gateway has the final response for each idempotency key that has one.
	Gateway map[string]string `json:"gateway"`
	// Tokens has the secret of each "customer/token".
	Tokens        map[string]string `json:"tokens"`
	WebhookSecret string            `json:"webhookSecret"`
}

// An Upload is a file that was accepted, and the batch that it became.
type Upload struct {
	Name     string `json:"name"`
	Customer string `json:"customer"`
	BatchID  string `json:"batchId"`
	// Query has any parameter that is needed to read the file.
	Query   string `json:"query"`
	Content []byte `json:"content"`
}

// NewFormat2 unpacks the journal for one of [Databases].
func NewFormat2(t testing.TB, database string) *Format2 {
	t.Helper()
	f := &Format2{Fixture: newFixture(t, "format2", database), Webhooks: NewEndpoint(t), AcmeWebhooks: NewEndpoint(t)}
	f.Recording = Decode[Recording](t, string(readGzip(t, f.dir, database, "recorded.json.gz")))
	for key, response := range f.Gateway {
		f.Bank.SetResponse(key, response)
	}
	f.AcmeWebhooks.secret = f.WebhookSecret
	f.Env = slices.Concat(f.Env, f.Webhooks.Env(), []string{
		f.Bank.LookUpEnv(), "REMESSA_WEBHOOK_PRIVATE=true", "REMESSA_APPROVAL_ABOVE_CENTS=1000000",
		"REMESSA_TOKENS=erp:submit:" + SecretOf("erp") + ",bia:approve:" + SecretOf("bia"),
	})
	return f
}

// Upload returns the upload with a file name.
func (r *Recording) Upload(name string) Upload {
	return r.Uploads[slices.IndexFunc(r.Uploads, func(u Upload) bool { return u.Name == name })]
}

// Payments returns every payment that was staged, in the order of their nosso números.
func (r *Recording) Payments(t testing.TB) (payments []view.Payment) {
	t.Helper()
	for path, response := range r.Responses {
		if strings.HasPrefix(path, "/payments/") {
			payments = append(payments, Decode[view.Payment](t, string(response)))
		}
	}
	slices.SortFunc(payments, func(a, b view.Payment) int { return strings.Compare(a.BankReference, b.BankReference) })
	return payments
}

// Revise changes a recorded response where today's release is meant to say something else.
// The text to replace is compact JSON with its members sorted by name, and must be there once.
func (r *Recording) Revise(t testing.TB, path, was, now string) {
	t.Helper()
	response := r.Responses[path].Clone()
	Must(t, response.Canonicalize())
	Equal(t, "times that "+path+" has "+was, strings.Count(string(response), was), 1)
	r.Responses[path] = jsontext.Value(strings.Replace(string(response), was, now, 1))
}

// RequireUnchanged fails unless a daemon that has sent nothing since it migrated the journal says what was recorded.
func (r *Recording) RequireUnchanged(c Client) {
	c.T.Helper()
	Equal(c.T, "batches", len(c.Batches()), len(r.Uploads))
	r.requireResponses(c)
	for path, want := range r.Hashes {
		Equal(c.T, "the hash of "+path, fmt.Sprintf("%x", sha256.Sum256([]byte(c.Get(path)))), want)
	}
	for id, reasons := range r.Portuguese {
		page := html.UnescapeString(c.Do(http.StatusOK, http.MethodGet, "/console/payments/"+id, nil, "Accept-Language", "pt-BR").Body)
		for _, reason := range reasons {
			// The release took this sentence of its own for a person's, and left it in English.
			// It also left the name of an HTTP status in English, which is now left out.
			if !strings.HasPrefix(reason, "the money of attempt") && !strings.HasPrefix(reason, "O provedor respondeu ") {
				Contains(c.T, page, ">"+reason+"<")
			}
		}
	}
	day := r.StoppedAt.Add(-3 * time.Hour).Format(time.DateOnly) // in São Paulo
	// Columns have been added at the end since.
	Contains(c.T, c.Get("/export/actions.csv?from="+day+"&to="+day), strings.Split(strings.ReplaceAll(r.Actions, "\n", ",\x00"), "\x00")...)
}

var arrayIndex = regexp.MustCompile(`/\d+`)

// requireResponses compares value by value. A member that no recorded response has in that
// place is new, and is allowed. One that the release left out of only some responses is not.
func (r *Recording) requireResponses(c Client) {
	c.T.Helper()
	recorded, known := map[string]map[string]string{}, map[string]bool{}
	for path, response := range r.Responses {
		recorded[path] = flatten(c.T, string(response))
		for pointer := range recorded[path] {
			known[arrayIndex.ReplaceAllString(pointer, "/-")] = true
		}
	}
	delete(known, "/version") // It is only ever compared with another from the same release.
	for _, path := range slices.Sorted(maps.Keys(recorded)) {
		got, want := flatten(c.T, c.Get(path)), recorded[path]
		both := maps.Clone(got)
		maps.Copy(both, want)
		for _, pointer := range slices.Sorted(maps.Keys(both)) {
			if known[arrayIndex.ReplaceAllString(pointer, "/-")] && got[pointer] != want[pointer] {
				c.T.Errorf("%s, at %s: got %q, want %q", path, pointer, got[pointer], want[pointer])
			}
		}
	}
}

// flatten returns every string, number, boolean and null in a JSON text, by its JSON pointer.
func flatten(t testing.TB, text string) map[string]string {
	t.Helper()
	values := map[string]string{}
	var walk func(pointer string, value any)
	walk = func(pointer string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for name, member := range value {
				walk(pointer+"/"+name, member)
			}
		case []any:
			for i, element := range value {
				walk(fmt.Sprint(pointer, "/", i), element)
			}
		default:
			values[pointer] = fmt.Sprintf("%#v", value)
		}
	}
	walk("", Decode[any](t, text))
	return values
}
