package rig

import (
	"syscall"
	"time"
)

// sleepUntil blocks its thread, as Go's timers on Linux wait in whole milliseconds.
func sleepUntil(due time.Time) {
	for left := time.Until(due); left > 0; left = time.Until(due) {
		span := syscall.NsecToTimespec(left.Nanoseconds())
		_ = syscall.Nanosleep(&span, nil) // A signal only ends it early.
	}
}
