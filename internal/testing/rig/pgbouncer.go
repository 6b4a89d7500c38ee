package rig

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// PgBouncer starts a throwaway PgBouncer with a pool_mode, and returns the database's URL by way of it.
func PgBouncer(t testing.TB, database, mode string) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	if err != nil {
		Missing(t, "pgbouncer is not installed")
	}
	u, err := url.Parse(database)
	Must(t, err)
	server := fmt.Sprintf("host=%s port=%s user=%s", u.Hostname(), cmp.Or(u.Port(), "5432"), u.User.Username())
	if password, set := u.User.Password(); set {
		server += " password=" + password
	}
	port := FreePort()
	// PgBouncer refuses to run as root, and another user cannot enter the test's own folder.
	dir, err := os.MkdirTemp("", "pgbouncer-")
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	Must(t, os.Chmod(dir, 0o755)) //nolint:gosec // See above.
	settings := fmt.Appendf(nil, "[databases]\n* = %s\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %d\n"+
		"unix_socket_dir =\nauth_type = any\npool_mode = %s\n", server, port, mode)
	path := filepath.Join(dir, "pgbouncer.ini")
	Must(t, os.WriteFile(path, settings, 0o644)) //nolint:gosec // See above.

	cmd := exec.CommandContext(context.Background(), program, path)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: Nobody()}
	Must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	u.Host = Loopback(port)
	_ = Await(t, "PgBouncer to listen", func() (error, bool) {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", u.Host)
		return err, err == nil && conn.Close() == nil
	})
	return u.String()
}
