package reason

import "maps"

// formats has the English sentence of each code, which is also the key of its translation.
var formats = map[Code]string{}

func define(code Code, format string) Code {
	formats[code] = format
	return code
}

// Formats returns every code with its English format.
func Formats() map[Code]string { return maps.Clone(formats) }

// Somebody else wrote these sentences, so the whole sentence is the one value.
var (
	Typed      = define("typed", "%s")             // a person's own words
	Subject    = define("subject", "%s")           // the customer or token that an action was about
	AboutFile  = define("about-file", "%s/%s: %s") // the account and the bank file that an action was about, and why
	Rail       = define("rail", "%s")              // what the rail said about the payment
	CallFailed = define("call-failed", "%s")       // why the last call to the rail failed
	Invalid    = define("invalid", "%s")           // what is wrong with the payment's own fields
	Unreadable = define("unreadable", "%s")        // why the stored payment or file cannot be read
	NotAllowed = define("not-allowed", "%s")       // why an action left the payment as it was
	Earlier    = define("earlier", "%s")           // stored by an earlier release, in words that have no code
)

// A payment waits, or is held.
var (
	BankClosed     = define("bank-closed", "the bank is closed until %s")
	Overdue        = define("overdue", "it is due on %s, and cannot be paid before %s")
	OverDailyLimit = define("over-daily-limit", "with it, its payer's unapproved payments of a day pass the daily limit")
	RetryOnFinding = define("retry-on-finding", "only a person's finding says that the last attempt was not paid, so another needs approval")
	Declined       = define("declined", "%s (declined by an approver)")
	AwaitsApproval = define("awaits-approval", "the batch awaits approval")
	BatchPaused    = define("batch-paused", "the batch is paused")
	Blocked        = define("blocked", "the payer blocked it")
	Instructed     = define("instructed", "the payer sent an instruction that bears on it: see its history")
	AboveFaceValue = define("above-face-value", "its amount is at least twice the face value")
	FarDate        = define("far-date", "its date is more than a year ahead")
	Damaged        = define("damaged", "its stored details are damaged, so nothing is sent until they are repaired")
	Repaired       = define("repaired", "its stored details are whole again")
)

// Repeats and versions.
var (
	Copy                       = define("copy", "it has the same destination, amount, reference and date as %s")
	UnpaidCopy                 = define("unpaid-copy", "it has the same destination, amount, reference and date as %s: neither is paid, so retry this one if it is still owed")
	Repeat                     = define("repeat", "it repeats %s")
	NewVersion                 = define("new-version", "its batch is a new version of batch %s, and it may stand for a payment of that one that is now missing")
	NewVersionOfAnothers       = define("new-version-of-anothers", "its batch is a new version of another submitter's, and it may stand for a payment of that one that is now missing")
	FailedCancellation         = define("failed-cancellation", "a cancellation for this payee failed (number %d of batch %s), so what it was meant to stop may be paid as well")
	AnothersFailedCancellation = define("anothers-failed-cancellation", "another submitter's cancellation for this payee failed, so what it was meant to stop may be paid as well")
	Replaced                   = define("replaced", "replaced by %s")
)

// A person's words, and then what the action did.
var (
	ReplacedByChoice = define("replaced-by-choice", "%s; replaced by %s")
	PaidBy           = define("paid-by", "%s; made good by %s")
	PaidAsWell       = define("paid-as-well", "%s; to be paid as well as %s")
	LeftOut          = define("left-out", "%s; left out of batch %s, a new version of its own")
	LeftOutByAnother = define("left-out-by-another", "%s; left out of another submitter's new version of its batch")
)

// The payer's instructions.
var (
	ByPayer             = define("by-payer", "by the payer, on line %d of batch %s")
	ByPayerElsewhere    = define("by-payer-elsewhere", "by the payer, in another submitter's batch")
	CorrectionCancelled = define("correction-cancelled", "the payer cancelled %s, which repeats or corrects this one")
	NoTarget            = define("no-target", "no earlier payment of this payer agrees with its nosso número or seu número, payee and amount")
	SeveralTargets      = define("several-targets", "it fits %d different payments: quote the nosso número, or give the payee and the amount")
	NotApplied          = define("not-applied", "payment %s: %s")
	CancelApplied       = define("cancel-applied", "cancel of payment %s")
	DateApplied         = define("date-applied", "change-date of payment %s")
	BlockApplied        = define("block-applied", "block of payment %s")
	ReleaseApplied      = define("release-applied", "release of payment %s")
)

