package inbox

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pipeline/deliver/outbox"
)

// answerRejected reports on the part of a file that starts at an offset.
func (in *inbox) answerRejected(ctx context.Context, c claim, name string, report *ingest.Report, from int64) error {
	first := report.Problems[0]
	in.log.Warn("file rejected", "tag", c.tag, "kind", report.Kind, "code", first.Code, "line", first.Line)
	c.rejection = report.ForWebhook()
	text := report.Text(name)
	if c.mark != nil {
		text += "\n" + fmt.Sprintf("This is about what was written to the file after it had been answered, from byte %d on. "+
			"Earlier answers stand.", from+1) + "\n"
	}
	return in.answer(ctx, c, name, outbound.AnswerRejected, first.String(), text)
}

func (in *inbox) answerDuplicate(ctx context.Context, c claim, name string, first *payment.Batch) error {
	in.log.Info("file is a replay", "tag", c.tag, "batchId", first.ID)
	message := fmt.Sprintf("duplicate of batch %s, first delivered over HTTP: %s.", first.ID, first.ReplayNotice())
	if first.FileName != "" {
		message = fmt.Sprintf("duplicate of batch %s, first delivered as %s: %s.", first.ID, safe.Line(first.FileName), first.ReplayNotice())
	}
	return in.answerWithMessage(ctx, c, name, outbound.AnswerDuplicate, message, first.Notes...)
}

// answerInPlace is for a file that is not claimed. It names its answer after the file's
// state, so that restarts and other nodes do not repeat it.
func (in *inbox) answerInPlace(ctx context.Context, path string, info fs.FileInfo, kind outbound.AnswerKind, message string) error {
	c := claim{at: info.ModTime(), tag: shortHash(path)}
	return in.answerWithMessage(ctx, c, filepath.Base(path), kind, message)
}

func shortHash(parts ...any) string {
	return fmt.Sprintf("%.4x", sha256.Sum256(fmt.Append(nil, parts...)))
}

func (in *inbox) answerWithMessage(ctx context.Context, c claim, name string, kind outbound.AnswerKind, message string, notes ...string) error {
	lines := []string{safe.Line(name) + ": " + message}
	for _, note := range notes {
		lines = append(lines, "Note: "+safe.Line(note))
	}
	return in.answer(ctx, c, name, kind, message, strings.Join(lines, "\n")+"\n")
}

// answer stores the text in the outbox's language. The summary, which programs get too, stays in English.
func (in *inbox) answer(ctx context.Context, c claim, name string, kind outbound.AnswerKind, summary, text string) error {
	if in.Sandbox {
		text += "\n" + outbox.SandboxNotice + "\n"
	}
	content, err := in.Acceptor.Journal.StoreBlob(ctx, func(w io.Writer) error {
		_, err := io.WriteString(w, ingest.TranslateText(in.Language, text, name))
		return err
	})
	if err != nil {
		return err
	}
	in.Acceptor.Space.Charge(in.owner, int64(len(text)))
	tag := outbox.OwnTag(in.owner, c.tag)
	c.rejection.Tag = tag
	return in.Acceptor.Journal.AddAnswer(ctx, &outbound.Answer{
		Name:     outbox.Name(outbox.Stem(name), c.at, tag, kind, in.Sandbox),
		Customer: in.owner, Kind: kind, About: name, Summary: summary, Content: content, CreatedAt: in.Acceptor.Now(),
		Rejection: c.rejection,
	})
}
