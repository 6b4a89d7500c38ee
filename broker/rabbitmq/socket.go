package rabbitmq

import (
	"net"
	"sync"
)

// maxGathered is how much may wait for a slow broker before writers do too.
const maxGathered = 64 << 10

// A gatheringSocket sends together whatever was written during its last send.
// The client flushes after every publish and every ack, which would cost both
// ends a system call for each. Nothing rests on a write having left: a publish
// waits for its confirm, and a lost ack is a redelivery. BenchmarkPublish/16-files
// shows the gain.
type gatheringSocket struct {
	net.Conn
	mu       sync.Mutex
	drained  sync.Cond
	gathered []byte
	spare    []byte
	sending  bool
	err      error
}

func gather(socket net.Conn) *gatheringSocket {
	s := &gatheringSocket{Conn: socket}
	s.drained.L = &s.mu
	return s
}

func (s *gatheringSocket) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.err == nil && len(s.gathered) >= maxGathered {
		s.drained.Wait()
	}
	if s.err != nil {
		return 0, s.err
	}
	s.gathered = append(s.gathered, p...)
	if !s.sending {
		s.sending = true
		go s.send()
	}
	return len(p), nil
}

func (s *gatheringSocket) send() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.err == nil && len(s.gathered) > 0 {
		out := s.gathered
		s.gathered = s.spare[:0]
		s.mu.Unlock()
		_, err := s.Conn.Write(out)
		s.mu.Lock()
		s.spare, s.err = out, err
		s.drained.Broadcast()
	}
	s.sending = false
	if s.err != nil {
		_ = s.Close() // The client learns of it from its next read.
	}
}
