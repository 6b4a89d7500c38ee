//go:build !crashpoints

package crashpoint

// Reach marks a point.
func Reach(Point) {}
