package rig

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/operator/controls"
	"github.com/remessa/remessa/internal/pending"
	"github.com/remessa/remessa/internal/web/view"
)

// CNPJ returns the head office of the nth of a run of companies.
func CNPJ(n int) string { return Branch(n, 1) }

// Branch returns the CNPJ of one branch of the nth company.
func Branch(n, branch int) string {
	digits := fmt.Appendf(nil, "%08d%04d", 40_000_000+n, branch)
	for range 2 {
		sum := 0
		for i, d := range digits {
			sum += int(d-'0') * (2 + (len(digits)-1-i)%8)
		}
		digits = append(digits, "00987654321"[sum%11])
	}
	return string(digits)
}

// RemessaOf is [Remessa] for another payer.
func RemessaOf(t testing.TB, payer string, nsa int, orders ...cnab.Order) []byte {
	t.Helper()
	var file bytes.Buffer
	header := Header("237", nsa)
	header.Payer.TaxID = payer
	WriteRemessa(t, &file, header, slices.Values(orders))
	return file.Bytes()
}

// SaveCustomer makes or changes a customer with one payer. members are further JSON members of its settings.
func (c Client) SaveCustomer(want int, name, payer string, members ...string) view.Customer {
	c.T.Helper()
	body := "{" + strings.Join(append([]string{fmt.Sprintf(`"payers": [%q]`, payer)}, members...), ", ") + "}"
	return Decode[view.Customer](c.T, c.Do(want, http.MethodPut, "/customers/"+name, []byte(body)).Body)
}

// AddToken returns a client with a new token of a customer, or of the institution if customer is empty.
// members are further JSON members of the request.
func (c Client) AddToken(customer, name, role string, members ...string) Client {
	c.T.Helper()
	path := "/tokens"
	if customer != "" {
		path = "/customers/" + customer + path
	}
	body := []byte("{" + strings.Join(append(members, fmt.Sprintf(`"name": %q, "role": %q`, name, role)), ", ") + "}")
	c.Token = Decode[view.Token](c.T, c.Do(http.StatusCreated, http.MethodPost, path, body).Body).Secret
	return c
}

// AddCustomer makes a customer, and returns a client with its operate token.
func (c Client) AddCustomer(name, payer string, members ...string) Client {
	c.T.Helper()
	c.SaveCustomer(http.StatusCreated, name, payer, members...)
	return c.AddToken(name, "treasury", "operate")
}

// Sign adds the client's signature to a change, as its author saw it. It returns the link that their two halves make, if any.
func (c Client) Sign(change *pending.Change) (whole Invitation) {
	c.T.Helper()
	reply := c.Do(http.StatusOK, http.MethodPost, "/changes/"+string(change.ID)+"/approve", nil)
	if half := Decode[controls.Issued](c.T, reply.Body).SecondHalf; half != "" {
		whole.Link = change.FirstHalf + half
	}
	return whole
}
