package rig

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/testcontainers/testcontainers-go/modules/rabbitmq"
)

var sharedRabbit = sync.OnceValues(func() (string, error) {
	if url := os.Getenv("REMESSA_TEST_AMQP_URL"); url != "" {
		return url, nil
	}
	ctx := context.Background()
	if exec.CommandContext(ctx, "docker", "info").Run() == nil {
		container, err := rabbitmq.Run(ctx, "rabbitmq:4.2-management-alpine")
		if err != nil {
			return "", err
		}
		atExit(func() { _ = container.Terminate(ctx) })
		return container.AmqpURL(ctx)
	}
	node, err := newRabbit()
	if err != nil {
		return "", err
	}
	atExit(node.remove)
	return node.URL, node.Start()
})

var errNoRabbit = errors.New("no rabbitmq-server is installed")

// AMQP returns the URL of a RabbitMQ that tests share: the one that
// REMESSA_TEST_AMQP_URL names, else a container, else a node of their own.
func AMQP(t testing.TB) string {
	t.Helper()
	url, err := sharedRabbit()
	if errors.Is(err, errNoRabbit) {
		Missing(t, "there is no RabbitMQ: REMESSA_TEST_AMQP_URL is not set, Docker does not answer, and "+err.Error())
	}
	Must(t, err)
	return url
}

// A Rabbit is a throwaway node, for tests that inject faults into it.
type Rabbit struct {
	URL, Address string

	bin, dir     string
	env          []string
	server, epmd *exec.Cmd
}

// StartRabbit starts a node from REMESSA_TEST_RABBITMQ_SERVER, or else from
// the installed rabbitmq-server, with any further lines of rabbitmq.conf.
func StartRabbit(t testing.TB, settings ...string) *Rabbit {
	t.Helper()
	node, err := newRabbit(settings...)
	if errors.Is(err, errNoRabbit) {
		Missing(t, err.Error())
	}
	Must(t, err)
	t.Cleanup(node.remove)
	Must(t, node.Start())
	return node
}

func newRabbit(settings ...string) (*Rabbit, error) {
	r := &Rabbit{}
	// Debian's command on the PATH changes user; the script behind it does not.
	names := []string{"/usr/lib/rabbitmq/bin/rabbitmq-server", "rabbitmq-server"}
	if named := os.Getenv("REMESSA_TEST_RABBITMQ_SERVER"); named != "" {
		names = []string{named}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil && r.bin == "" {
			r.bin = filepath.Dir(path)
		}
	}
	if r.bin == "" {
		return nil, errNoRabbit
	}
	var err error
	if r.dir, err = os.MkdirTemp("", "rabbit-"); err != nil {
		return nil, err
	}
	epmdPort := strconv.Itoa(FreePort())
	r.Address = Loopback(FreePort())
	r.URL = "amqp://guest:guest@" + r.Address + "/"
	r.env = append(os.Environ(),
		"PATH="+r.bin+string(os.PathListSeparator)+os.Getenv("PATH"), "HOME="+r.dir,
		"ERL_EPMD_PORT="+epmdPort, "ERL_EPMD_ADDRESS=127.0.0.1", "RABBITMQ_DIST_PORT="+strconv.Itoa(FreePort()),
		"RABBITMQ_NODENAME="+Name()+"@localhost", "RABBITMQ_MNESIA_BASE="+r.dir+"/data", "RABBITMQ_LOG_BASE="+r.dir+"/log",
		"RABBITMQ_CONFIG_FILE="+r.dir+"/rabbitmq.conf", "RABBITMQ_CONF_ENV_FILE="+r.dir+"/none",
		"RABBITMQ_ENABLED_PLUGINS_FILE="+r.dir+"/plugins", "RABBITMQ_ALLOW_INPUT=1")
	settings = append(settings, "listeners.tcp.1 = "+r.Address, "distribution.listener.interface = 127.0.0.1", "")
	if err := os.WriteFile(r.dir+"/rabbitmq.conf", []byte(strings.Join(settings, "\n")), 0o600); err != nil {
		return nil, err
	}
	r.epmd = r.command("sh", "-c", "exec epmd")
	return r, r.epmd.Start()
}

func (r *Rabbit) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), name, args...)
	cmd.Env, cmd.Dir, cmd.SysProcAttr = r.env, r.dir, &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

// Start starts the node, on the data that it had, and waits for it.
func (r *Rabbit) Start() error {
	r.server = r.command(filepath.Join(r.bin, "rabbitmq-server"), "-noinput")
	log, err := os.Create(r.dir + "/output")
	if err != nil {
		return err
	}
	defer log.Close()
	r.server.Stdout, r.server.Stderr = log, log
	if err := r.server.Start(); err != nil {
		return err
	}
	for deadline := time.Now().Add(WaitTimeout); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if connection, err := amqp.Dial(r.URL); err == nil {
			return connection.Close()
		}
	}
	output, _ := os.ReadFile(log.Name())
	return fmt.Errorf("RabbitMQ did not start:\n%s", output)
}

// Kill ends the node with SIGKILL.
func (r *Rabbit) Kill() { killGroup(r.server) }

// SetMemoryAlarm makes the node block publishers, or stop doing so.
func (r *Rabbit) SetMemoryAlarm(on bool) error {
	watermark := "0.4"
	if on {
		watermark = "0.0000001"
	}
	if output, err := r.command(filepath.Join(r.bin, "rabbitmqctl"), "set_vm_memory_high_watermark", watermark).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

func (r *Rabbit) remove() {
	killGroup(r.server)
	killGroup(r.epmd)
	_ = os.RemoveAll(r.dir)
}

func killGroup(cmd *exec.Cmd) {
	if cmd != nil && cmd.Process != nil && cmd.ProcessState == nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	}
}
