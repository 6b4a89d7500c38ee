package sheet

import (
	"cmp"
	"regexp"
	"slices"
)

// hashedHeadings are the folded headings from which a name or a document has always reached the digest.
var hashedHeadings = []string{
	"nome", "name", "nomeourazaosocial", "razaosocial", "nomecompleto", "favorecido", "nomefavorecido", "beneficiario",
	"nomebeneficiario", "payee", "payeename", "cpfcnpj", "taxid", "cpf", "cnpj", "cpfoucnpj", "cnpjcpf",
	"cpfcnpjfavorecido", "cpfcnpjbeneficiario", "cpfcpnjbeneficiario",
}

// plainMask matches the only number formats that reach the digest, such as 000\.000\.000\-00.
var plainMask = regexp.MustCompile(`^[0#]+((\\[./-]|"[./-]"|-)[0#]+)*$`)

// asWritten returns the row that is hashed. Ids come from it, so it must never change: it keeps its
// dashes, and leaves out what a cell's format adds, and a name or a document under a later heading.
func (r *record) asWritten() *record {
	row := *r
	for _, c := range r.line.cells {
		if f, read := r.columns.fields[c.column]; read && c.isDash() {
			row.cells[f] = c
		}
	}
	for f := range row.cells {
		c := &row.cells[f]
		c.text, c.month = cmp.Or(c.unformatted, c.text), ""
	}
	for _, f := range []field{nameField, documentField} {
		if row.has(f) && !slices.Contains(hashedHeadings, r.columns.name(f)) {
			row.cells[f] = cell{}
		}
	}
	return &row
}
