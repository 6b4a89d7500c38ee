package cli

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/remessa/remessa/ingest/format/sheet"
	"github.com/remessa/remessa/internal/locale"
)

type templateCommand struct {
	Lang locale.Locale `default:"pt-BR" help:"The language of the headings: pt-BR or en."`
	File string        `arg:"" help:"The file to make: a CSV if it ends in .csv, and otherwise XLSX."`
}

func (templateCommand) Help() string {
	return "It never overwrites a file."
}

func (c templateCommand) Run() error {
	write := sheet.WriteTemplate
	if strings.EqualFold(filepath.Ext(c.File), ".csv") {
		write = sheet.WriteCSVTemplate
	}
	file, err := os.OpenFile(c.File, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(write(file, c.Lang), file.Close())
}
