package operator

import (
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/splitter"
)

// A Role is what an actor may do.
type Role string

// The roles.
const (
	// RoleSubmit sends batches, and sees only its own.
	RoleSubmit Role = "submit"
	// RoleRead sees everything, and changes nothing.
	RoleRead Role = "read"
	// RoleApprove sees everything, and approves batches.
	RoleApprove Role = "approve"
	// RoleOperate does everything but approve.
	RoleOperate Role = "operate"
)

// Roles lists them.
var Roles = []Role{RoleSubmit, RoleRead, RoleApprove, RoleOperate}

// An Actor is who a request is from.
type Actor struct {
	Name string
	Role Role
	// Customer is whose token it is, or [account.Institution].
	Customer splitter.CustomerName
	scope    account.Scope
}

// May reports whether the actor has a role's rights.
func (a Actor) May(role Role) bool {
	return a.Role == role || a.Role == RoleOperate && role != RoleApprove || a.Role == RoleApprove && role == RoleRead
}
