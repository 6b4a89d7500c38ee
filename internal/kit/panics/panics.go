// Package panics turns a panic into an error, so that a bug costs only the file, the
// request or the batch that met it.
package panics

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

const maxFrames = 16

// An Error is a panic that was recovered. Its text is safe for the log: it has the stack's
// functions and lines, but no arguments, and the panic's value only if the runtime made it.
// Any other value may quote a payee's data.
type Error struct{ cause, stack string }

func (e *Error) Error() string { return "panic: " + e.cause + ", at " + e.stack }

// Recover sets *err to an [Error] if the function is panicking. It must be deferred directly,
// and in each goroutine: defer panics.Recover(&err).
func Recover(err *error) {
	switch value := recover().(type) {
	case nil:
	case *Error: // It was recovered in another goroutine, and raised again in this one.
		*err = value
	case runtime.Error:
		*err = &Error{value.Error(), stack()}
	default:
		*err = &Error{fmt.Sprintf("a value of type %T", value), stack()}
	}
}

// Catch runs f, and returns its error or its panic.
func Catch(f func() error) (err error) {
	defer Recover(&err)
	return f()
}

func stack() string {
	callers := make([]uintptr, maxFrames)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	var places []string
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); !strings.HasPrefix(frame.Function, "runtime.") {
			places = append(places, fmt.Sprintf("%s (%s:%d)", path.Base(frame.Function), path.Base(frame.File), frame.Line))
		}
	}
	return strings.Join(places, " < ")
}
