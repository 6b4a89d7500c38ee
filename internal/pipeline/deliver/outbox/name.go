// Package outbox delivers the journal's answers to the folder that the sender sees.
package outbox

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/splitter"
)

// SandboxNotice heads everything that a sandbox writes.
const SandboxNotice = "SANDBOX - NO MONEY WAS MOVED"

// maxStemBytes leaves room for the rest within a name of 255 bytes.
const maxStemBytes = 180

var suffixes = map[outbound.AnswerKind]string{
	outbound.AnswerRetorno:    "ret",
	outbound.AnswerReport:     "report.json",
	outbound.AnswerRejected:   "rejected.txt",
	outbound.AnswerDuplicate:  "duplicate.txt",
	outbound.AnswerUnreadable: "unreadable.txt",
}

// Stem is a file's name without its extension.
func Stem(fileName string) string { return strings.TrimSuffix(fileName, filepath.Ext(fileName)) }

// OwnTag makes a tag a customer's own, since names are unique across all outboxes. It is long
// enough that no customer can find a file whose answer would take the name of another's.
func OwnTag(customer splitter.CustomerName, tag string) string {
	if customer == account.Institution {
		return tag
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(string(customer)+"/"+tag)))
}

// StemAndTag returns what [Name] needs for an answer about a batch.
func StemAndTag(b *payment.Batch) (stem, tag string) {
	return cmp.Or(Stem(b.FileName), b.ID), OwnTag(b.Customer, fmt.Sprintf("%.8s", b.Key))
}

// Name gives an answer a name that no other has, even one from another journal
// or another file of the same name. tag tells apart those written in the same second.
func Name(stem string, at time.Time, tag string, kind outbound.AnswerKind, sandbox bool) string {
	parts := []string{safe.FileName(stem, maxStemBytes), at.In(calendar.SaoPaulo).Format("20060102-150405"), tag}
	if sandbox {
		parts = append(parts, "sandbox")
	}
	return strings.Join(append(parts, suffixes[kind]), ".")
}
