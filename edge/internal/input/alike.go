package input

import (
	"context"
	"errors"
	"fmt"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/choice"
	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/media"
)

// ErrReported ends a command whose errors are on the console already.
var ErrReported = errors.New("the errors have been reported")

// LoadAlike returns one item for each path, and the profile that they share. Media is extracted
// with the profile of a signature beside it, unless the flags say otherwise.
func LoadAlike(
	ctx context.Context, c *console.Console, flags choice.Flags, paths ...string,
) (items []signature.Item, p profile.Profile, err error) {
	items = make([]signature.Item, len(paths))
	base := profile.Default
	if kind := sharedKind(ctx, paths); kind != "" {
		base = func(profile.Media) profile.Profile { return profile.Default(kind) }
	}
	for _, wantJSON := range []bool{true, false} {
		for i, path := range paths {
			if IsJSON(path) != wantJSON {
				continue
			}
			choose, err := flags.Chooser(base)
			if err != nil {
				return nil, p, err
			}
			items[i], err = loadOne(ctx, &Loader{Console: c, Choose: choose, Name: Absolute}, path)
			if err != nil {
				return nil, p, err
			}
			known, err := profile.Of(items[i].Profile)
			if err == nil && wantJSON && known.Media() != profile.Custom {
				flags = flags.Beside(known)
				base = func(profile.Media) profile.Profile { return known }
			}
		}
	}
	first, last := items[0], items[len(items)-1]
	if first.Profile != last.Profile {
		return nil, p, signature.Mismatch(first.Profile, last.Profile)
	}
	p, err = flags.OfSignature(first.Profile)
	return items, p, err
}

// sharedKind returns the kind under which a still can be compared with an animation or a video, if
// that is what the paths are.
func sharedKind(ctx context.Context, paths []string) profile.Media {
	if len(paths) != 2 || IsJSON(paths[0]) || IsJSON(paths[1]) {
		return ""
	}
	// A file that cannot be identified has no kind, and is reported when it is loaded.
	first, _ := media.Identify(ctx, paths[0])
	second, _ := media.Identify(ctx, paths[1])
	switch {
	case first.Kind == second.Kind:
		return ""
	case first.Is(profile.Image) && second.Is(profile.Image):
		return profile.Image
	case first.Kind == profile.Image && second.Kind == profile.Video:
		return profile.Video
	}
	return ""
}

func loadOne(ctx context.Context, l *Loader, path string) (signature.Item, error) {
	var items []signature.Item
	err := l.Load(ctx, []string{path}, func(it Loaded) error {
		items = append(items, it.Item)
		if len(items) > 1 {
			return fmt.Errorf("%s holds more than one item", path)
		}
		return nil
	})
	switch {
	case err != nil:
		return signature.Item{}, err
	case len(l.Console.Failures()) > 0:
		return signature.Item{}, ErrReported
	case len(items) == 0:
		return signature.Item{}, fmt.Errorf("%s holds no item", path)
	}
	return items[0], nil
}
