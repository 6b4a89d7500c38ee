package api

import (
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/payment/bankrecord"
	"github.com/remessa/remessa/internal/pipeline/receive"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
)

// maxRetornoBytes has room for the 999,999 records that a file can count.
const maxRetornoBytes = 256 << 20

// RetornoList is an account's latest retornos, and their records that match no payment.
type RetornoList struct {
	Retornos  []Retorno         `json:"retornos"`
	Unmatched []UnmatchedRecord `json:"unmatched"`
}

// A Retorno is a file that an account's bank sent.
type Retorno struct {
	ID             bankrecord.RetornoID `json:"retornoId"`
	Name           string               `json:"name,omitzero"`
	ReceivedAt     time.Time            `json:"receivedAt"`
	ReceivedBy     string               `json:"receivedBy"`
	ReceivedByName string               `json:"receivedByName,omitzero"`
	Records        int                  `json:"records"`
	Matched        int                  `json:"matched"`
}

// An UnmatchedRecord is about a payment that is in no file of the account.
type UnmatchedRecord struct {
	Retorno     bankrecord.RetornoID `json:"retornoId"`
	Line        int                  `json:"line"`
	SeuNumero   string               `json:"seuNumero"`
	NossoNumero string               `json:"nossoNumero,omitzero"`
	Codes       []string             `json:"codes"`
	AmountCents int64                `json:"amountCents"`
}

func (s *Server) takeRetorno(c *fiber.Ctx) (*receive.Result, error) {
	return s.Operator.TakeRetorno(c.UserContext(), access.ActorOf(c), accountOf(c), c.Query("name"), httpx.Body(c, maxRetornoBytes))
}

func (s *Server) listRetornos(c *fiber.Ctx) (list RetornoList, err error) {
	retornos, err := s.Operator.Retornos(c.UserContext(), access.ActorOf(c), accountOf(c))
	if err != nil {
		return list, err
	}
	for _, r := range retornos {
		list.Retornos = append(list.Retornos, Retorno{r.ID, r.Name, r.ReceivedAt.UTC(), r.ReceivedBy, s.Operator.NameOf(r.ReceivedBy), r.Records, r.Matched})
	}
	records, err := s.Operator.UnmatchedRecords(c.UserContext(), access.ActorOf(c), accountOf(c))
	for _, r := range records {
		list.Unmatched = append(list.Unmatched, UnmatchedRecord{r.Retorno, r.Line, r.SeuNumero, r.NossoNumero, bankrecord.SplitCodes(r.Codes), r.AmountCents})
	}
	return list, err
}
