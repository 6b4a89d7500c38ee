package payment

// ToApprove is what the approval of a batch covers. Refused and cancelled payments are no part of it.
type ToApprove struct {
	// GoesOut waits for nothing but the approval.
	GoesOut Tally `json:"goesOut"`
	// StillHeld is held for another reason too. The approver must see it, since
	// an operator can release it later with no further approval.
	StillHeld Tally `json:"stillHeld"`
}

// ToApprove tallies the payments that await approval.
func (b Breakdown) ToApprove() (a ToApprove) {
	for group, tally := range b {
		switch {
		case group.Holds == HoldApproval:
			a.GoesOut = a.GoesOut.Plus(tally)
		case group.Holds&HoldApproval != 0:
			a.StillHeld = a.StillHeld.Plus(tally)
		}
	}
	return a
}
