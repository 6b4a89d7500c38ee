package daemon

import (
	"cmp"
	"context"
)

// latest returns the settings as last reloaded. Only the certificate and the secrets that
// [Daemon.Reload] puts to use may be read from them: everything else stays as it was at boot.
func (c *Config) latest() *Config {
	return cmp.Or(c.reloaded.Load(), c)
}

// Reload reads the certificate and the secrets' files again. If any would be refused at boot,
// nothing changes, and the faults are logged.
func (d *Daemon) Reload() {
	booted, next := d.config, ReadConfig(d.config.environ)
	if err := next.Validate(); err != nil {
		d.log.Error("cannot reload; the old certificate and secrets stay in use", "error", err)
		return
	}
	needsRestart := func(name, inUse, found string) bool {
		if found != inUse {
			d.log.Warn("this setting has changed, and takes a restart", "variable", EnvPrefix+name)
		}
		return found != inUse
	}
	needsRestart("DATABASE_URL", booted.DatabaseURL, next.DatabaseURL)
	needsRestart("AMQP_URL", booted.AMQPURL, next.AMQPURL)
	railMoved := needsRestart("RAIL_URL", booted.RailURL, next.RailURL)
	lookUpMoved := needsRestart("RAIL_LOOKUP_URL", booted.RailLookUpURL, next.RailLookUpURL)
	// The credential for a new gateway must not be sent to the old one.
	if railMoved || lookUpMoved {
		next.RailToken, next.starkKey = booted.latest().RailToken, booted.latest().starkKey
	}
	if err := d.noteHostControls(context.Background(), next.tokens); err != nil {
		d.log.Error("cannot record the approvers, and so cannot reload; the old certificate and secrets stay in use", "error", err)
		return
	}
	d.rail.useCredential(next)
	booted.reloaded.Store(next)
	d.log.Info("reloaded the certificate and the secrets")
}
