package signature

// Ground names a distance between two points.
type Ground string

// The ground distances.
const (
	L2Squared Ground = "l2sq"
	L2        Ground = "l2"
	L1        Ground = "l1"
)

// Validate reports a name that is no ground distance.
func (g Ground) Validate() error {
	if g != L2Squared && g != L2 && g != L1 {
		return Invalid("ground", "is %q; it must be l2sq, l2 or l1", string(g))
	}
	return nil
}
