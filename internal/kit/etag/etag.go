// Package etag names a state by its hash, for optimistic locking. A page shows the tag of the
// state that it displays, an action sends the tag back, and the action is refused if the state
// has changed meanwhile. The API calls the tag "version".
package etag

import (
	"crypto/sha256"
	"fmt"
)

// A Tag is the hash of a state.
type Tag string

// Of returns the tag of a state, given as text.
func Of(state string) Tag { return Tag(fmt.Sprintf("%.8x", sha256.Sum256([]byte(state)))) }
