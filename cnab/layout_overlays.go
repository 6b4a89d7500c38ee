package cnab

// overlays are the parts of a destination that a bank puts inside another
// field, mostly free text. Each counts only if it is whole and valid.
//
// They are kept out of [layout], whose fields decide how a line with accents is
// aligned, and with that a file's amounts and its digest.
type overlays struct {
	blockInA, blockInB payeeBlock
	// pixTypeInA is the account type of a PIX by bank details.
	pixTypeInA Field
	// savings means a savings account when it holds savingsMark and no more.
	savings     Field
	savingsMark string
	// ispbInB shares its columns with a retorno's occurrence codes.
	ispbInB Field
}

// A payeeBlock is a document, an ISPB and an account type, side by side.
type payeeBlock struct{ taxID, ispb, accountType Field }

func payeeBlockAt(column int) payeeBlock {
	return payeeBlock{
		taxID:       text("payee's CPF or CNPJ", column, column+13),
		ispb:        text("payee's ISPB", column+14, column+21),
		accountType: text("account type", column+22, column+23),
	}
}

var febrabanOverlays = overlays{blockInA: payeeBlockAt(178)}

// Parts of Itaú's account area, A 24-43.
var (
	itauAfterBranch  = text("blank after the payee's branch", 29, 29)
	itauOwnBranchPad = digits("zero before an Itaú branch", 24, 24)
	itauOwnPad       = digits("zeros before an Itaú account", 30, 35)
	// A payment account is one number, and its branch is optional.
	itauPaymentAccount = digits("payee's payment account", 24, 43)
	itauPaymentBranch  = digits("payment account's branch", 150, 154)
)
