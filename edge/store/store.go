// Package store is the one interface between the API or the command line and
// wherever collections are kept. Each back end is a package below it.
package store

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"unicode/utf8"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

// Catalog is a set of named collections. It is safe for concurrent use. Its errors
// wrap [collection.ErrNotFound], [collection.ErrExists] or [signature.ErrInvalid] where
// the caller is at fault.
type Catalog interface {
	Names(ctx context.Context) ([]string, error)
	Open(ctx context.Context, name string) (Collection, error)
	// Create makes a collection, or opens it if it exists with the same profile.
	Create(ctx context.Context, name string, p profile.Profile, layout ...Layout) (c Collection, created bool,
		err error)
	Drop(ctx context.Context, name string) error
}

// Collection is a set of items of one profile, as [collection.Collection] is in memory.
type Collection interface {
	Profile() profile.Profile
	// Shards is the number of shards on a Worker, and 0 elsewhere.
	Shards() int
	Len(ctx context.Context) (int, error)
	Get(ctx context.Context, id string) (signature.Item, error)
	// After yields the first n items whose IDs come after a given one, in order.
	After(ctx context.Context, id string, n int) iter.Seq2[signature.Item, error]
	// List yields every item, in order of ID. It may leave out their signatures and fingerprints.
	List(ctx context.Context) iter.Seq2[signature.Item, error]
	// Export yields every item as it may leave its machine, with no Source.
	Export(ctx context.Context) iter.Seq2[signature.Item, error]
	Apply(ctx context.Context, b collection.Batch) error
	Search(ctx context.Context, q collection.Query) (collection.Answer, error)
	// Match reports whether the collection holds a copy of an item. A server is sent only the
	// private form of a fingerprint.
	Match(ctx context.Context, it signature.Item) (bool, error)
}

// ErrFull is wrapped by the error for a write that there was no room for.
var ErrFull = errors.New("there is no room left for the store")

// ErrUnavailable is wrapped by the error for a database or shard that cannot be reached.
// Its text goes to the client, who may send the request again.
var ErrUnavailable = errors.New("part of the store is unavailable")

// Everything is the n of [Collection.After] that leaves nothing out. A collection that
// is not in memory reads them a page at a time.
const Everything = 1 << 30

var validName = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]*$`)

// CheckName reports a name that no collection may have.
func CheckName(name string) error {
	if utf8.RuneCountInString(name) > 64 || !validName.MatchString(name) {
		return signature.Invalid(
			"collection",
			"%.80q must be 1 to 64 letters, digits, dots, dashes or underscores, and begin with a letter or digit",
			name,
		)
	}
	return nil
}

// NotFound is the error for a collection that does not exist.
func NotFound(name string) error {
	return fmt.Errorf("collection %.80q: %w", name, collection.ErrNotFound)
}

// SameProfile reports why an existing collection cannot stand for one of a wanted profile.
func SameProfile(name string, has, wanted profile.Profile) error {
	if has.Name != wanted.Name {
		return fmt.Errorf("collection %q %w with profile %q, which cannot be mixed with %q", name, collection.ErrExists,
			has.Name, wanted.Name)
	}
	return nil
}
