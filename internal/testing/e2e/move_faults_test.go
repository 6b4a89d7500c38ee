package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/kit/crashpoint"
	"github.com/remessa/remessa/internal/testing/rig"
)

const unfinished = "has not finished: run `remessa move` again"

// crash runs a command that is killed at a point, and requires that no daemon starts on the copy.
func (m *moving) crash(command string, at crashpoint.Point, visit int) {
	m.t.Helper()
	env := slices.Concat(m.Env, []string{m.target, fmt.Sprint("CRASH_AT=", at, ":", visit)})
	output, _ := rig.Run(m.t, rig.Binary(m.t, "-tags=crashpoints"), env, strings.Fields(command)...)
	rig.Contains(m.t, output, "crashing at")
	m.run("serve", 2, unfinished, "REMESSA_DATA="+m.t.TempDir())
}

func TestMove_KilledBeforeTheSourceIsFenced(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	m := newMoving(t).payThree()
	m.crash("move", crashpoint.InMove, 5)
	m.crash("move", crashpoint.MoveCopied, 1)
	newMoving(t).payThree().run("move", 2, "another journal", m.target)

	// The source is still the journal, and the copy grows stale.
	m.requireThree()
	stale := m.target
	m.target = "REMESSA_DATABASE_URL=" + rig.Database(t)
	m.crash("move", crashpoint.MoveCopied, 1)
	m.run("move", 0, "on both sides")
	m.run("move", 2, "this database does not hold it", stale)
	m.run("serve", 2, unfinished, stale)
	m.requireThree(m.target)
}

func TestMove_KilledAfterTheSourceIsFenced(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	m := newMoving(t).payThree()
	m.crash("move", crashpoint.MoveFenced, 1)
	m.run("serve", 2, wasMoved, onSQLite)
	m.run("move", 0, "An earlier run")
	m.requireThree(m.target)
}

func TestMove_KilledWhileUndoing(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	m := newMoving(t).payThree()
	m.run("move", 0, inPostgres)
	m.crash("move --undo", crashpoint.MoveFenced, 1)
	m.run("serve", 2, wasMoved, onSQLite)
	m.crash("move --undo", crashpoint.MoveCopied, 1)
	m.run("move --undo", 0, "not in PostgreSQL")
	rig.Contains(t, fmt.Sprint(rig.Exec(m.url, `SELECT 1 FROM journal`)), "does not exist")
	m.requireThree()
}
