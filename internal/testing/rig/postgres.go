package rig

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

var errNoPostgres = errors.New("no PostgreSQL server is installed")

var sharedPostgres = sync.OnceValues(func() (string, error) {
	if url := os.Getenv("REMESSA_TEST_DATABASE_URL"); url != "" {
		return url, nil
	}
	server, err := newPostgres()
	if err != nil {
		return "", err
	}
	atExit(server.remove)
	return server.URL, server.Start()
})

// Database returns the URL of an empty schema, on the PostgreSQL that
// REMESSA_TEST_DATABASE_URL names or else on a server of the tests' own.
func Database(t testing.TB) string {
	t.Helper()
	schema := NewSchema(t)
	t.Cleanup(func() { Must(t, schema.Drop()) })
	return schema.URL
}

// A Schema is a [Database] that its test drops itself.
type Schema struct{ Name, URL string }

// NewSchema makes an empty one.
func NewSchema(t testing.TB) Schema {
	t.Helper()
	server, err := sharedPostgres()
	if errors.Is(err, errNoPostgres) {
		Missing(t, "REMESSA_TEST_DATABASE_URL is not set, and "+err.Error())
	}
	Must(t, err)
	schema := Name()
	Must(t, Exec(server, "CREATE SCHEMA "+schema))

	u, err := url.Parse(server)
	Must(t, err)
	query := u.Query()
	query.Set("search_path", schema)
	u.RawQuery = query.Encode()
	return Schema{Name: schema, URL: u.String()}
}

// Drop removes it, with all that it holds.
func (s Schema) Drop() error { return Exec(s.URL, "DROP SCHEMA "+s.Name+" CASCADE") }

// CopyTo copies its tables, with their indexes and their rows of one moment.
func (s Schema) CopyTo(empty Schema) error {
	return Exec(s.URL, fmt.Sprintf(`BEGIN ISOLATION LEVEL REPEATABLE READ;
		DO $$ DECLARE copied text; BEGIN
			FOR copied IN SELECT tablename FROM pg_tables WHERE schemaname = current_schema() LOOP
				EXECUTE format('CREATE TABLE %[1]s.%%1$I (LIKE %%1$I INCLUDING ALL); INSERT INTO %[1]s.%%1$I SELECT * FROM %%1$I', copied);
			END LOOP;
		END $$;
		COMMIT`, empty.Name))
}

// Exec runs one statement on a PostgreSQL.
func Exec(url, statement string) error {
	ctx := context.Background()
	connection, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	_, err = connection.Exec(ctx, statement)
	return errors.Join(err, connection.Close(ctx))
}

// A Postgres is a throwaway server, for tests that inject faults into it.
type Postgres struct {
	URL, Address string

	bin, dir string
	port     int
	server   *exec.Cmd
}

// StartPostgres starts a server from the installed programs.
func StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	server, err := newPostgres()
	if errors.Is(err, errNoPostgres) {
		Missing(t, err.Error())
	}
	Must(t, err)
	t.Cleanup(server.remove)
	Must(t, server.Start())
	return server
}

// Nobody is who runs what must not be root, when the tests are.
func Nobody() *syscall.Credential {
	if os.Geteuid() != 0 {
		return nil
	}
	return &syscall.Credential{Uid: 65534, Gid: 65534}
}

func newPostgres() (*Postgres, error) {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil && len(found) == 0 {
		found = append(found, path)
	}
	if len(found) == 0 {
		return nil, errNoPostgres
	}
	p := &Postgres{bin: filepath.Dir(found[len(found)-1]), port: FreePort()}
	p.Address = Loopback(p.port)
	p.URL = "postgres://remessa@" + p.Address + "/postgres?sslmode=disable"
	var err error
	if p.dir, err = os.MkdirTemp("", "postgres-"); err != nil {
		return nil, err
	}
	if owner := Nobody(); owner != nil {
		if err := os.Chown(p.dir, int(owner.Uid), int(owner.Gid)); err != nil {
			return nil, err
		}
	}
	if output, err := p.Command("initdb", "-D", p.dir, "-U", "remessa", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, output)
	}
	return p, nil
}

// Command prepares one of PostgreSQL's programs.
func (p *Postgres) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), filepath.Join(p.bin, name), args...)
	cmd.Dir, cmd.SysProcAttr = p.dir, &syscall.SysProcAttr{Setpgid: true, Credential: Nobody()}
	return cmd
}

// Start starts the server, on the data that it had, and waits for it.
func (p *Postgres) Start() (err error) {
	p.server = p.Command("postgres", "-D", p.dir, "-h", "127.0.0.1", "-p", strconv.Itoa(p.port), "-k", p.dir)
	if err := p.server.Start(); err != nil {
		return err
	}
	for deadline := time.Now().Add(WaitTimeout); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if err = Exec(p.URL, "SELECT 1"); err == nil {
			break
		}
	}
	return err
}

// Crash ends the server with no checkpoint, so that its next start must recover.
func (p *Postgres) Crash() {
	if p.server != nil && p.server.ProcessState == nil {
		_ = p.server.Process.Signal(syscall.SIGQUIT)
		_ = p.server.Wait()
	}
}

func (p *Postgres) remove() {
	p.Crash()
	_ = os.RemoveAll(p.dir)
}
