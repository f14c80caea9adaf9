// Package dupes groups the copies among some items.
//
// Every file of a group is a copy of the first, which is the one to keep. Being a copy of another
// member is not enough, so a chain of small edits cannot join two unrelated files.
//
// Fingerprints are grouped by evidence. An index finds each item's likeliest copies (links.go), and
// groups grow along those links (grow.go). Where the caller can supply the pictures, they are aligned
// and compared pixel by pixel (internal/overlay), which also shows which is the better one (keeper.go).
// Signatures are grouped by their distance (distance.go).
package dupes

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/evidence"
)

// Each calls do for 0 to n−1, in any order or all at once, and returns the first error.
type Each func(n int, do func(i int) error) error

// InOrder is the [Each] of a host with one thread.
func InOrder(n int, do func(i int) error) (err error) {
	for i := 0; i < n && err == nil; i++ {
		err = do(i)
	}
	return err
}

// Options says how to group. The zero value works.
type Options struct {
	// Radius is the greatest distance between copies, or 0 for the profile's. It cannot make
	// copies of fingerprints that only share something.
	Radius float64
	// Shared asks for [Result.Shared].
	Shared bool
	// Each spreads the work. Nil is [InOrder].
	Each Each
	// Pixels returns an item's picture, upright and shrunk to a longer side, or nil if it has none. For a
	// video it returns one frame of any size, from the same share of the way through each. It is asked only
	// for items that have a likely copy, perhaps more than once, from within Each. Without pixels, no two
	// pictures or videos are called the same, and separate shots are more often grouped.
	Pixels func(ctx context.Context, id string, side int) (*image.NRGBA, error)
	// Sound returns the fingerprint of a video's soundtrack: the zero one if it has none, and nil if that
	// is not known. It is asked as Pixels is. Without it, no two videos are called the same.
	Sound func(ctx context.Context, id string) (*fingerprint.Fingerprint, error)
	// Facts, if not nil, describes an item's file. It is called from within Each.
	Facts func(id string) Facts
}

// Facts choose the file to keep where its content does not. What is not known is 0.
type Facts struct {
	// Width and Height are those of the file, before it was shrunk for extraction.
	Width, Height int
	Bytes         int64
	// Modified is when the file was last changed, in any one unit.
	Modified int64
	// IsLossless says that the file's format keeps every pixel, as PNG does.
	IsLossless bool
	// HoldsMore says that the file has content which was not compared, as a camera's raw file, a scan of
	// several pages or a film with subtitles has. It is never called the same as another.
	HoldsMore bool
}

// File is a member of a group.
type File struct {
	ID string
	// Relation is to the group's first file, and is empty for that one. Signatures cannot tell more
	// than [fingerprint.Edited].
	Relation fingerprint.Relation
}

// Pair is two items that have something in common. A is the query of the evidence.
type Pair struct {
	A, B string
	fingerprint.Evidence
}

// Result is what [Sort] found.
type Result struct {
	// Groups are in order of their first file's ID, and the other files in order of theirs.
	Groups [][]File
	// Shared has the related pairs that are in no group together, in order of their IDs. Each item
	// adds only its few strongest, so that a template does not give a pair for every two files.
	Shared []Pair
}

// Sort groups the copies among items. Of several items with one ID, it takes the first.
func Sort(ctx context.Context, p profile.Profile, items []signature.Item, o Options) (Result, error) {
	if o.Radius == 0 {
		o.Radius = p.CopyDistance
	}
	return sort(ctx, p, items, o)
}

// Find is [Sort] with no pixels, and gives only the IDs of each group.
func Find(
	ctx context.Context, p profile.Profile, items []signature.Item, radius float64, each Each,
) ([][]string, error) {
	found, err := sort(ctx, p, items, Options{Radius: radius, Each: each})
	var groups [][]string
	for _, files := range found.Groups {
		ids := make([]string, len(files))
		for i, file := range files {
			ids[i] = file.ID
		}
		groups = append(groups, ids)
	}
	return groups, err
}

func sort(ctx context.Context, p profile.Profile, items []signature.Item, o Options) (Result, error) {
	if o.Each == nil {
		o.Each = InOrder
	}
	items = slices.Clone(items)
	slices.SortStableFunc(items, func(a, b signature.Item) int { return cmp.Compare(a.ID, b.ID) })
	items = slices.CompactFunc(items, func(a, b signature.Item) bool { return a.ID == b.ID })
	if p.Fingerprints() {
		if !evidence.Linked {
			return Result{}, evidence.ErrNotLinked
		}
		for _, it := range items {
			if err := p.Check(it); err != nil {
				return Result{}, fmt.Errorf("%s: %w", it.ID, err)
			}
		}
		return byEvidence(ctx, p, items, o)
	}
	groups, err := byDistance(ctx, p, items, o)
	var found Result
	for _, ids := range groups {
		files := []File{{ID: ids[0]}}
		for _, id := range ids[1:] {
			files = append(files, File{id, fingerprint.Edited})
		}
		found.Groups = append(found.Groups, files)
	}
	return found, err
}
