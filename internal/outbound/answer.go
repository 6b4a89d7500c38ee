// Package outbound describes what remessa tells the sender of a batch: the files for the outbox,
// and webhook events. Both are stored in the journal first, and delivered from there.
package outbound

import (
	"time"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// AnswerKind is the kind of a file for the sender.
type AnswerKind string

// The kinds of answer.
const (
	AnswerRetorno    AnswerKind = "retorno"
	AnswerReport     AnswerKind = "report"
	AnswerRejected   AnswerKind = "rejected"
	AnswerDuplicate  AnswerKind = "duplicate"
	AnswerUnreadable AnswerKind = "unreadable"
)

// An Answer is a file for the outbox. It is kept in the journal first, so that
// it survives an outbox that cannot be written, and never changes.
type Answer struct {
	// Name is the file's name in the outbox, and is unique.
	Name string
	Kind AnswerKind
	// Customer is whose outbox it goes to.
	Customer splitter.CustomerName
	// Batch is the First of the batch reported on, or zero.
	Batch  int64
	Number int
	// About is the name of the file answered, and Summary the first thing wrong with it.
	About   string
	Summary message.Message
	// Text is the Content before it was written in a language, as ingest.Text stores it. Only
	// an answer about a file that made no batch has it.
	Text      string
	Content   payment.BlobID
	CreatedAt time.Time
	// Rejection goes into the webhook event of a rejected file, and is not stored with the answer.
	Rejection Rejection
}
