// Package notfound has the one error that every store returns for a missing record.
package notfound

import "errors"

// Err means that there is no such record.
var Err = errors.New("not found")
