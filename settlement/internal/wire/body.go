package wire

import (
	"errors"
	"io"
	"net/http"
	"sync"
)

// forbidRepeats leaves net/http no way to send a request again. Given GetBody,
// or no body at all, it resends even a POST after an HTTP/2 reset or GOAWAY.
func forbidRepeats(request *http.Request) *singleUseBody {
	body := &singleUseBody{content: request.Body}
	if request.Body == nil {
		body.content = http.NoBody
	}
	request.Body, request.GetBody = body, nil
	return body
}

// A singleUseBody knows whether the transport has started to read it.
type singleUseBody struct {
	content io.ReadCloser

	mu                 sync.Mutex
	started, withdrawn bool
}

func (b *singleUseBody) Read(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.withdrawn {
		return 0, errors.New("the request was given up")
	}
	b.started = true
	return b.content.Read(p)
}

func (b *singleUseBody) Close() error { return b.content.Close() }

// withdraw reports whether none of the body has left. It also stops further
// reads, since the transport may go on writing after it has returned an error.
func (b *singleUseBody) withdraw() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.withdrawn = true
	return !b.started
}
