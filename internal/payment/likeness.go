package payment

import "github.com/remessa/remessa/message"

// A Likeness is why a payment is taken for a repeat of another. Zero means that none is known.
type Likeness uint8

// The likenesses.
const (
	Identical Likeness = iota + 1
	SameDebt
	SameReference
	SameCharge
	SameFile
	SameDay
	TooSoon
	StillOpen
	SameRun
	AddedMend
)

var likenessWords = map[Likeness]message.Message{
	Identical:     message.New("the two lines are identical, but both may be owed"),
	SameDebt:      message.New("both pay the same unpaid debt"),
	SameReference: message.New("both have the same reference"),
	SameCharge:    message.New("both pay the same boleto, bill or QR code"),
	SameFile:      message.New("this file pays the same bill twice"),
	SameDay:       message.New("the payee gets the same amount twice on one day"),
	TooSoon:       message.New("the payee gets the same amount again sooner than usual"),
	StillOpen:     message.New("the payee's other payment had not been paid yet, so this one may be meant to replace it"),
	SameRun:       message.New("this file looks like that payment's batch, sent again"),
	AddedMend:     message.New("this file has a second line for the payee, which may be meant to replace the first"),
}
