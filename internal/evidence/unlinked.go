//go:build nocopies

package evidence

// Linked is explained in linked.go.
const Linked = false
