package inbox

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pipeline/deliver/outbox"
	"github.com/remessa/remessa/message"
)

// answerRejected reports on the part of a file that starts at an offset.
func (in *inbox) answerRejected(ctx context.Context, c claim, name string, report *ingest.Report, from int64) error {
	first := report.Problems[0]
	in.log.Warn("file rejected", "tag", c.tag, "kind", report.Kind, "code", first.Code, "line", first.Line)
	c.rejection = report.ForWebhook()
	text := report.Lines(name)
	if c.mark != nil {
		text = append(text, nil, ingest.Line{message.New("This is about what was written to the file after it had been answered, from byte %d on. "+
			"Earlier answers stand.", from+1)})
	}
	return in.answer(ctx, c, name, outbound.AnswerRejected, first.Placed(), text)
}

func (in *inbox) answerDuplicate(ctx context.Context, c claim, name string, first *payment.Batch) error {
	in.log.Info("file is a replay", "tag", c.tag, "batchId", first.ID)
	why := message.New("duplicate of batch %s, first delivered over HTTP: %s.", first.ID, first.ReplayNotice())
	if first.FileName != "" {
		why = message.New("duplicate of batch %s, first delivered as %s: %s.", first.ID, first.FileName, first.ReplayNotice())
	}
	return in.answerWithMessage(ctx, c, name, outbound.AnswerDuplicate, why, first.Notes...)
}

// answerInPlace is for a file that is not claimed. It names its answer after the file's
// state, so that restarts and other nodes do not repeat it.
func (in *inbox) answerInPlace(ctx context.Context, path string, info fs.FileInfo, kind outbound.AnswerKind, why message.Message) error {
	c := claim{at: info.ModTime(), tag: shortHash(path)}
	return in.answerWithMessage(ctx, c, filepath.Base(path), kind, why)
}

func shortHash(parts ...any) string {
	return fmt.Sprintf("%.4x", sha256.Sum256(fmt.Append(nil, parts...)))
}

func (in *inbox) answerWithMessage(ctx context.Context, c claim, name string, kind outbound.AnswerKind, why message.Message, notes ...message.Message) error {
	text := ingest.Text{{message.New("%s: %s", name, why)}}
	for _, note := range notes {
		text = append(text, ingest.Line{message.New("Note: %s", note)})
	}
	return in.answer(ctx, c, name, kind, why, text)
}

// answer stores the text twice: in the outbox's language, and as messages for the console.
func (in *inbox) answer(ctx context.Context, c claim, name string, kind outbound.AnswerKind, summary message.Message, text ingest.Text) error {
	if in.Sandbox {
		text = append(text, nil, ingest.Line{message.New(outbox.SandboxNotice)})
	}
	written, stored := text.In(in.Language), text.Stored()
	content, err := in.Acceptor.Journal.StoreBlob(ctx, func(w io.Writer) error {
		_, err := io.WriteString(w, written)
		return err
	})
	if err != nil {
		return err
	}
	in.Acceptor.Space.Charge(in.owner, int64(len(written)+len(stored)))
	tag := outbox.OwnTag(in.owner, c.tag)
	c.rejection.Tag = tag
	return in.Acceptor.Journal.AddAnswer(ctx, &outbound.Answer{
		Name:     outbox.Name(outbox.Stem(name), c.at, tag, kind, in.Sandbox),
		Customer: in.owner, Kind: kind, About: name, Summary: summary, Text: stored, Content: content, CreatedAt: in.Acceptor.Now(),
		Rejection: c.rejection,
	})
}
