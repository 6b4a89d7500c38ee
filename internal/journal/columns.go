package journal

import (
	"database/sql"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/reason"
)

type entry = payment.Entry

// A field ties a column of payments to a field of an entry, in the one place
// that reading, inserting and updating all use.
type field struct {
	name    string
	target  func(*entry) any
	value   func(*entry) any
	changed func(a, b *entry) bool
}

func newField[T comparable](name string, of func(*entry) *T, target func(*T) any, value func(T) any) field {
	return field{
		name:    name,
		target:  func(e *entry) any { return target(of(e)) },
		value:   func(e *entry) any { return value(*of(e)) },
		changed: func(a, b *entry) bool { return *of(a) != *of(b) },
	}
}

func textField(name string, of func(*entry) *string) field {
	return newField(name, of, func(p *string) any { return p }, func(s string) any { return s })
}

func boolField(name string, of func(*entry) *bool) field {
	return newField(name, of, func(p *bool) any { return p }, func(b bool) any { return b })
}

func intField(name string, of func(*entry) *int) field {
	return newField(name, of, func(p *int) any { return (*sqldb.Int)(p) }, func(n int) any { return int64(n) })
}

func int64Field(name string, of func(*entry) *int64) field {
	return newField(name, of, func(p *int64) any { return (*sqldb.Int64)(p) }, func(n int64) any { return n })
}

func timeField(name string, of func(*entry) *time.Time) field {
	return newField(name, of, func(p *time.Time) any { return (*sqldb.Time)(p) }, func(t time.Time) any { return sqldb.Millis(t) })
}

// fields has every column but the two keys, id and batch.
var fields = []field{
	textField("state", func(e *entry) *string { return (*string)(&e.State) }),
	textField("code", func(e *entry) *string { return (*string)(&e.Code) }),
	newField("reason", func(e *entry) *reason.Reason { return &e.Reason }, func(p *reason.Reason) any { return p }, func(r reason.Reason) any { return r.Stored() }),
	intField("holds", func(e *entry) *int { return (*int)(&e.Holds) }),
	intField("waived", func(e *entry) *int { return (*int)(&e.Waived) }),
	textField("date", func(e *entry) *string { return (*string)(&e.Date) }),
	textField("released_on", func(e *entry) *string { return (*string)(&e.ReleasedOn) }),
	timeField("due_at", func(e *entry) *time.Time { return &e.DueAt }),
	boolField("parked", func(e *entry) *bool { return &e.Parked }),
	boolField("owes_letter", func(e *entry) *bool { return &e.NeedsDeadLetter }),
	intField("attempt", func(e *entry) *int { return &e.Attempt }),
	intField("calls", func(e *entry) *int { return &e.Calls }),
	timeField("sent_at", func(e *entry) *time.Time { return &e.SentAt }),
	textField("sent_to", func(e *entry) *string { return (*string)(&e.SentTo) }),
	timeField("no_calls_until", func(e *entry) *time.Time { return &e.NoCallsUntil }),
	timeField("deadline", func(e *entry) *time.Time { return &e.Deadline }),
	boolField("calling", func(e *entry) *bool { return &e.Calling }),
	textField("rail_id", func(e *entry) *string { return &e.RailID }),
	timeField("settled_at", func(e *entry) *time.Time { return &e.SettledAt }),
	boolField("attempt_failed", func(e *entry) *bool { return &e.AttemptFailed }),
	boolField("original_unpaid", func(e *entry) *bool { return &e.OriginalUnpaid }),
	int64Field("revision", func(e *entry) *int64 { return &e.Revision }),
	timeField("updated_at", func(e *entry) *time.Time { return &e.UpdatedAt }),
	textField("method", func(e *entry) *string { return (*string)(&e.Method) }),
	int64Field("cents", func(e *entry) *int64 { return &e.AmountCents }),
	boolField("instruction", func(e *entry) *bool { return &e.IsInstruction }),
	boolField("cancels", func(e *entry) *bool { return &e.UnmetCancellation }),
	textField("attention", func(e *entry) *string { return (*string)(&e.Attention) }),
	boolField("in_doubt", func(e *entry) *bool { return &e.InDoubt }),
	boolField("failing", func(e *entry) *bool { return &e.Failing }),
	boolField("misread", func(e *entry) *bool { return &e.Misread }),
	boolField("unseen", func(e *entry) *bool { return &e.Unseen }),
	boolField("awaits_file", func(e *entry) *bool { return &e.AwaitsFile }),
	textField("bank_file", func(e *entry) *string { return (*string)(&e.BankOrder.File) }),
	textField("bank_date", func(e *entry) *string { return (*string)(&e.BankOrder.Date) }),
	textField("nosso_numero", func(e *entry) *string { return &e.BankOrder.NossoNumero }),
	textField("bank_codes", func(e *entry) *string { return &e.BankOrder.Codes }),
	textField("end_to_end_id", func(e *entry) *string { return &e.EndToEndID }),
	textField("authentication", func(e *entry) *string { return &e.BankOrder.Authentication }),
	// The kind is derived, and is stored only for lists to be filtered by.
	{
		name:    "kind",
		target:  func(*entry) any { return new(sql.RawBytes) },
		value:   func(e *entry) any { return string(e.Kind()) },
		changed: func(a, b *entry) bool { return a.Kind() != b.Kind() },
	},
	// So is this, for the index of the payments that wait for the bank to open.
	{
		name:    "postponed",
		target:  func(*entry) any { return new(sql.RawBytes) },
		value:   func(e *entry) any { return e.Postponed() },
		changed: func(a, b *entry) bool { return a.Postponed() != b.Postponed() },
	},
	// The checksum is derived too. readEntries scans it itself, to verify the entry with.
	{name: "checksum", value: func(e *entry) any { return int64(checksumOf(e)) }, changed: needsNewChecksum},
	intField("child_saves", func(e *entry) *int { return &e.ChildSaves }),
	intField("saves", func(e *entry) *int { return &e.Saves }),
}

// A fieldSet has one bit for each element of fields. A write names only the columns that
// it changes, since each one costs the driver about as much as the row does.
type fieldSet uint64

func (s fieldSet) count() int { return bits.OnesCount64(uint64(s)) }

func fieldsNamed(names ...string) (set fieldSet) {
	for _, name := range names {
		set |= 1 << slices.IndexFunc(fields, func(f field) bool { return f.name == name })
	}
	return set
}

var (
	allFields = fieldSet(1)<<len(fields) - 1
	// newRevision, in the set of a change, gives the payment the transaction's revision.
	newRevision     = fieldsNamed("revision")
	childSavesField = fieldsNamed("child_saves")
	checksumField   = fieldsNamed("checksum")
)

func differences(a, b *entry) (set fieldSet) {
	for i := range fields {
		if fields[i].changed(a, b) {
			set |= 1 << i
		}
	}
	return set
}

func (s fieldSet) all(yield func(*field) bool) {
	for i := range fields {
		if s&(1<<i) != 0 && !yield(&fields[i]) {
			return
		}
	}
}

// list returns ", name" for each column.
func (s fieldSet) list() string {
	var b strings.Builder
	for f := range s.all {
		b.WriteString(", " + f.name)
	}
	return b.String()
}

func (s fieldSet) appendValues(args []any, e *entry) []any {
	for f := range s.all {
		args = append(args, f.value(e))
	}
	return args
}
