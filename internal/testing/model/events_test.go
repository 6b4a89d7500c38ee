package model

// An event is something that the histories must reach, or a check would be idle.
type event string

const (
	exportedCNAB     event = "a CNAB file"
	exportedJSON     event = "a JSON batch"
	mendedAmount     event = "a mended amount"
	mendedAccount    event = "a mended account"
	mendedKey        event = "a mended key"
	respelledAccount event = "an account by ISPB"
	datedLater       event = "a run dated later"
	renumbered       event = "new references"
	droppedLine      event = "a line dropped"
	addedLine        event = "a line added"
	leftOut          event = "a step left out, as beyond the rule"
	cancelledByFile  event = "a cancellation by file"
	cancelledTooLate event = "a cancellation that came too late"
	includedAgain    event = "cancel and include again"
	movedByFile      event = "a change of date by file"
	heldRepeat       event = "a held repeat"
	unpaidCopy       event = "a copy whose original went unpaid"
	stalePage        event = "an action refused as stale"
	doubleClick      event = "a double click"
	choseBoth        event = "a choice to pay both"
	falseFinding     event = "a false finding"
	falseStatement   event = "a statement that was not really checked"
	railRefused      event = "a refusal by the rail"
	replyLost        event = "a lost reply"
	paidLate         event = "a refused attempt that paid after all"
	returned         event = "a return"
	restoredAsking   event = "a restore with a look-up"
	restoredBlind    event = "a restore with no look-up"
	exportedAnew     event = "a batch exported anew after a restore"
	excusedTwice     event = "a debt paid twice, with an excuse"
)

// These are numbers of histories. The default run is a short one.
const (
	shortRun = 30
	longRun  = 1000
)

// reachedWithin says how many histories are enough to meet each event.
var reachedWithin = map[event]int{
	exportedCNAB: shortRun, exportedJSON: shortRun, mendedAmount: shortRun, mendedAccount: shortRun, mendedKey: shortRun,
	respelledAccount: shortRun, datedLater: shortRun, renumbered: shortRun, droppedLine: shortRun, addedLine: shortRun,
	cancelledByFile: shortRun, cancelledTooLate: shortRun, includedAgain: shortRun, movedByFile: shortRun,
	heldRepeat: shortRun, unpaidCopy: shortRun, doubleClick: shortRun, choseBoth: shortRun, excusedTwice: shortRun,
	railRefused: shortRun, replyLost: shortRun, paidLate: shortRun, returned: shortRun,
	restoredAsking: shortRun, restoredBlind: shortRun, exportedAnew: shortRun, leftOut: shortRun,
	stalePage: longRun, falseFinding: longRun, falseStatement: longRun,

	"cancel payment": shortRun, "release payment": shortRun, "replace payment": shortRun, "retry payment": shortRun,
	"resolve payment": shortRun, "acknowledge payment": longRun, "recheck payment": longRun,
	"cancel batch": shortRun, "release batch": shortRun, "replace batch": longRun, "retry batch": longRun, "acknowledge batch": longRun,
}
