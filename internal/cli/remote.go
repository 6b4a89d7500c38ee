package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/remessa/remessa/internal/daemon"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/message"

	"github.com/caarlos0/env/v11"
	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/web/httpx"
)

// remoteFlags is embedded in every command that talks to a daemon. The token comes
// only from REMESSA_TOKEN or REMESSA_TOKEN_FILE, since arguments show in ps.
type remoteFlags struct {
	URL      string `placeholder:"URL" help:"The daemon. The default is $REMESSA_URL, or else this machine's $REMESSA_HTTP_ADDR. The token is $REMESSA_TOKEN."`
	Customer string `placeholder:"NAME" help:"With the institution's token: the customer whose batches are meant."`
	Payer    string `placeholder:"CNPJ" help:"List only this payer's. For submit, who pays a spreadsheet."`
}

// outputFlags is embedded in every command that prints a table.
type outputFlags struct {
	JSON bool `help:"Print JSON, for scripts."`
}

// A client calls the API. An error response is returned as an [httpx.Problem].
type client struct {
	http       http.Client
	url, token string
	// scope is added to the query of every request.
	scope url.Values
}

func (r remoteFlags) connect(t *terminal) error {
	c := daemon.ReadConfig(t.environ)
	if err := c.Err(); err != nil {
		return err
	}
	local := "http://"
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	if certificate, err := os.ReadFile(c.TLSCert); err == nil {
		// On the daemon's own machine, its own certificate is trusted too.
		roots, _ := x509.SystemCertPool()
		roots = cmp.Or(roots, x509.NewCertPool())
		roots.AppendCertsFromPEM(certificate)
		local, transport.TLSClientConfig = "https://", &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	}
	address := strings.TrimPrefix(strings.TrimPrefix(c.HTTPAddr, "0.0.0.0"), "[::]")
	if strings.HasPrefix(address, ":") {
		address = "localhost" + address
	}
	base := cmp.Or(r.URL, env.ToMap(t.environ)[daemon.EnvPrefix+"URL"], local+address)
	if !strings.HasPrefix(base, "http://") && !strings.HasPrefix(base, "https://") {
		return errors.New("the daemon's URL must start with http:// or https://")
	}
	scope := url.Values{"customer": {r.Customer}, "payer": {r.Payer}}
	t.remote = r
	t.api = &client{http: http.Client{Transport: transport}, url: strings.TrimSuffix(base, "/"), token: strings.TrimSpace(c.Token), scope: scope}
	return nil
}

// stream sends a request, and copies a successful response's body to w.
func (c *client) stream(ctx context.Context, method, path string, body io.Reader, w io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, body)
	if err != nil {
		return err
	}
	query := request.URL.Query()
	maps.Copy(query, c.scope)
	request.URL.RawQuery = query.Encode()
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := c.http.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("no response from the daemon at %s: %w", c.url, failed.Err)
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusMultipleChoices {
		_, err := io.Copy(w, response.Body)
		return err
	}
	problem := httpx.Fail(response.StatusCode, "the server responded with %s", response.Status)
	_ = json.UnmarshalRead(response.Body, problem) // A proxy's error page leaves the plain status.
	problem.Detail = message.Verbatim(safe.Line(problem.Error()))
	if response.StatusCode == http.StatusUnauthorized {
		problem.Detail = message.New("the daemon wants a valid token: set %sTOKEN", daemon.EnvPrefix)
	}
	return problem
}

func fetch[Response any](ctx context.Context, c *client, method, path string, body io.Reader) (response Response, err error) {
	var content bytes.Buffer
	if err := c.stream(ctx, method, path, body, &content); err != nil {
		return response, err
	}
	return response, json.Unmarshal(content.Bytes(), &response)
}

func send[Response, Request any](ctx context.Context, c *client, method, path string, request Request) (response Response, err error) {
	body, err := json.Marshal(request, view.Lenient)
	if err != nil {
		return response, err
	}
	return fetch[Response](ctx, c, method, path, bytes.NewReader(body))
}

func get[Response any](ctx context.Context, c *client, path string) (Response, error) {
	return fetch[Response](ctx, c, http.MethodGet, path, nil)
}

// statusOf returns the HTTP status of an error response, or zero.
func statusOf(err error) int {
	if problem, ok := errors.AsType[*httpx.Problem](err); ok {
		return problem.Status
	}
	return 0
}

// show prints a value as JSON, or else for people.
func show[T any](t *terminal, as outputFlags, value T, printText func()) error {
	if as.JSON {
		return printJSON(t, value)
	}
	printText()
	return nil
}

// getAndShow is [get], and then [show].
func getAndShow[T any](ctx context.Context, t *terminal, as outputFlags, path string, printText func(*T)) error {
	value, err := get[*T](ctx, t.api, path)
	if err != nil {
		return err
	}
	return show(t, as, value, func() { printText(value) })
}

func batchPath(id string) string { return "/remittances/" + url.PathEscape(id) }

func paymentPath(id string) string { return "/payments/" + url.PathEscape(id) }