// The normal course, in a payment's history.
var (
	Accepted = define("accepted", "%s") // where the payment is in its batch and file
	Attempt  = define("attempt", "attempt %d")
	RailID   = define("rail-id", "%s") // the rail's id for the payment
)

// Asking the rail.
var (
	RailHasIt       = define("rail-has-it", "the rail has it, and has not finished")
	RailPaid        = define("rail-paid", "the rail has paid it")
	RailRefused     = define("rail-refused", "the rail has refused it")
	RailReturned    = define("rail-returned", "the rail paid it, and the money came back")
	RailHasNoRecord = define("rail-has-no-record", "the rail has no record of it")
	RailCannotTell  = define("rail-cannot-tell", "the rail cannot tell: %s")
	SentAgain       = define("sent-again", "the rail has no look-up, so the payment is now being sent again under the same key")
	CallUnderWay    = define("call-under-way", "a call about it is under way")
	NotAsked        = define("not-asked", "the rail was not asked: sending is paused, and the rail cannot be asked without paying")
	OtherRail       = define("other-rail", "it was sent to %s, and only that rail knows its key: set that rail again or, if this one is the same at a new address, add the old name to REMESSA_RAIL_FORMERLY")
)

// The rail paid what it should not have.
var (
	PaidTwice        = define("paid-twice", "the rail paid it twice: as %s and as %s")
	MaybePaidTwice   = define("maybe-paid-twice", "%s was paid, and attempt %d was sent as well: check whether that was paid too")
	PaidAfterAll     = define("paid-after-all", "the rail paid it, although it was %s: check that it was not sent again")
	PaidAfterRefusal = define("paid-after-refusal", "the rail paid it, although it was refused: check that it was not sent again")
	PaidAfterFinding = define("paid-after-finding", "it had been recorded as not paid: check that it was not sent again")
	PaidWhileHeld    = define("paid-while-held", "the rail paid %s, although it was held as a repeat: check the other payment")
	PayoutReturned   = define("payout-returned", "the money of %s came back, and the payment is still %s")
)

// After a restore.
var (
	Restored             = define("restored", "the journal was restored: since the backup, it may have been cancelled, or paid from another export")
	Unverified           = define("unverified", "the rail cannot say whether it was paid since the backup: check the statement")
	NotAskedSinceRestore = define("not-asked-since-restore", "the rail could not be asked about it after a restore")
	MaybeRetried         = define("maybe-retried", "it may have been refused since the backup too, and then retried and paid")
	MaybeReplaced        = define("maybe-replaced", "a new version of its batch leaves it out, and may have been paid in its place")
	InArchive            = define("in-archive", "it looks like an order in file %d of account %s, for %s, which went to the bank after the backup")
	FoundInArchive       = define("found-in-archive", "it was made after the backup, and was found in the account's archive")
	DatePassed           = define("date-passed", "its date has passed: release it only if it was accepted the first time")
	PausedByRestore      = define("paused-by-restore", "this journal was restored from a backup: send again the batches that came since, then resume")
)

// After an upgrade.
var (
	Reread = define("reread", "%s") // its file reads differently since an upgrade, or no longer reads
)

// Sending is paused, or a batch is set aside.
var (
	NoFunds             = define("no-funds", "the account's balance is too low")
	FailedInARow        = define("failed-in-a-row", "%d payments failed in a row; the last: %s")
	PausedByInstitution = define("paused-by-institution", "batches are still accepted, and are sent when it resumes")
	RailUnavailable     = define("rail-unavailable", "it is not taking payments at the moment")
	StagingFailed       = define("staging-failed", "it cannot be split into payments; the log says why")
	StagingCrashed      = define("staging-crashed", "the service keeps stopping while it splits it, perhaps for want of memory")
)
