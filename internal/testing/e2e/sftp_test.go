package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
)

// An sftpServer is a real sshd on loopback, set up from the text of docs/integrator/folders.md.
type sftpServer struct {
	t *testing.T
	// dir holds the keys, and chroots the customers' folders.
	dir, chroots string
	port         int
}

// fromManual returns the block of docs/integrator/folders.md that starts with some text, with this server's paths.
func (s sftpServer) fromManual(start string) string {
	s.t.Helper()
	block := regexp.MustCompile("\n(" + regexp.QuoteMeta(start) + "[^`]*)```").FindSubmatch(rig.Read(s.t, rig.Root(), "docs/integrator/folders.md"))
	rig.Equal(s.t, "the manual has "+start, block != nil, true)
	// Accounts that every Debian has stand in for the daemon's and the customers', so that the test makes none.
	return strings.NewReplacer(
		"/srv/remessa", s.chroots, "/etc/ssh", s.dir, "Group remessa-sftp", "User games,news", "-o remessa", "-o nobody", "-g remessa", "-g nogroup",
	).Replace(string(block[1]))
}

func (s sftpServer) shell(script string) {
	s.t.Helper()
	output, status := rig.Run(s.t, "/bin/sh", []string{"PATH=/usr/bin:/bin"}, "-ec", "cd "+s.dir+"\n"+script)
	rig.Equal(s.t, output, status, 0)
}

func startSFTP(t *testing.T) sftpServer {
	t.Helper()
	const sshd = "/usr/sbin/sshd"
	if _, err := os.Stat(sshd); err != nil || os.Geteuid() != 0 {
		rig.Missing(t, "a chroot takes root, and "+sshd)
	}
	// Not in /tmp: nobody but root may write in any folder above a chroot.
	dir, err := os.MkdirTemp("/run", "remessa-test-")
	rig.Must(t, err)
	t.Cleanup(func() { rig.Must(t, os.RemoveAll(dir)) })
	s := sftpServer{t: t, dir: dir, chroots: dir + "/customers", port: rig.FreePort()}
	s.shell("chmod 755 .; mkdir -p /run/sshd; ssh-keygen -q -t ed25519 -N '' -f host")
	config := fmt.Sprintf("ListenAddress %s\nHostKey %s/host\nPidFile none\nSubsystem sftp internal-sftp\nAllowUsers games news\n", rig.Loopback(s.port), dir)
	rig.Must(t, os.WriteFile(dir+"/sshd_config", []byte(config+s.fromManual("Match Group")), 0o600))

	log := &rig.Log{}
	server := exec.CommandContext(t.Context(), sshd, "-D", "-e", "-f", dir+"/sshd_config")
	server.Stderr = log
	server.Cancel = func() error { return server.Process.Signal(syscall.SIGTERM) }
	rig.Must(t, server.Start())
	t.Cleanup(func() {
		_ = server.Wait()
		if t.Failed() {
			t.Logf("sshd's log:\n%s", log)
		}
	})
	log.Await(t, "Server listening")
	return s
}

func (s sftpServer) addCustomer(name string) {
	s.t.Helper()
	s.shell("name=" + name + "\nssh-keygen -q -t ed25519 -N '' -f $name\n" + s.fromManual("install -d -o root"))
}

// session runs commands as a customer. It stops at the first that fails, unless that starts with a hyphen.
func (s sftpServer) session(name string, commands ...string) string {
	s.t.Helper()
	script := filepath.Join(s.dir, "commands")
	rig.Must(s.t, os.WriteFile(script, []byte("lcd "+s.dir+"\n"+strings.Join(commands, "\n")+"\n"), 0o600))
	output, status := rig.Run(s.t, "/usr/bin/sftp", nil, "-F", "none", "-b", script, "-i", filepath.Join(s.dir, name), "-P", fmt.Sprint(s.port),
		"-o", "IdentitiesOnly=yes", "-o", "StrictHostKeyChecking=accept-new", "-o", "UserKnownHostsFile="+s.dir+"/known_hosts", name+"@127.0.0.1")
	rig.Equal(s.t, output, status, 0)
	return output
}

func TestSFTP_AsTheManualSetsItUp(t *testing.T) {
	t.Parallel()
	server, bank := startSFTP(t), rig.NewBank(t)
	site := rig.NewSite(t, append(bank.Env(), "REMESSA_CUSTOMER_FOLDERS="+server.chroots)...)
	for _, dir := range []string{filepath.Dir(site.Dir), site.Dir} {
		rig.Must(t, os.Chown(dir, int(rig.Nobody().Uid), -1))
	}
	daemon := site.Spawn(rig.Binary(t), rig.Nobody())
	rig.Equal(t, "the daemon is up", daemon.AwaitUp(), true)

	// One gets its folders before it is saved, and the other after.
	server.addCustomer("games")
	daemon.AddCustomer("games", rig.CNPJ(1))
	daemon.AddCustomer("news", rig.CNPJ(2))
	daemon.Log.Await(t, "cannot list the inbox")
	server.addCustomer("news")

	for i, name := range []string{"games", "news"} {
		rig.Must(t, os.WriteFile(server.dir+"/folha.rem", rig.RemessaOf(t, rig.CNPJ(1+i), 1, pixes(10*i, 2+i)...), 0o640)) //nolint:gosec // sftp copies the mode.
		server.session(name, "put folha.rem inbox/folha.part", "rename inbox/folha.part inbox/folha.rem")
		rig.Await(t, "the report", func() ([]string, bool) {
			names := rig.List(filepath.Join(server.chroots, name, "outbox"), "folha.", "")
			return names, len(names) == 2
		})
		server.session(name, "get outbox/*.ret "+name+".ret")
		rig.Equal(t, "orders in the retorno", len(rig.ParseRetorno(t, string(rig.Read(t, server.dir, name+".ret")))), 2+i)
	}
	bank.RequirePaidOnce(t, 5)

	output := server.session("games", "-get ../news/outbox/*.ret seen.ret", "-get "+server.chroots+"/news/outbox/*.ret seen.ret",
		"-put folha.rem ../news/inbox/", "-rename inbox old", "-ln -s ../news inbox/link", "ls -1 ..")
	rig.Contains(t, output, "not found", "No such file", "Permission denied")
	rig.Equal(t, "the neighbour's retorno was fetched", len(rig.List(server.dir, "seen", "")), 0)
	_, listing, _ := strings.Cut(output, "ls -1 ..")
	rig.Equal(t, "what is above the folders", strings.Join(strings.Fields(listing), " "), "../inbox ../outbox")
	rig.Equal(t, "links made", len(rig.List(server.chroots+"/games/inbox", "link", "")), 0)
	server.session("games", "rm outbox/*")
}
