package upload

import (
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/internal/web/httpx"
	"github.com/remessa/remessa/splitter"
)

// ParseGiven reads the date and the payer that come with an upload. Either may be empty.
func ParseGiven(date, payer string) (format.Given, error) {
	given := format.Given{Date: splitter.Date(date)}
	if _, err := time.Parse(time.DateOnly, date); err != nil && date != "" {
		return given, httpx.Fail(fiber.StatusUnprocessableEntity, "date: expected a day such as 2027-01-05")
	}
	var valid bool
	if given.Payer, valid = cnab.ParseTaxID(payer); !valid && payer != "" {
		return given, httpx.Fail(fiber.StatusUnprocessableEntity, "payer: expected a CPF or CNPJ with valid check digits")
	}
	return given, nil
}
