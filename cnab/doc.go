// Package cnab is the bank's side of a CNAB 240 payment exchange: it reads and
// verifies a remessa, and writes the retorno that answers it. For a company,
// it writes the remessas that its bank wants, and reads the retornos.
//
// # Reading
//
// A [Reader] streams a file as a sequence of [Order] values and keeps only one
// in memory. Faults come in two sizes. One in the file's structure (a missing
// trailer, a sum that disagrees) is in the [Summary], and nothing in the file
// may be paid. One in a payment's fields is in [Order.Problems], and refuses
// that payment alone. The trailers come last, so read a file once to the end
// before acting on any of its orders.
//
// The reader does not care how the file was saved: any line ends or none, a
// byte order mark, trailing blanks trimmed or added, Latin-1, UTF-16, or UTF-8
// padded by characters or by bytes.
//
// A [RetornoReader] streams a bank's retorno in the same way, as [Answer]
// values: each payment with its codes, as that bank means them, and its [Outcome].
//
// # Dialects
//
// The bank code in the header selects a dialect: Itaú, Bradesco, Banco do
// Brasil, Santander, Caixa, Sicoob, Sicredi or Inter. Any other bank reads as
// FEBRABAN's own layout. Each field's columns stand in one table, which
// reading, writing and error messages share.
//
// # Writing
//
// A [RetornoWriter] echoes the orders of a remessa with a [Result] for each.
//
// An [Account] writes remessas for Itaú, Bradesco, Santander, Sicoob and Banco
// do Brasil. [Account.Place] says whether the bank can carry an order, and
// [Account.WriteAll] sorts orders into lots and files. Each order is read back
// before it is written: one that would be refused, or would read as another
// payment, is a [Refusal]. Only names are cut.
//
// # Where the destination is read
//
// The branch and the account are right-aligned numbers, which end at A 28 and
// A 41. A hyphen in a check digit's column stands for no digit. At Banco do
// Brasil, A 43 is the second check digit of an account at another bank;
// elsewhere it counts only if A 42 has no digit. A field that looks shifted is
// refused: a branch of 5 digits (except at Itaú), a blank before an account's
// zeros, or a letter at A 43 other than Banco do Brasil's X and Bradesco's P.
//
// Itaú's layout has no branch digit. The account's digit is at A 43, and only
// one of two characters starts at A 42. A payment account may be one number in
// A 24-43, with its branch at A 150-154.
//
// The document in segment B is preferred to Itaú's A 204-217. The account
// types are 01 checking, 02 payment (Itaú's PG) and 03 savings. They and the
// ISPB are read from these columns, where PIX means a PIX by bank details:
//
//	Forma 05                                     savings     credit, TED
//	A 225-226 PP, Caixa's A 93 2, BB's A 178 11  savings     credit, TED, PIX
//	A 178-201, except at Itaú and Sicoob         a block     PIX; all at Inter
//	Sicredi's B 68-91                            a block     PIX
//	B 128-129, Sicoob's A 216-217                type        PIX
//	Inter's A 200-201                            type        credit, TED, PIX
//	Itaú's A 105-112 and 113-114                 ISPB, type  credit, TED, PIX
//	B 233-240                                    ISPB        credit, TED, PIX
//
// A block is a document, an ISPB and a type. It stands where other payments
// have free text, so it counts only if it is whole and valid. For the same
// reason, a type does not count if text runs into its columns. A TED's ISPB is
// read only if it has no listed bank code, or goes from Itaú to a payment
// account, and never from segment B at Santander or Caixa.
//
// An order that gives two different documents, ISPBs or account types is
// refused, and so is one whose CPF or CNPJ key is not its payee's document.
// The exception is Itaú's movement 000, which may pay a CPF by a CNPJ key, as a
// sole trader has. Account check digits are the receiving bank's to verify.
//
// # How a retorno differs from an echo
//
// Blank numbers in the headers become zeros, as do those in the segments at
// Bradesco, Itaú, Santander and Sicoob. Segments J, O and N have no columns
// for the real date, so it replaces their payment date. By bank:
//
//   - Itaú: no J-52 and no W, and no B unless the order has a C, D, E or F.
//     The NSA is at 158-163.
//   - Bradesco: a boleto has its J-52 only where its inclusion is accepted or refused.
//   - Banco do Brasil: PROCESSAM at 181-191 of the file header, which is the
//     stage from which ERPs book payments.
//   - Santander: B repeats the code, except in a PIX lot.
//
// Of this module, the package imports only bacen and message.
package cnab
