package console

import (
	"html/template"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/httpx"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

// A choice is a link that filters a list, with what it would show.
type choice struct {
	Text, Tone string
	Code       splitter.Code
	payment.Tally
	Link    template.URL
	Current bool
}

func partChoices(c *fiber.Ctx, current payment.Filter, counts view.Breakdown) (choices []choice) {
	for _, part := range counts.Parts {
		f := payment.Filter{Kind: part.Kind, State: part.State}
		choices = append(choices, choice{
			Text: part.Text(httpx.LocaleOf(c)), Tone: toneOf(part.Kind, part.State), Tally: moneyIn(part),
			Link: linkTo(c, f, nil), Current: f == current,
		})
	}
	return choices
}

// reasonChoices has the codes of the refused and the holds of the held, as far as the list may show those.
func reasonChoices(c *fiber.Ctx, current payment.Filter, counts view.Breakdown) (choices []choice) {
	anyReason := payment.Filter{Kind: current.Kind, State: current.State, Unpaid: current.Unpaid}
	for _, reason := range counts.Reasons {
		shown := current.Attention == "" && anyReason.Matches(payment.Group{Kind: payment.KindPayment, State: reason.State})
		if !shown || reason.State != payment.Refused && reason.State != payment.Held {
			continue
		}
		f := payment.Filter{Kind: payment.KindPayment, State: reason.State, Code: reason.Code, Hold: payment.HoldNamed(reason.Hold)}
		text := meaningOf(httpx.LocaleOf(c), reason.Code)
		if f.Hold != 0 {
			text = httpx.LocaleOf(c).Term(holdLabels[f.Hold])
		}
		choices = append(choices, choice{
			Text: text, Tone: string(reason.State), Code: reason.Code, Tally: reason.Tally, Link: linkTo(c, f, nil), Current: f == current,
		})
	}
	return choices
}

func meaningOf(l locale.Locale, code splitter.Code) string {
	if meaning := cnab.Code(code).Meaning(); meaning != "" {
		return sentence(l.Term(meaning))
	}
	return l.Text("Refused by the rail")
}

var holdLabels = map[payment.Holds]string{
	payment.HoldApproval:    "Awaits approval",
	payment.HoldPaused:      "Batch paused",
	payment.HoldBlocked:     "Blocked by the payer",
	payment.HoldRepeat:      "Looks like a repeat",
	payment.HoldOverdue:     "Would be paid late",
	payment.HoldOwner:       "Belongs to someone else",
	payment.HoldRail:        "The rail objected",
	payment.HoldUnknown:     "Outcome unknown",
	payment.HoldRestore:     "Held by a restore",
	payment.HoldUnverified:  "May have been paid",
	payment.HoldInstruction: "Named by an instruction",
	payment.HoldReread:      "File reads differently",
	payment.HoldDamaged:     "Stored details damaged",
	payment.HoldFaceValue:   "Twice the face value, or more",
	payment.HoldFarDate:     "More than a year ahead",
}
