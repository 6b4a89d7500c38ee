package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pipeline/deliver/outbox"
	"github.com/remessa/remessa/internal/web/api"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/message"
)

const minuteLayout = "2006-01-02 15:04"

type statusCommand struct {
	remoteFlags
	outputFlags
	Batch string `arg:"" optional:"" help:"A batch's id."`
}

func (statusCommand) Help() string {
	return `Examples:

	remessa status
	remessa status folha-2026-12 --json`
}

func (s *statusCommand) Run(ctx context.Context, t *terminal) (err error) {
	if s.Batch != "" {
		return getAndShow(ctx, t, s.outputFlags, batchPath(s.Batch), t.printBatch)
	}

	var status struct {
		Overview *operator.Overview `json:"overview,omitzero"`
		Batches  []view.Batch       `json:"remittances"`
	}
	// A token that only submits sees its batches, and no overview.
	if status.Overview, err = get[*operator.Overview](ctx, t.api, "/status"); err != nil && statusOf(err) != http.StatusForbidden {
		return err
	}
	list, err := get[api.BatchList](ctx, t.api, "/remittances?limit=15")
	if err != nil {
		return err
	}
	status.Batches = list.Remittances
	return show(t, s.outputFlags, status, func() {
		if status.Overview != nil {
			t.printOverview(status.Overview)
		}
		t.printBatches(status.Batches)
	})
}

func formatTally(t payment.Tally) string {
	return money.Payments(t.Count) + ", " + money.Reais(t.Cents)
}

func (t *terminal) printLineIf(when bool, format string, args ...any) {
	if when {
		t.printf("%s\n", safe.Line(fmt.Sprintf(format, args...)))
	}
}

func (t *terminal) printOverview(o *operator.Overview) {
	line := t.printLineIf
	line(o.Sandbox, outbox.SandboxNotice)
	line(o.NeedsNobody(), "Nothing needs a person.")
	for _, stop := range []*view.Event{o.Pause, o.Fault} {
		if stop != nil {
			line(true, "! Sending is paused by %s since %s: %s", who(stop.Actor, stop.ActorName), stop.At.Format(minuteLayout), stop.Reason)
		}
	}
	for _, p := range o.PausedPayers {
		line(true, "! Payer %s is paused since %s: %s", p.Payer, p.Since.Format(minuteLayout), cmp.Or(p.Fault, "the institution has paused "+string(p.Customer)))
	}
	line(o.InDoubt > 0, "! After the restore, the rail is still to be asked about %s.", money.Payments(o.InDoubt))
	for _, why := range payment.Attentions {
		line(o.Attention[why].Count > 0, "! %s: %s. See %s.", view.AttentionLabels[why], formatTally(o.Attention[why]), t.suggest("payments --attention %s", why))
	}
	for _, b := range o.SetAside {
		line(true, "! Batch %s is set aside, since %s. Retry it or cancel it: its payer's later batches are waiting.", b.BatchID, b.SetAside)
	}
	line(o.Failing > 0, "! The rail gave an error for %s, and is being asked again.", money.Payments(o.Failing))
	line(o.ShortCents > 0, "! The balance is %s short of what is due today.", money.Reais(o.ShortCents))
	line(o.AtRisk.Count > 0, "! May miss the %s cut-off: up to %s.", o.CutOff.Format("15:04"), formatTally(o.AtRisk))
	line(o.Late.Count > 0, "! Waiting for the next business day: %s.", formatTally(o.Late))
	for _, b := range o.AwaitingApproval {
		if b.SignedByYou {
			line(true, "You have signed batch %s, which awaits another approver.", b.BatchID)
		} else if b.ToApprove != nil {
			line(true, "! Batch %s, from %s, awaits approval: %s.", b.BatchID, who(b.Submitter, b.SubmitterName), view.ToApproveText(b.ToApprove))
		}
	}
	for _, b := range o.Declined {
		line(true, "! Batch %s was declined by %s: %s", b.BatchID, b.Declined.Name, b.Declined.Reason)
	}
	line(o.NeedsAccount, "! There is no bank account to pay from yet. See %s.", spellCommand("accounts save --help"))
	for _, c := range o.PendingChanges {
		line(true, "! Change %s awaits signatures: %s. See %s.", c.ID, c.Action, t.suggest("changes"))
	}
	for _, steps := range o.Accounts {
		t.printNextSteps(steps)
	}
	line(o.Held.Count > 0, "! Held: %s. See %s.", formatTally(o.Held), t.suggest("payments --state held"))
	line(o.Unseen.Count > 0, "! Refused or returned, and not yet seen: %s.", money.Count(o.Unseen.Count))
	for _, b := range o.UnseenIn {
		line(true, "  %s in batch %s. See %s, then %s.", money.Count(b.Breakdown.Unseen.Count), b.BatchID,
			t.suggestFor(b.Customer, "payments %s --unpaid", b.BatchID), t.suggestFor(b.Customer, "seen %s --reason …", b.BatchID))
	}
	for _, w := range o.FailingWebhooks {
		line(true, "! The webhook of %s is failing since %s: %s. Events waiting: %s.",
			cmp.Or(w.Customer, "the institution"), w.Since.Format(minuteLayout), w.Cause, money.Count(w.Waiting))
	}
	for _, p := range o.Unknown {
		line(true, "! Payment %s was sent at %s, and has no outcome.", p.PaymentID, p.SentAt.Format(minuteLayout))
	}
	for _, f := range o.RejectedFiles {
		line(true, "! %s was rejected at %s: %s", f.FileName, f.At.Format(minuteLayout), f.Reason)
	}
	line(true, "Still to send today: %s.", formatTally(o.Due))
	if o.BalanceCents != nil {
		line(true, "Balance: %s.", money.Reais(*o.BalanceCents))
	}
	t.printf("\n")
}

