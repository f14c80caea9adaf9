//go:build !nocopies

package evidence

// Linked is false in the page's smallest module, which is built with the tag nocopies. Code that
// every search passes through tests it, so that the linker can leave this package out there.
const Linked = true
