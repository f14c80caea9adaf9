package wire

import "strings"

// An origin is a client's own note of where an item came from, such as a hash of a file's
// path. It is kept in the item's Source, behind a prefix that no file's Source has.
const originPrefix = "origin:"

// MaxOrigin is in bytes.
const MaxOrigin = 256

// SourceOf is the Source of an item with an origin, which may be empty.
func SourceOf(origin string) string {
	if origin == "" {
		return ""
	}
	return originPrefix + origin
}

// OriginOf is the origin in a Source, or "" if that is empty or names a file.
func OriginOf(source string) string {
	if origin, ok := strings.CutPrefix(source, originPrefix); ok {
		return origin
	}
	return ""
}

// IsFile reports whether a Source names a file on this machine.
func IsFile(source string) bool { return source != "" && OriginOf(source) == "" }
