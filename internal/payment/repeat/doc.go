// Package repeat finds the payments that look like earlier ones, so that a payroll which is sent
// twice is paid once. It only searches: the package payment holds or refuses what it finds. The same
// index also finds the payment that an instruction names. It does no I/O and reads no clock.
//
// The journal stores each payment under a few [MatchKey] values, and loads as a [Candidate] every
// payment that shares a key with a new one. [Find] then pairs them one for one: by the
// likenesses in likeness.go, less the payer's habits, and then by how much of a run was sent again.
//
// # Finer points of the rule
//
// docs/reference/repeats.md states the rule for users. These are its edge cases:
//
//   - A payment's dates are all that it has had, including the day on which it was sent. One that is late and
//     unsent also has today.
//   - The same boleto is the same barcode and amount on any day, or the same bank and free field within 20
//     days. Two different boletos never match by payee.
//   - A weekly habit may come a day early, or two days if its usual day is a weekend or a national holiday.
//   - A reference is a label if a file gives it to several payees, and a code if the payee has had it on two
//     dates lately. A code still counts with the same amount. Until its second date, a code passes for a debt's
//     own reference, so an identical second payment on the first day may be refused as a copy.
//   - Under a label or a code, identical lines are copies if three quarters of a run of varied amounts came
//     again.
//   - Refused and cancelled lines count towards a run that is sent again, and hold nothing themselves. A run's
//     size does not count twice the lines that are held in its other versions.
//   - A run is also known with every amount changed, if more than half of both batches has the same payees
//     within 3 days, and the earlier one is unpaid or has the same references.
//   - A file of one or two lines is a new version of a run as soon as one of them is held against it, however
//     large the run. Nothing tells a second debt to that payee from a mended line.
//   - While a run is unsent, a line that is added for one of its payees is held. It may be a mended row, with
//     the wrong one left in.
//   - An unsent invoice holds another with its reference, amount and date, even to another payee.
//   - Two payments that resend one debt through the unpaid download are held on any day.
//   - One release answers for all that the payment was compared with. The payment is held again only for one
//     that was retried since, or for the original of a held repeat. If it was itself retried or restored, or
//     it has no original, or that has gone unpaid, it is compared afresh.
//   - A retry counts as dated on every day from its first date to today, and no habit excuses it. It is held if
//     a mended version of its line has gone ahead, and is not allowed if the payer has sent the very same
//     payment again.
//   - A copy that is retried, or that a restore holds, gets the holds that it came with, approval among them.
//   - A payment that was accepted before format 3 may not be found by its payee's name.
package repeat
