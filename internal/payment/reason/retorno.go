package reason

// What a bank has said in its retornos. A first value is most often its codes, with their meaning.
var (
	BankAccepted     = define("bank-accepted", "the bank has accepted it, and may be waiting for somebody to authorise it there: %s")
	BankRefused      = define("bank-refused", "the bank refused it: %s")
	BankCancelled    = define("bank-cancelled", "it was cancelled at the bank: %s")
	BankReturned     = define("bank-returned", "the bank paid it, and the money came back: %s")
	BankMaybeRefused = define("bank-maybe-refused", "the bank answered %s. That could be about a second upload of its file, so it is refused only when a person confirms it, or at noon of the business day after its date")
	BankUnclear      = define("bank-unclear", "the bank answered %s, which does not tell whether it was paid: check at the bank")
	BankDiffers      = define("bank-differs", "the bank answered %s, for another amount or destination than was sent: check at the bank")
	BankSilent       = define("bank-silent", "the bank had said nothing final by noon of the business day after its date: upload the missing retornos, or check at the bank")
	BankHasCopy      = define("bank-has-copy", "the bank has another order for this payment, and may pay it twice: cancel the copy at the bank")
	BankReopened     = define("bank-reopened", "it had been reported as %s, and a later retorno says otherwise: check that it was not sent again")
	BankRefusedFile  = define("bank-refused-file", "the bank refused a file, in retorno %s: mend the cause, then resume the account")
	TookRetorno      = define("took-retorno", "retorno %s of account %s")
)
