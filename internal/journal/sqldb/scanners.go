package sqldb

import (
	"errors"
	"time"
)

// Millis is how a time is stored: in Unix milliseconds, and as 0 for the zero time.
func Millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// Time scans what Millis wrote.
type Time time.Time

// Scan implements [database/sql.Scanner].
func (t *Time) Scan(value any) error {
	ms, ok := value.(int64)
	if !ok {
		return errors.New("journal: a time is not an integer")
	}
	*t = Time{}
	if ms != 0 {
		*t = Time(time.UnixMilli(ms))
	}
	return nil
}

// Int scans an integer into an int, which database/sql would do through text.
type Int int

// Scan implements [database/sql.Scanner].
func (n *Int) Scan(value any) error {
	v, ok := value.(int64)
	if !ok {
		return errors.New("journal: a number is not an integer")
	}
	*n = Int(v)
	return nil
}

// Int64 does the same for an int64.
type Int64 int64

// Scan implements [database/sql.Scanner].
func (n *Int64) Scan(value any) error {
	v, ok := value.(int64)
	if !ok {
		return errors.New("journal: a number is not an integer")
	}
	*n = Int64(v)
	return nil
}
