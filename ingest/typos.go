package ingest

import (
	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// typos gathers the payments whose amount or date may be mistyped.
type typos struct {
	// held and differing count them all, and holds and notes have the first of each.
	held, differing int
	holds, notes    []format.Problem
}

func (s *typos) add(row *format.Row, reader format.Reader, today splitter.Date) {
	p, status := &row.Payment, payment.Status{Holds: payment.HoldsOnArrival(&row.Payment, today)}
	face := payment.DifferingFaceValue(p)
	if row.Instruction != nil {
		if row.Instruction.Action != splitter.ChangeDate {
			return
		}
		face, status.Holds = 0, status.Holds&payment.HoldFarDate
	}
	var differs message.Message
	if face != 0 {
		differs = message.New("the amount is %s, and the face value is %s", money.Reais(p.AmountCents), money.Reais(face))
	}
	list := func(count *int, first *[]format.Problem) {
		if *count++; *count <= cnab.MaxProblems {
			*first = append(*first, reader.Place().Because("", message.Join("; ", status.Explanation(), differs)))
		}
	}
	switch {
	case status.Holds != 0:
		list(&s.held, &s.holds)
	case face != 0:
		list(&s.differing, &s.notes)
	}
}

func (s *typos) addTo(r *Report) {
	r.Held, r.Holds, r.Notes = s.held, s.holds, append(r.Notes, s.notes...)
	if s.differing > len(s.notes) {
		r.Notes = append(r.Notes, format.Problem{}.Because("", message.New("more payments that differ from their face value: %d", s.differing-len(s.notes))))
	}
}
