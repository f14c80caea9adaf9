package dupes

import (
	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/evidence"
	"github.com/semblance/semblance/internal/overlay"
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

// confirmSame calls a file edited unless all that it and its keeper hold has been found alike. People delete
// what is called the same.
func (g *grower) confirmSame(group []member) {
	keeper := group[0].item
	for i, m := range group {
		if m.relation == fingerprint.Same && !g.canStandIn(keeper, m.item) {
			group[i].relation = fingerprint.Edited
		}
	}
}

func (g *grower) canStandIn(keeper, item int) bool {
	if g.factsOf(keeper).HoldsMore || g.factsOf(item).HoldsMore {
		return false
	}
	if g.stored[keeper].Kind() != fingerprint.Video {
		return true
	}
	// A video's fingerprint has neither colours nor sound.
	first, second := g.pictures.get(keeper), g.pictures.get(item)
	if first == nil || second == nil || !overlay.HaveSameColours(first, second) {
		return false
	}
	return soundAlike(g.soundtracks.get(keeper), g.soundtracks.get(item))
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
