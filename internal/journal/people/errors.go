package people

import "github.com/remessa/remessa/internal/payment"

// ErrEmailTaken refuses a second person with one address, since the address says who is signing in.
const ErrEmailTaken = payment.StateError("that e-mail address is in use: choose another")

// ErrNoLink is all that is said of a link that does not work.
const ErrNoLink = payment.StateError("this link has been used, has expired, or still awaits an approver's signature: ask whoever gave it to you")
