package operator

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/payment"
)

// Search finds payments by id, seu número, nosso número, rail's id or payee's
// document, newest first. In a large journal, a page may be empty and not the last.
func (s *Service) Search(ctx context.Context, actor Actor, text, after string, limit int) (page Page[*payment.Entry], err error) {
	before, err := parseCursor(after)
	text = strings.TrimSpace(text)
	if text == "" || err != nil {
		return page, err
	}
	if e, err := s.Payment(ctx, actor, text); !errors.Is(err, payment.ErrNotFound) {
		return Page[*payment.Entry]{Items: []*payment.Entry{e}}, err
	}
	sought := journal.SearchTerms{Text: text, Document: text}
	if document, ok := cnab.ParseTaxID(text); ok {
		sought.Document = document
	}
	if len(text) >= len((&payment.Entry{}).BankReference()) {
		sought.Number, _ = strconv.ParseInt(text, 10, 64)
	}
	var next int64
	page.Items, next, err = s.visible(actor).Search(ctx, sought, before, limit)
	if next != 0 {
		page.Next = strconv.FormatInt(next, 10)
	}
	return page, err
}
