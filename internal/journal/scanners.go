package journal

import (
	"errors"
	"time"
)

func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// millisTime scans what millis wrote.
type millisTime time.Time

func (t *millisTime) Scan(value any) error {
	ms, ok := value.(int64)
	if !ok {
		return errors.New("journal: a time is not an integer")
	}
	*t = millisTime{}
	if ms != 0 {
		*t = millisTime(time.UnixMilli(ms))
	}
	return nil
}

// intScanner scans an integer into an int, which database/sql would do through text.
type intScanner int

func (n *intScanner) Scan(value any) error {
	v, ok := value.(int64)
	if !ok {
		return errors.New("journal: a number is not an integer")
	}
	*n = intScanner(v)
	return nil
}

// int64Scanner does the same for an int64.
type int64Scanner int64

func (n *int64Scanner) Scan(value any) error {
	v, ok := value.(int64)
	if !ok {
		return errors.New("journal: a number is not an integer")
	}
	*n = int64Scanner(v)
	return nil
}
