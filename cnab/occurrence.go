package cnab

import (
	"maps"
	"slices"
	"strings"
)

// An Occurrence is a code in a retorno, as the bank that wrote it means it.
type Occurrence struct {
	Code  Code
	Class Class
	// Meaning is in English, and is also its own key in a catalogue of translations.
	Meaning string
}

// Class is what kind of news a code is.
type Class string

// The classes. A bank may get the same file twice, and then only [ClassFault]
// refuses both copies of a payment: another refusal may be about one of them.
const (
	ClassPaid      Class = "paid"
	ClassPending   Class = "pending"
	ClassCancelled Class = "cancelled"
	ClassReturned  Class = "returned"
	// ClassFault is a refusal for the payment's own data, such as a wrong account.
	ClassFault   Class = "fault"
	ClassNoFunds Class = "no-funds"
	// ClassFileRefused is the refusal of a whole file or lot.
	ClassFileRefused Class = "file-refused"
	// ClassRefused is any other refusal, such as one for the hour.
	ClassRefused Class = "refused"
	// ClassMaybeCopy may refuse a second upload of a payment that is live, or paid already.
	ClassMaybeCopy Class = "maybe-copy"
	// ClassTest marks a test or a preview, which proves nothing about money.
	ClassTest Class = "test"
	// ClassNotice only informs.
	ClassNotice Class = "notice"
	// ClassUnknown is a code that the bank's table lacks. For an [Answer], it is
	// also no code at all, or codes that contradict each other.
	ClassUnknown Class = "unknown"
)

// Outcome is what one record of a retorno says of its payment. A later record
// may say something else: a paid TED can still be returned.
type Outcome string

// The outcomes.
const (
	OutcomePaid      Outcome = "paid"
	OutcomePending   Outcome = "pending"
	OutcomeRefused   Outcome = "refused"
	OutcomeCancelled Outcome = "cancelled"
	OutcomeReturned  Outcome = "returned"
	OutcomeUnclear   Outcome = "unclear"
)

// Outcome gives the outcome of a payment whose deciding code is of this class.
func (c Class) Outcome() Outcome {
	switch c {
	case ClassPaid:
		return OutcomePaid
	case ClassPending, ClassNotice:
		return OutcomePending
	case ClassCancelled:
		return OutcomeCancelled
	case ClassReturned:
		return OutcomeReturned
	case ClassFault, ClassNoFunds, ClassFileRefused, ClassRefused:
		return OutcomeRefused
	default:
		return OutcomeUnclear
	}
}

func (c Class) refuses() bool { return c.Outcome() == OutcomeRefused }

// precedence says which of a record's codes decides: the one whose class comes first.
var precedence = []Class{
	ClassTest, ClassMaybeCopy, ClassUnknown, ClassReturned, ClassPaid,
	ClassFault, ClassNoFunds, ClassFileRefused, ClassRefused, ClassCancelled, ClassPending, ClassNotice,
}

// classOf sums up one record's codes. It is empty if there are none.
func classOf(list []Occurrence) Class {
	var class Class
	unpaid := false
	for _, o := range list {
		if class == "" || slices.Index(precedence, o.Class) < slices.Index(precedence, class) {
			class = o.Class
		}
		unpaid = unpaid || o.Class.refuses() || o.Class == ClassCancelled
	}
	if class == ClassPaid && unpaid {
		return ClassUnknown
	}
	return class
}

// OccurrenceAt says what a code means at a bank, given by its three digits. A
// bank with no table of its own is taken to follow FEBRABAN's.
func OccurrenceAt(bank string, code Code) Occurrence { return occurrencesAt(bank).lookUp(code) }

// An occurrenceTable has every code that one bank is known to write.
type occurrenceTable map[Code]Occurrence

func (t occurrenceTable) lookUp(code Code) Occurrence {
	if o, ok := t[code]; ok {
		return o
	}
	return Occurrence{Code: code, Class: ClassUnknown, Meaning: "not a known code at this bank"}
}

// appendCodes adds the codes at 231-240, each once. Zeros that fill the field
// around another code, as in BD00000000, are padding and do not mean paid.
func (t occurrenceTable) appendCodes(list []Occurrence, rec *record) []Occurrence {
	const width = 2
	first, zeros := len(list), 0
	for field := trimBlanks(rec.raw(occurrences)); field != ""; {
		code := Code(field[:min(width, len(field))])
		field = trimBlanks(field[len(code):])
		if rec.accents {
			code = Code(fromColumns(string(code)))
		}
		if code == CodePaid {
			zeros++
		}
		if !slices.ContainsFunc(list[first:], func(o Occurrence) bool { return o.Code == code }) {
			list = append(list, t.lookUp(code))
		}
	}
	if zeros > 1 && len(list) > first+1 {
		return append(list[:first], slices.DeleteFunc(list[first:], func(o Occurrence) bool { return o.Code == CodePaid })...)
	}
	return list
}

// ownCodes gives, by class, the meanings of codes. Spaces separate codes that share one.
type ownCodes map[Class]map[string]string

// with returns a copy of the table in which these codes are added or replaced.
func (t occurrenceTable) with(own ownCodes) occurrenceTable {
	table := maps.Clone(t)
	for class, meanings := range own {
		for codes, meaning := range meanings {
			for code := range strings.FieldsSeq(codes) {
				table[Code(code)] = Occurrence{Code(code), class, meaning}
			}
		}
	}
	return table
}

// only returns the part of the table that has these codes, which spaces separate.
func (t occurrenceTable) only(codes string) occurrenceTable {
	table := occurrenceTable{}
	for code := range strings.FieldsSeq(codes) {
		table[Code(code)] = t[Code(code)]
	}
	return table
}

// without returns the table less these codes, which spaces separate.
func (t occurrenceTable) without(codes string) occurrenceTable {
	table := maps.Clone(t)
	for code := range strings.FieldsSeq(codes) {
		delete(table, Code(code))
	}
	return table
}

// asFEBRABAN gives each of these codes, which spaces separate, its [Code.Meaning].
func asFEBRABAN(codes string) map[string]string {
	own := map[string]string{}
	for code := range strings.FieldsSeq(codes) {
		own[code] = Code(code).Meaning()
	}
	return own
}
