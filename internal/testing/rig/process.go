package rig

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

var binaries struct {
	sync.Mutex
	byFlags map[string]string
}

// maxLogsShown keeps a failure readable after hundreds of restarts.
const maxLogsShown = 4

// Plain are the flags for a binary whose time or memory matters, even under -race.
var Plain = []string{"-race=false", "-gcflags=modernc.org/...="}

// Binary builds the command, once for each set of flags. It has the race
// detector if GOFLAGS says so. It is built without PGO, which would compile every package again.
func Binary(t testing.TB, flags ...string) string {
	t.Helper()
	binaries.Lock()
	defer binaries.Unlock()
	key := strings.Join(flags, " ")
	if path, ok := binaries.byFlags[key]; ok {
		return path
	}
	statSources(t)
	dir, err := os.MkdirTemp("", "remessa-binary-")
	Must(t, err)
	atExit(func() { _ = os.RemoveAll(dir) })
	Must(t, os.Chmod(dir, 0o755)) //nolint:gosec // Some tests run it as another user.
	path := filepath.Join(dir, "remessa")
	build := exec.CommandContext(context.Background(), "go", slices.Concat([]string{"build", "-pgo=off", "-o", path}, flags, []string{"./cmd/remessa"})...)
	build.Dir = Root()
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("build: %v\n%s", err, output)
	}
	if binaries.byFlags == nil {
		binaries.byFlags = map[string]string{}
	}
	binaries.byFlags[key] = path
	return path
}

// statSources makes the test's cached result depend on the binary's sources. The
// cache knows only of the files that the test's own process has looked at.
func statSources(t testing.TB) {
	t.Helper()
	Must(t, filepath.WalkDir(Root(), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		// These change all the time, and a daemon that was tried here writes to them.
		notSource := strings.HasPrefix(entry.Name(), ".") || slices.Contains([]string{"data", "inbox", "outbox", "customers"}, entry.Name())
		if entry.IsDir() && notSource && filepath.Dir(path) == Root() {
			return fs.SkipDir
		}
		_, err = os.Stat(path)
		return err
	}))
}

// Run runs a command to its end, and returns its output and its exit status.
func Run(t testing.TB, binary string, env []string, args ...string) (output string, status int) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), WaitTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Env = append([]string{"GORACE=atexit_sleep_ms=0"}, env...)
	out, err := cmd.CombinedOutput()
	if !errors.As(err, new(*exec.ExitError)) {
		Must(t, err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// A Log collects a daemon's output, and signals each new line.
type Log struct {
	mu      sync.Mutex
	text    bytes.Buffer
	changed chan struct{}
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.changed != nil {
		close(l.changed)
		l.changed = nil
	}
	return l.text.Write(p)
}

func (l *Log) String() string {
	text, _ := l.readFrom(0)
	return text
}

func (l *Log) readFrom(offset int) (string, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.changed == nil {
		l.changed = make(chan struct{})
	}
	return string(l.text.Bytes()[offset:]), l.changed
}

// Await waits for text to be logged.
func (l *Log) Await(t testing.TB, text string) {
	t.Helper()
	l.AwaitCount(t, text, 1)
}

// AwaitCount waits for text, which is within one line, to be logged n times.
func (l *Log) AwaitCount(t testing.TB, text string, n int) {
	t.Helper()
	if !l.await(text, n, nil) {
		t.Fatalf("gave up waiting for %q in the log:\n%s", text, l)
	}
}

func (l *Log) await(text string, n int, ended <-chan struct{}) bool {
	giveUp := time.After(WaitTimeout)
	for offset, found := 0, 0; ; {
		logged, changed := l.readFrom(offset)
		if found+strings.Count(logged, text) >= n {
			return true
		}
		// Whole lines are not searched again, or a long log would take quadratic time.
		whole := strings.LastIndexByte(logged, '\n') + 1
		offset, found = offset+whole, found+strings.Count(logged[:whole], text)
		select {
		case <-changed:
		case <-ended:
			return strings.Count(l.String(), text) >= n
		case <-giveUp:
			return false
		}
	}
}

// A Process is one run of "remessa serve".
type Process struct {
	Client
	Log Log
	// Ended closes when the process has exited.
	Ended chan struct{}
	cmd   *exec.Cmd
}

// Spawn starts a daemon without waiting for it, as another user if one is
// given. It is killed when the test ends.
func (s *Site) Spawn(binary string, user *syscall.Credential, env ...string) *Process {
	s.t.Helper()
	p := &Process{Client: Client{T: s.t, Token: Token}, Ended: make(chan struct{}), cmd: exec.CommandContext(context.Background(), binary, "serve")}
	p.cmd.Env = slices.Concat([]string{"GORACE=atexit_sleep_ms=0"}, s.Env, env)
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.SysProcAttr = &p.Log, &p.Log, &syscall.SysProcAttr{Credential: user}
	Must(s.t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		close(p.Ended)
	}()
	s.t.Cleanup(func() {
		p.Kill()
		if log := p.Log.String(); strings.Contains(log, "DATA RACE") || strings.Contains(log, "panic: ") {
			s.t.Errorf("the daemon failed:\n%s", log)
		} else if s.t.Failed() && s.logsShown < maxLogsShown {
			s.logsShown++
			s.t.Logf("the end of the daemon's log:\n%s", log[max(0, len(log)-1500):])
		}
	})
	return p
}

var addressPattern = regexp.MustCompile(`"address":"([^"]+)"`)

// AwaitUp reports whether the daemon came up.
func (p *Process) AwaitUp() bool {
	if !p.Log.await("remessa is up", 1, p.Ended) {
		return false
	}
	p.URL = "http://" + addressPattern.FindStringSubmatch(p.Log.String())[1]
	return true
}

// Start starts a daemon and waits until it is up.
func (s *Site) Start(binary string, env ...string) *Process {
	s.t.Helper()
	p := s.Spawn(binary, nil, env...)
	if !p.AwaitUp() {
		s.t.Fatalf("the daemon did not start:\n%s", &p.Log)
	}
	return p
}

// Signal sends a signal, unless the process has ended.
func (p *Process) Signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) }

// Freeze sends SIGSTOP, and waits until it has taken effect, which is some time after it is sent.
func (p *Process) Freeze(t testing.TB) {
	t.Helper()
	p.Signal(syscall.SIGSTOP)
	var status syscall.WaitStatus
	_, err := syscall.Wait4(p.cmd.Process.Pid, &status, syscall.WUNTRACED, nil)
	Must(t, err)
}

// Kill ends the process with SIGKILL.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	<-p.Ended
}

// Stop ends the process with SIGTERM, and requires a clean exit.
func (p *Process) Stop() {
	p.T.Helper()
	p.Signal(syscall.SIGTERM)
	select {
	case <-p.Ended:
		Equal(p.T, "exit status after SIGTERM", p.cmd.ProcessState.ExitCode(), 0)
	case <-time.After(WaitTimeout):
		p.Signal(syscall.SIGQUIT)
		<-p.Ended
		p.T.Fatalf("the daemon did not stop:\n%s", &p.Log)
	}
}

// ProcessorTime is how much the running process has used, on Linux.
func (p *Process) ProcessorTime() (total time.Duration) {
	p.T.Helper()
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(p.cmd.Process.Pid) + "/stat")
	if err != nil {
		Missing(p.T, "there is no /proc to read processor time from")
	}
	// These are utime and stime, in hundredths of a second.
	for _, field := range strings.Fields(string(stat))[13:15] {
		ticks, err := strconv.Atoi(field)
		Must(p.T, err)
		total += time.Duration(ticks) * 10 * time.Millisecond
	}
	return total
}
