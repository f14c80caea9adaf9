package copies

import (
	"cmp"
	"context"

	"github.com/semblance/semblance/core/dupes"
	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/internal/cores"
)

func (f *finder) compare(ctx context.Context, b *batch) (groups, shared []Group, err error) {
	found, err := dupes.Find(ctx, b.profile, b.items, *cmp.Or(f.Radius, &b.profile.CopyDistance), cores.Each)
	for _, ids := range found {
		var group Group
		group.add(f.files[ids[0]], "")
		for _, id := range ids[1:] {
			group.add(f.files[id], fingerprint.Edited)
		}
		groups = append(groups, group)
	}
	return groups, nil, err
}

// describe adds what the headers of the groups' files say.
func describe(ctx context.Context, groups []Group) error {
	return cores.Each(len(groups), func(i int) error {
		for j := range groups[i].Files {
			groups[i].Files[j].readHeader(ctx)
		}
		return ctx.Err()
	})
}

// readHeader adds nothing to an item that came from JSON, or whose file has gone since it was read.
func (f *File) readHeader(ctx context.Context) {
	found, err := media.Identify(ctx, f.source.Path)
	if err != nil {
		return
	}
	if !found.Is(profile.Image) {
		f.player = found.Kind
	}
	if size, err := found.Size(ctx); err == nil {
		f.Width, f.Height = size.X, size.Y
	}
}
