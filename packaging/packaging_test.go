// Package packaging tests the Debian package's scripts and the alert rules.
package packaging

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
)

func TestAlerts(t *testing.T) {
	if _, err := exec.LookPath("promtool"); err != nil {
		rig.Missing(t, "promtool is not installed")
	}
	if output, err := exec.CommandContext(t.Context(), "promtool", "test", "rules", "alerts_test.yaml").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestEveryAlertLinksToItsRunbook(t *testing.T) {
	const page = "docs/operator/runbook.md"
	var alerts, sections []string
	for _, rule := range strings.Split(string(rig.Read(t, "alerts.yaml")), "- alert: ")[1:] {
		name, _, _ := strings.Cut(rule, "\n")
		alerts = append(alerts, name)
		rig.Contains(t, rule, "/"+page+"#"+strings.ToLower(name)+"\n")
	}
	for line := range strings.Lines(string(rig.Read(t, rig.Root(), page))) {
		if name, ok := strings.CutPrefix(line, "## "); ok {
			sections = append(sections, strings.TrimSpace(name))
		}
	}
	rig.Equal(t, "the runbook's sections", strings.Join(sections, " "), strings.Join(alerts, " "))
}

// runScript runs a maintainer script with stand-ins for whatever would change this
// machine. It returns the script's output, in which each stand-in says how it was called.
func runScript(t *testing.T, name, action string, mainPID int) string {
	t.Helper()
	dir := t.TempDir()
	standIn := fmt.Sprintf("#!/bin/sh\necho \"called ${0##*/} $*\" >&2\n[ \"$1\" != show ] || echo %d\n", mainPID)
	for _, program := range []string{"systemctl", "getent", "adduser", "install"} {
		rig.Must(t, os.WriteFile(filepath.Join(dir, program), []byte(standIn), 0o700)) //nolint:gosec // It must be executable.
	}
	script := strings.ReplaceAll(string(rig.Read(t, name)), "/run/systemd/system", dir)
	cmd := exec.CommandContext(t.Context(), "sh", "-c", script, name, action)
	cmd.Env = []string{"PATH=" + dir + ":/usr/bin:/bin"}
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}

func TestAnUpgradeRestartsOnlyADaemonThatBacksItselfUp(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the package is for Linux")
	}
	const restart, advice = "called systemctl try-restart", "pg_dump"
	outcome := func(pid int) string {
		output := runScript(t, "postinstall", "configure", pid)
		return fmt.Sprint("restarts ", strings.Contains(output, restart), ", advises ", strings.Contains(output, advice))
	}
	for setting, want := range map[string]string{
		"REMESSA_RAIL=http":                    "restarts true, advises false",
		"REMESSA_DATABASE_URL=":                "restarts true, advises false",
		"REMESSA_DATABASE_URL=postgres://db/a": "restarts false, advises true",
		"REMESSA_DATABASE_URL_FILE=/etc/url":   "restarts false, advises true",
	} {
		daemon := exec.CommandContext(t.Context(), "sleep", "600")
		daemon.Env = []string{"LANG=C", setting}
		rig.Must(t, daemon.Start())
		t.Cleanup(func() { _ = daemon.Wait() })
		rig.Equal(t, setting, outcome(daemon.Process.Pid), want)
	}
	rig.Equal(t, "a service that is stopped", outcome(0), "restarts false, advises false")
	rig.Equal(t, "settings that cannot be read", outcome(1<<30), "restarts false, advises true")
}

func TestOnlyARemovalStopsTheService(t *testing.T) {
	rig.Contains(t, runScript(t, "preremove", "remove", 0), "called systemctl disable --now")
	rig.Equal(t, "on an upgrade", runScript(t, "preremove", "upgrade", 0), "")
}
