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
// The package depends on nothing else in its module.
package cnab
