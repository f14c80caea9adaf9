package copies

import (
	"context"
	"sync"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/internal/cores"
)

// checkSoundtracks calls a video edited if it looks the same as its group's first, but is dubbed or
// muted. A video's fingerprint holds only its frames, and people delete what is called the same.
func checkSoundtracks(ctx context.Context, groups []Group) error {
	p := copyProfile(profile.Audio)
	return cores.Each(len(groups), func(i int) error {
		var extractor media.Extractor
		soundOf := func(f File) signature.Item {
			it, _ := extractor.File(ctx, f.source.Path, p) // a video with no sound gives no marks
			return it
		}
		files := groups[i].Files
		first := sync.OnceValue(func() signature.Item { return soundOf(files[0]) })
		for j, f := range files {
			if f.Relation == fingerprint.Same && !soundAlike(first(), soundOf(f), p) {
				files[j].Relation = fingerprint.Edited
			}
		}
		return ctx.Err()
	})
}

// With under fewestSoundMarks, a soundtrack is silence or a steady hum.
const fewestSoundMarks = 40

func soundAlike(a, b signature.Item, p profile.Profile) bool {
	if max(a.Fingerprint.Len(), b.Fingerprint.Len()) < fewestSoundMarks {
		return true
	}
	result, err := refine.Compare(a, b, p, refine.SQFD)
	return err == nil && result.Evidence.Relation == fingerprint.Same
}
