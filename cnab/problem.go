package cnab

import (
	"fmt"
	"strings"

	"github.com/remessa/remessa/message"
)

// A Problem is something wrong, or merely odd, at one place in a file.
type Problem struct {
	Line  int
	Field Field
	// Sequence is the order that the problem refuses, or zero.
	Sequence int
	Code     Code
	// Message says what was found and what was expected. Like Record, the
	// line itself, it quotes the file and may hold personal data.
	Message string
	Record  string
	// Why is Message before it is written out, for a reader of another language.
	Why message.Message
}

// String gives the place and the message on one line.
func (p Problem) String() string {
	if !p.Field.exists() {
		return fmt.Sprintf("line %d: %s", p.Line, p.Message)
	}
	return fmt.Sprintf("line %d, columns %s (%s): %s", p.Line, p.Field.Columns(), p.Field.Name, p.Message)
}

// MaxProblems is how many entries a [Problems] list keeps.
const MaxProblems = 100

// Problems is a list of bounded size, with a count of what did not fit.
type Problems struct {
	List []Problem
	More int
}

func (ps *Problems) add(p Problem) {
	if len(ps.List) == MaxProblems {
		ps.More++
		return
	}
	ps.List = append(ps.List, p)
}

func (r *record) problem(f Field, code Code, why message.Message) Problem {
	p := problemAt(r.line, code, why)
	p.Field, p.Record = f, strings.Clone(fromColumns(r.columns))
	return p
}

// mismatch describes a field that does not hold what it should. On a line of
// the wrong length the field is often only shifted, so the length is reported first.
func (r *record) mismatch(f Field, code Code, expected message.Message) Problem {
	why := message.New("found blanks, expected %s", expected)
	if s := r.raw(f); trimBlanks(s) != "" {
		if !f.numeric {
			s = trimBlanks(s)
		}
		why = message.New("found %q, expected %s", fromColumns(s), expected)
	}
	if r.saved != RecordLength {
		why = message.New("the line has %d columns instead of 240, so its fields may be shifted: %s", r.saved, why)
	}
	return r.problem(f, code, why)
}

func problemAt(line int, code Code, why message.Message) Problem {
	return Problem{Line: line, Code: code, Message: why.String(), Why: why}
}
