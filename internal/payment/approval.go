package payment

// ToApprove is what the approval of a batch covers. Refused and cancelled payments are no part of it.
type ToApprove struct {
	// GoesOut waits for nothing but the approval.
	GoesOut Tally `json:"goesOut"`
	// StillHeld is held for another reason too. The approver must see it, since
	// an operator can release it later with no further approval.
	StillHeld Tally `json:"stillHeld"`
}

// Add counts payments that await approval, and have the same holds.
func (a *ToApprove) Add(holds Holds, tally Tally) {
	if holds == HoldApproval {
		a.GoesOut = a.GoesOut.Plus(tally)
	} else {
		a.StillHeld = a.StillHeld.Plus(tally)
	}
}
