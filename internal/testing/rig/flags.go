package rig

import (
	"errors"
	"flag"
)

// DatabaseFlag defines -database, and returns whether it names PostgreSQL.
func DatabaseFlag(usage string) *bool {
	onPostgres := new(bool)
	flag.Func("database", usage+": sqlite (the default) or postgres", func(name string) error {
		if name != "sqlite" && name != "postgres" {
			return errors.New("expected sqlite or postgres")
		}
		*onPostgres = name == "postgres"
		return nil
	})
	return onPostgres
}
