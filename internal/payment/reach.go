package payment

// ErrAnothersPayment refuses a submitter's action that would change a payment which somebody else sent.
const ErrAnothersPayment = StateError("this would change a payment that another submitter sent: ask an operator")

// Reaches reports whether the person who decided may change a batch's payments.
func (d *Decision) Reaches(b *BatchHeader) bool {
	return (d.OnlyFrom == "" || d.OnlyFrom == b.Submitter) &&
		d.Limits.AllowsPayer(b.Payer) && (!d.Limits.HidePayroll || b.IsOpenTo(d.Cause.Actor))
}

// lacksNamedHold reports whether the decision is only for payments with a hold that this one does not have.
func (d *Decision) lacksNamedHold(e *Entry) bool { return d.OnlyHeld != 0 && e.Holds&d.OnlyHeld == 0 }
