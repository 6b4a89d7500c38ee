package operator

// A Role is what an actor may do.
type Role string

// The roles.
const (
	// RoleSubmit sends batches, and sees only its own.
	RoleSubmit Role = "submit"
	// RoleRead sees everything, and changes nothing.
	RoleRead Role = "read"
	// RoleOperate does everything.
	RoleOperate Role = "operate"
)

// An Actor is who a request is from.
type Actor struct {
	Name string
	Role Role
}

// May reports whether the actor has a role's rights.
func (a Actor) May(role Role) bool { return a.Role == role || a.Role == RoleOperate }

// Sees reports whether the actor may see a batch sent by a submitter.
func (a Actor) Sees(submitter string) bool { return a.May(RoleRead) || a.Name == submitter }
