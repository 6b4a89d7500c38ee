package upload

import (
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/internal/web/httpx"
	"github.com/remessa/remessa/splitter"
)

// maxAnswers bounds the work on each row, which is compared with every answer.
const maxAnswers = 100

// ParseGiven reads what comes with an upload. Any of it may be empty.
func ParseGiven(date, payer string, answers format.Answers) (format.Given, error) {
	given := format.Given{Date: splitter.Date(date), Answers: answers}
	if _, err := time.Parse(time.DateOnly, date); err != nil && date != "" {
		return given, httpx.Fail(fiber.StatusUnprocessableEntity, "date: expected a day such as 2027-01-05")
	}
	if len(answers.LeaveOut)+len(answers.Ignore) > maxAnswers {
		return given, httpx.Fail(fiber.StatusUnprocessableEntity, "there are more than 100 answers about columns: mend the spreadsheet instead")
	}
	var valid bool
	if given.Payer, valid = cnab.ParseTaxID(payer); !valid && payer != "" {
		return given, httpx.Fail(fiber.StatusUnprocessableEntity, "payer: expected a CPF or CNPJ with valid check digits")
	}
	return given, nil
}
