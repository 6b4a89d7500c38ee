package journal

import (
	"database/sql"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/fingerprint"
)

// storedDetails is a row of the table details: what the payer ordered, which settling never changes.
// It is kept apart from the table payments, so that a change of state rewrites only a small row.
type storedDetails struct {
	line                             int
	fingerprint                      fingerprint.Fingerprint
	reference, document, payee, body string
}

func detailsOf(e *payment.Entry) storedDetails {
	return storedDetails{e.Line, e.Fingerprint, e.Reference, e.Document, e.PayeeName, e.Body}
}

// addTo appends the row of the payment with a number. The three short texts go as bytes, since
// a file may have a NUL in them, which PostgreSQL's TEXT refuses.
func (d storedDetails) addTo(rows *sqldb.RowSet, number int64) {
	rows.Add(number, int64(d.line), d.fingerprint.Append(nil), []byte(d.reference), []byte(d.document), []byte(d.payee), d.body)
}

func detailRows(entries []*payment.Entry) (rows sqldb.RowSet) {
	for _, e := range entries {
		detailsOf(e).addTo(&rows, e.Number)
	}
	return rows
}

func (t *tx) insertDetails(rows sqldb.RowSet) error {
	return t.ExecRows(`INSERT`+t.OrFail+` INTO details SELECT * FROM ROWS`, rows)
}

const updateDetails = `UPDATE details SET line = column2, fingerprint = column3, reference = column4, document = column5,
	payee = column6, body = column7 FROM ROWS WHERE id = column1`

// joinDetails ends a list of columns of payments. The join is outer, so that a payment whose
// details are lost is still read, and found to be damaged.
const joinDetails = `, COALESCE(line, 0), fingerprint, reference, document, payee, body FROM payments LEFT JOIN details USING (id) `

// joinedDetails receives the columns of joinDetails.
type joinedDetails struct {
	line                                    sqldb.Int
	fingerprint, reference, document, payee sql.RawBytes
	body                                    sql.NullString
}

func (d *joinedDetails) targets() []any {
	return []any{&d.line, &d.fingerprint, &d.reference, &d.document, &d.payee, &d.body}
}

// fill reports no fault, since the payment's checksum decides whether what was read is right.
func (d *joinedDetails) fill(e *payment.Entry) {
	e.Line, e.Reference, e.Document, e.PayeeName, e.Body = int(d.line), string(d.reference), string(d.document), string(d.payee), d.body.String
	e.Fingerprint.Decode(d.fingerprint)
	if !d.body.Valid {
		e.MarkDamaged()
	}
}
