package rabbitmq

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"testing"
)

func TestGatheringSocket_KeepsEveryByteInOrder(t *testing.T) {
	t.Parallel()
	ours, theirs := net.Pipe()
	var want bytes.Buffer
	for n := 0; want.Len() < 10*maxGathered; n++ {
		fmt.Fprint(&want, n, " ")
	}
	go func() {
		// One buffer for every write, as the client has.
		_, _ = io.CopyBuffer(gather(ours), io.LimitReader(bytes.NewReader(want.Bytes()), int64(want.Len())), make([]byte, 100))
	}()
	got := make([]byte, want.Len())
	if _, err := io.ReadFull(theirs, got); err != nil || !bytes.Equal(got, want.Bytes()) {
		t.Fatalf("what arrived is not what was written (%v)", err)
	}
}

func TestGatheringSocket_AFailedSendEndsWritesAndReads(t *testing.T) {
	t.Parallel()
	ours, theirs := net.Pipe()
	_ = theirs.Close()
	socket := gather(ours)
	taken, err := socket.Write(make([]byte, maxGathered))
	for err == nil && taken <= 2*maxGathered {
		_, err = socket.Write(make([]byte, maxGathered))
		taken += maxGathered
	}
	if !errors.Is(err, io.ErrClosedPipe) {
		t.Fatalf("after %d bytes, writing gave %v", taken, err)
	}
	// A pipe that only the peer has closed would give io.EOF.
	if _, err := socket.Read(make([]byte, 1)); !errors.Is(err, io.ErrClosedPipe) {
		t.Fatalf("reading gave %v", err)
	}
}
