package rig

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"
)

var peakPattern = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMB is the most memory that a process has had resident, or zero once it has ended.
func peakMB(t testing.TB, pid int) float64 {
	t.Helper()
	status, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
	if err != nil {
		Missing(t, "there is no /proc to read memory from")
	}
	match := peakPattern.FindSubmatch(status)
	if match == nil {
		return 0
	}
	kilobytes, err := strconv.ParseFloat(string(match[1]), 64)
	Must(t, err)
	return kilobytes * 1024 / 1e6
}

// PeakMB is the most memory that the running process has had resident, on Linux.
func (p *Process) PeakMB() float64 {
	p.T.Helper()
	peak := peakMB(p.T, p.cmd.Process.Pid)
	if peak == 0 {
		p.T.Fatalf("the daemon has ended:\n%s", &p.Log)
	}
	return peak
}

// ResetPeak makes [Process.PeakMB] start again from what the process has resident now.
func (p *Process) ResetPeak() {
	p.T.Helper()
	Must(p.T, os.WriteFile("/proc/"+strconv.Itoa(p.cmd.Process.Pid)+"/clear_refs", []byte("5"), 0))
}

// Measure runs a command that prints much, and returns its count of lines and its peak memory, on Linux.
// It looks while the command prints, since the figure that Wait gives includes the test's own memory.
func Measure(t testing.TB, binary string, args ...string) (lines int, peak float64) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Env, cmd.Stderr = []string{}, t.Output()
	out, err := cmd.StdoutPipe()
	Must(t, err)
	Must(t, cmd.Start())
	scanner := bufio.NewScanner(out)
	for ; scanner.Scan(); lines++ {
		if lines%100 == 0 {
			peak = max(peak, peakMB(t, cmd.Process.Pid))
		}
	}
	Must(t, errors.Join(scanner.Err(), cmd.Wait()))
	return lines, peak
}