// printNextSteps says what an account's payments wait for. A folder's files come and go by themselves, so they ask for no command.
func (t *terminal) printNextSteps(n operator.NextSteps) {
	line, a := t.printLineIf, n.Account
	byHand := a.Channel == account.Download
	line(a.Paused, "! Account %s is paused by %s since %s: %s", a.Name, who(a.PausedBy, a.PausedByName), a.PausedAt.Format(minuteLayout), a.PauseReason)
	line(n.AtRisk.Count > 0, "! Account %s will miss the %s cut-off unless its file is at the bank by then: %s.", a.Name, n.CutOff.Format("15:04"), formatTally(n.AtRisk))
	line(n.Late.Count > 0, "! Account %s has missed today's cut-off: %s.", a.Name, formatTally(n.Late))
	line(byHand && !a.Paused && n.Ready.Count > 0, "! Ready for a file: %s. Run %s.", formatTally(n.Ready), t.suggest("bank-files close %s --reason …", a.Name))
	for _, progress := range n.Files {
		f := progress.File
		file := fmt.Sprintf("%s of account %s", f.Name, a.Name)
		switch {
		case f.Requested != "":
			line(true, "! %s: %s asks for %s. An approver signs that with %s.", file, who(f.RequestedBy, f.RequestedByName), f.Requested,
				t.suggest("bank-files approve-%s %s --shown %s --reason …", f.Requested, f.FileID, f.Version))
		case !byHand:
		case f.State == payment.FileMade:
			line(true, "! %s is waiting to be taken to the bank. Run %s.", file, t.suggest("bank-files download %s --reason …", f.FileID))
		default:
			line(progress.Unanswered.Count > 0, "! %s has no answer for %s. Once it is at the bank, run %s.", file, formatTally(progress.Unanswered), t.suggest("retornos %s *.RET", a.Name))
			line(progress.Accepted.Count > 0, "! %s: the bank has accepted %s. Nothing says that they are paid: see that they are authorised there, and give the next retorno.", file, formatTally(progress.Accepted))
			line(progress.Held.Count > 0, "! %s needs a look in internet banking for %s.", file, formatTally(progress.Held))
		}
	}
}

func (t *terminal) printBatches(batches []view.Batch) {
	if len(batches) == 0 {
		t.printf("No batches yet.\n")
		return
	}
	header := []string{"CUSTOMER", "PAYER", "BATCH", "FILE", "ACCEPTED", "STATE", amountHeading, "PAYMENTS"}
	firstColumn := 0
	if !slices.ContainsFunc(batches, func(b view.Batch) bool { return b.Customer != account.Institution || b.Payer != batches[0].Payer }) {
		firstColumn = 2
	}
	tab := t.table(header[firstColumn:]...)
	defer tab.end()
	for _, b := range batches {
		var counts []string
		for _, part := range b.Breakdown.Parts {
			counts = append(counts, part.Text(locale.English))
		}
		tab.row([]string{
			string(b.Customer), b.Payer, b.BatchID, b.FileName, b.AcceptedAt.Format(minuteLayout),
			string(b.State), amountCell(b.AmountCents), strings.Join(counts, ", "),
		}[firstColumn:]...)
	}
}

func (t *terminal) printBatch(b *view.Batch) {
	t.printf("Batch %s: %s, %s, from %s at %s.\n", b.BatchID, money.Payments(b.Total), money.Reais(b.AmountCents), who(b.Submitter, b.SubmitterName), b.AcceptedAt.Format(minuteLayout))
	t.printNotes(b.Notes)
	t.printOutcome(b)
}

func (t *terminal) printNotes(notes []message.Message) {
	for _, note := range notes {
		t.printf("Note: %s\n", safe.Line(note.String()))
	}
}

func (t *terminal) printOtherVersions(others []view.OtherVersion) {
	for _, v := range others {
		t.printf("Note: %s.\n", safe.Line(v.Text().String()))
		if v.CanCancel {
			t.printf("To stop that too: %s.\n", t.suggestFor(v.Customer, "cancel %s --reason …", v.BatchID))
		}
	}
}

func (t *terminal) printOutcome(b *view.Batch) {
	t.printf("It is %s: %s.\n", b.State, summaryOf(b))
	if unpaid := b.Breakdown.Unpaid; unpaid.Count > 0 {
		t.printf("Not paid: %s. See %s.\n", formatTally(unpaid), t.suggestFor(b.Customer, "payments %s --unpaid", b.BatchID))
	}
	if !b.SetAside.IsZero() {
		t.printf("It was set aside, since %s.\n", b.SetAside)
	}
	if slices.ContainsFunc(b.OtherVersions, func(v view.OtherVersion) bool { return !v.Newer && !v.Replaced }) {
		t.printf("It is a new version of batch %s. To pay it in that one's place: %s.\n", b.VersionOf, t.suggestFor(b.Customer, "replace %s --reason …", b.BatchID))
	}
	t.printOtherVersions(b.OtherVersions)
	if b.SignedByYou {
		t.printf("You have signed it, and it awaits another approver.\n")
	} else if b.AwaitsApproval {
		t.printf("It awaits approval, by someone with the role approve: %s.\n", t.suggestFor(b.Customer, "approve %s --reason …", b.BatchID))
	}
	if b.ToApprove != nil {
		t.printf("Once it is approved, %s.\n", view.ToApproveText(b.ToApprove))
	}
	t.printSignatures(b)
	if b.Sandbox {
		t.printf("%s\n", outbox.SandboxNotice)
	}
}
