package auth

import (
	"context"
	"maps"
	"sync"
	"time"
)

// usePrecision is how old a token's saved last use may be before it is saved again.
const usePrecision = time.Minute

// Uses collects when tokens are used, so that no request writes to the journal for that, or waits for it.
// The zero value is ready for use.
type Uses struct {
	mu sync.Mutex
	// Both are by a token's full name.
	noted, unsaved map[string]time.Time
}

func (u *Uses) note(token string, now time.Time) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.noted == nil {
		u.noted, u.unsaved = map[string]time.Time{}, map[string]time.Time{}
	}
	if now.Sub(u.noted[token]) >= usePrecision {
		u.noted[token], u.unsaved[token] = now, now
	}
}

// Save passes on the uses that have not been saved yet, if there are any.
func (u *Uses) Save(ctx context.Context, save func(context.Context, map[string]time.Time) error) error {
	u.mu.Lock()
	uses := maps.Clone(u.unsaved)
	u.mu.Unlock()
	if len(uses) == 0 {
		return nil
	}
	if err := save(ctx, uses); err != nil {
		return err
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	maps.DeleteFunc(u.unsaved, func(token string, at time.Time) bool { return at.Equal(uses[token]) })
	return nil
}
