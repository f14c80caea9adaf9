package copies

import (
	"context"
	"errors"
	"image"
	"math"
	"os"
	"sync"

	"github.com/semblance/semblance/core/dupes"
	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/internal/cores"
)

// compare groups the items of one profile.
func (f *finder) compare(ctx context.Context, b *batch) (groups, shared []Group, err error) {
	options := dupes.Options{
		Shared: f.WithShared, Each: cores.Each, Facts: f.factsOf, Pixels: f.pixelsFor(b.profile), Sound: f.soundOf,
	}
	if f.Radius != nil {
		options.Radius = *f.Radius
		if options.Radius == 0 { // which would mean the profile's
			options.Radius = math.SmallestNonzeroFloat64
		}
	}
	found, err := dupes.Sort(ctx, b.profile, b.items, options)
	if err != nil {
		return nil, nil, err
	}
	for _, files := range found.Groups {
		var group Group
		for _, file := range files {
			group.add(f.files[file.ID], file.Relation)
		}
		groups = append(groups, group)
	}
	for _, related := range found.Shared {
		var pair Group
		pair.add(f.files[related.A], "")
		pair.add(f.files[related.B], fingerprint.Shares)
		shared = append(shared, pair)
	}
	return groups, shared, nil
}

func (f *finder) factsOf(id string) dupes.Facts {
	file := f.files[id]
	h := file.header()
	return dupes.Facts{
		Width: h.size.X, Height: h.size.Y, Bytes: file.Bytes, Modified: file.source.Modified,
		IsLossless: h.isLossless, HoldsMore: h.holdsMore,
	}
}

// unchangedPath returns the path from which an item can be read again. An item that came from JSON has
// none, nor has one whose file has gone or changed, so neither can be called the same as another.
func (f *finder) unchangedPath(id string) (path string, ok bool) {
	source := f.files[id].source
	info, err := os.Stat(source.Path)
	return source.Path, err == nil && media.SourceOf(source.Path, info) == source
}

func (f *finder) pixelsFor(p profile.Profile) func(context.Context, string, int) (*image.NRGBA, error) {
	extractors := sync.Pool{New: func() any { return new(media.Extractor) }}
	return func(ctx context.Context, id string, side int) (*image.NRGBA, error) {
		path, ok := f.unchangedPath(id)
		if !ok {
			return nil, ctx.Err()
		}
		extractor := extractors.Get().(*media.Extractor)
		defer extractors.Put(extractor)
		if p.Media() == profile.Image {
			return extractor.ReadPictureWithin(ctx, path, side)
		}
		frame, _ := extractor.Representative(ctx, path) // without one, the video is not called the same
		return frame, ctx.Err()
	}
}

func (f *finder) soundOf(ctx context.Context, id string) (*fingerprint.Fingerprint, error) {
	path, ok := f.unchangedPath(id)
	if !ok {
		return nil, ctx.Err()
	}
	found, err := media.Identify(ctx, path)
	if err != nil {
		return nil, ctx.Err()
	}
	if !found.Serves(profile.Audio) {
		return new(fingerprint.Fingerprint), nil // an animation
	}
	it, err := new(media.Extractor).Item(ctx, found, copyProfile(profile.Audio))
	if err != nil && !errors.Is(err, media.ErrNoSound) {
		return nil, ctx.Err() // a soundtrack that cannot be read may be any
	}
	return &it.Fingerprint, nil
}

// header is what the start of a file says of it.
type header struct {
	size image.Point
	// player is the kind of player that the file needs, if it is no picture.
	player profile.Media

	isLossless, holdsMore bool
}

// readHeader takes the kind that the file was read as. It gives nothing for an item that came from JSON,
// or whose file has gone.
func readHeader(ctx context.Context, path string, readAs profile.Media) (h header) {
	found, err := media.Identify(ctx, path)
	if err != nil {
		return h
	}
	h.isLossless = found.IsLossless()
	h.holdsMore = found.HoldsMore(ctx, readAs)
	if !found.Is(profile.Image) {
		h.player = found.Kind
	}
	if size, err := found.Size(ctx); err == nil {
		h.size = size
	}
	return h
}

// addDimensions completes the files of some groups.
func addDimensions(ctx context.Context, groups []Group) error {
	var files []*File
	for _, group := range groups {
		for i := range group.Files {
			files = append(files, &group.Files[i])
		}
	}
	return cores.Each(len(files), func(i int) error {
		size := files[i].header().size
		files[i].Width, files[i].Height = size.X, size.Y
		return ctx.Err()
	})
}
