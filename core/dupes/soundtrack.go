package dupes

import (
	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/evidence"
)

// With under fewestSoundMarks, a soundtrack is silence or a steady hum.
const fewestSoundMarks = 40

// loadSoundtrack returns nil if it is not known what a video sounds like.
func (g *grower) loadSoundtrack(item int) *fingerprint.Fingerprint {
	if g.Sound == nil || g.err != nil {
		return nil
	}
	sound, err := g.Sound(g.ctx, g.items[item].ID)
	g.err = err
	return sound
}

// hear calls a video edited if it looks the same as its keeper, but is dubbed or muted. A video's
// fingerprint holds only its frames, and people delete what is called the same.
func (g *grower) hear(group []member) {
	keeper := group[0].item
	if g.stored[keeper].Kind() != fingerprint.Video {
		return
	}
	for i, m := range group {
		if m.relation == fingerprint.Same && !soundAlike(g.soundtracks.get(keeper), g.soundtracks.get(m.item)) {
			group[i].relation = fingerprint.Edited
		}
	}
}

func soundAlike(a, b *fingerprint.Fingerprint) bool {
	switch {
	case a == nil || b == nil:
		return false
	case max(a.Len(), b.Len()) < fewestSoundMarks:
		return true
	case a.IsZero() || b.IsZero():
		return false
	}
	stored, err := b.Stored()
	return err == nil && evidence.Prepare(*a).Compare(stored).Relation == fingerprint.Same
}
