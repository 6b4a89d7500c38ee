package model

// An event is something that the histories must reach, or a check would be idle.
type event string

const (
	exportedCNAB      event = "a CNAB file"
	exportedJSON      event = "a JSON batch"
	exportedSheet     event = "a sheet"
	mendedAmount      event = "a mended amount"
	mendedAccount     event = "a mended account"
	mendedKey         event = "a mended key"
	respelledAccount  event = "an account by ISPB"
	datedLater        event = "a run dated later"
	renumbered        event = "new references"
	droppedLine       event = "a line dropped"
	addedLine         event = "a line added"
	everyAmountMended event = "every amount worked out again"
	splitRun          event = "a run exported again as several files"
	mergedParts       event = "several files exported again as one"
	mergedRuns        event = "two runs in one file"
	fewLines          event = "a few lines exported again"
	ordinaryRun       event = "an ordinary recurring run"
	approvedBatch     event = "an approval"
	cancelledByFile   event = "a cancellation by file"
	cancelledTooLate  event = "a cancellation that came too late"
	includedAgain     event = "cancel and include again"
	movedByFile       event = "a change of date by file"
	heldRepeat        event = "a held repeat"
	unpaidCopy        event = "a copy whose original went unpaid"
	stalePage         event = "an action refused as stale"
	doubleClick       event = "a double click"
	choseBoth         event = "a choice to pay both"
	falseFinding      event = "a false finding"
	falseStatement    event = "a statement that was not really checked"
	railRefused       event = "a refusal by the rail"
	replyLost         event = "a lost reply"
	paidLate          event = "a refused attempt that paid after all"
	returned          event = "a return"
	restoredAsking    event = "a restore with a look-up"
	restoredBlind     event = "a restore with no look-up"
	exportedAnew      event = "a batch exported anew after a restore"
	excusedTwice      event = "a debt paid twice, with an excuse"
)

// These are numbers of histories.
const (
	pinnedRun = 60
	longRun   = 1000
)

// reachedWithin says how many histories are enough to meet each event.
var reachedWithin = map[event]int{
	exportedCNAB: pinnedRun, exportedJSON: pinnedRun, exportedSheet: pinnedRun, mendedAmount: pinnedRun, mendedAccount: pinnedRun, mendedKey: pinnedRun,
	respelledAccount: pinnedRun, datedLater: pinnedRun, renumbered: pinnedRun, droppedLine: pinnedRun, addedLine: pinnedRun,
	cancelledByFile: pinnedRun, cancelledTooLate: pinnedRun, includedAgain: pinnedRun, movedByFile: pinnedRun,
	heldRepeat: pinnedRun, unpaidCopy: pinnedRun, doubleClick: pinnedRun, choseBoth: pinnedRun, excusedTwice: pinnedRun,
	railRefused: pinnedRun, replyLost: pinnedRun, paidLate: pinnedRun, returned: pinnedRun,
	restoredAsking: pinnedRun, restoredBlind: pinnedRun, exportedAnew: pinnedRun,
	everyAmountMended: pinnedRun, splitRun: pinnedRun, mergedParts: pinnedRun, mergedRuns: pinnedRun, fewLines: pinnedRun,
	ordinaryRun: pinnedRun, approvedBatch: pinnedRun,
	stalePage: longRun, falseFinding: longRun, falseStatement: longRun,

	"cancel payment": pinnedRun, "release payment": pinnedRun, "replace payment": pinnedRun, "retry payment": pinnedRun,
	"resolve payment": pinnedRun, "acknowledge payment": longRun, "recheck payment": longRun,
	"pause batch": longRun, "resume batch": longRun,
	"cancel batch": pinnedRun, "release batch": pinnedRun, "replace batch": longRun, "retry batch": longRun, "acknowledge batch": longRun,
}
