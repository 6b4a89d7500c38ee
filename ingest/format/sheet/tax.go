package sheet

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/format/normalize"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// isForTaxes reports whether a field is read only in a sheet that has the column Código da
// receita. Elsewhere, a Competência or Juros is a column like any other that is not read.
func (f field) isForTaxes() bool { return f >= revenueField && f <= updateField }

// taxPartFields are the amounts that a tax's Valor includes.
var taxPartFields = []field{principalField, fineField, interestField, otherEntitiesField, updateField}

func taxParts(t *splitter.Tax) map[field]*int64 {
	return map[field]*int64{
		principalField: &t.PrincipalCents, fineField: &t.FineCents, interestField: &t.InterestCents,
		otherEntitiesField: &t.OtherEntitiesCents, updateField: &t.MonetaryUpdateCents,
	}
}

// CanWrite reports whether a row can say all that a payment does.
func CanWrite(p *splitter.Payment) bool {
	return p.Method != splitter.TaxSlip || p.Tax != nil && taxKinds[p.Tax.Kind] != nil
}

// mayDigestTaxes reports whether the journal's format 2 rejected these headings. Any other sheet must
// keep the ids that it had then, which cannot tell one tax from another.
func (c *columns) mayDigestTaxes() bool {
	heading := folded(c.of[taxpayerField].heading)
	return !slices.ContainsFunc(destinationFields, c.has) || strings.HasSuffix(heading, "digito") || strings.HasSuffix(heading, "digit")
}

// readTax reads a DARF or a GPS. It starts again from the payment as it was written, since
// the rest of the reader knows no such Forma and has refused it.
func (r *Reader) readTax(d *draft, written splitter.Payment) {
	kind, isTax := taxKindsByName[folded(d.text(methodField))]
	if d.has(barcodeField) || !isTax {
		for _, f := range taxPartFields {
			if d.taxPart(f) != 0 {
				d.refuse(f, cnab.CodeAmount, message.New("this column is only for a DARF or a GPS with no barcode: put all that is to be paid in Valor"))
			}
		}
		return
	}
	problems := d.Problems
	d.Problems, d.Refusal = nil, nil
	for _, p := range problems {
		if p.Cell != d.at(methodField).cellName() {
			d.Refuse(p)
		}
	}
	switch {
	case !d.columns.mayDigestTaxes():
		d.refuse(methodField, cnab.CodeForma, message.New("among other payments, a tax needs the columns Código da receita and Contribuinte com dígito: start from the template"))
		return
	case d.hasDestination():
		d.refuse(methodField, cnab.CodeForma, message.New("a tax takes no key or account: clear them, or change the Forma"))
	}

	p := &d.Payment
	*p, p.Method, p.Tax = written, splitter.TaxSlip, d.taxOf(kind)
	if r.options.Digest != nil {
		_ = json.MarshalWrite(r.options.Digest, p.Tax) // A Tax always encodes, and a hash never fails.
	}
	for _, fault := range normalize.Payment(p, nil) {
		d.refuseFor(fault)
	}
}

func (d *draft) taxOf(kind splitter.TaxKind) *splitter.Tax {
	tax := &splitter.Tax{
		Kind: kind, RevenueCode: d.code(revenueField, cnab.CodeTaxDetail), Period: d.text(periodField),
		TaxpayerID: d.code(taxpayerField, cnab.CodePayeeDocument), ReferenceNumber: d.code(taxReferenceField, cnab.CodeTaxDetail),
	}
	if cnab.TaxKind(kind) == cnab.GPS { // Its NIT or CEI must not be padded into somebody's CNPJ.
		tax.TaxpayerID = strings.NewReplacer(".", "", "-", "", "/", "", " ", "").Replace(tax.TaxpayerID)
	} else {
		tax.TaxpayerID, _ = parseDocument(tax.TaxpayerID)
		// A spreadsheet keeps 11/2026 as the first of the month, on which no period ends.
		if d.cells[periodField].kind == dateCell && strings.HasSuffix(tax.Period, "-01") && tax.Period != "1980-01-01" {
			d.refuse(periodField, cnab.CodeDate, message.New("found the date %s, which may stand for its month: write the period as text, as in 30/11/2026", tax.Period))
		}
	}
	var extras int64
	parts := taxParts(tax)
	for _, f := range taxPartFields {
		*parts[f] = d.taxPart(f)
		extras += *parts[f]
	}
	switch total := d.Payment.AmountCents; {
	case !d.has(principalField) && extras <= total:
		tax.PrincipalCents = total - extras
	case extras != total:
		d.refuse(amountField, cnab.CodeAmount, message.New("the amount is %s, but the tax's parts add up to %s", money.Reais(total), money.Reais(extras)))
	}
	return tax
}

// taxPart reads an amount that may be blank or zero.
func (d *draft) taxPart(f field) int64 {
	if strings.Trim(d.text(f), "R$ 0.,-") == "" {
		return 0
	}
	a, fault := readAmount(&d.cells[f])
	if a.doubtful {
		fault = notAnAmount(d.text(f))
	}
	if !fault.IsZero() {
		d.refuse(f, cnab.CodeAmount, fault)
	}
	return a.cents
}

// writeTax fills in the cells of a tax.
func writeTax(texts *[fieldCount]string, t *splitter.Tax) {
	texts[methodField], texts[revenueField], texts[periodField] = taxKinds[t.Kind][0], t.RevenueCode, t.Period
	texts[taxpayerField], texts[taxReferenceField] = t.TaxpayerID, t.ReferenceNumber
	for f, cents := range taxParts(t) {
		if *cents != 0 {
			texts[f] = money.Reais(*cents)
		}
	}
}
