package cnab

import "strings"

// A codeTable says how one bank writes each outcome. All of them write a paid
// order as 00 and a scheduled one as BD.
type codeTable struct {
	// cancelled is the code for a payment, and deleted for the instruction that cancels it.
	cancelled, deleted Code
	// changed is the code for any change but that of the date, such as a block or a release.
	dateChanged, changed Code
	returned             Code

	// refusalMark comes before the reason of every refusal.
	refusalMark Code
	// reasons gives the bank's code for each of FEBRABAN's refusals. Any other
	// code becomes otherReason, since the bank's readers might take it for success.
	reasons     map[Code]Code
	otherReason Code
}

// occurrencesOf gives what the bank writes at 231-240.
func (t *codeTable) occurrencesOf(action Action, result Result) string {
	if result.Refused {
		return t.refusal(result.Code)
	}
	switch result.Code {
	case CodePaid, CodeScheduled:
		return string(result.Code)
	case CodeCancelled:
		return string(t.cancelled)
	case CodeDeleted:
		return string(t.deleted)
	case CodeReturned:
		return string(t.returned)
	case CodeChanged:
		if action == ChangeDate {
			return string(t.dateChanged)
		}
		return string(t.changed)
	default:
		return t.refusal(result.Code)
	}
}

func (t *codeTable) refusal(code Code) string {
	reason, ok := t.reasons[code]
	if !ok {
		reason = t.otherReason
	}
	return string(t.refusalMark + reason)
}

// nearest lists, for a code of a bank's, the codes of FEBRABAN's that it stands in for.
type nearest map[Code]string

// reasons joins the codes that a bank shares with FEBRABAN and those that stand
// in for others. Lists are separated by spaces.
func reasons(shared string, others nearest) map[Code]Code {
	table := map[Code]Code{}
	for code := range strings.FieldsSeq(shared) {
		table[Code(code)] = Code(code)
	}
	for own, codes := range others {
		for code := range strings.FieldsSeq(codes) {
			table[Code(code)] = own
		}
	}
	return table
}
