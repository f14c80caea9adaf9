package evidence

import (
	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/track"
)

// Marks can agree in two frames that are not copies: those of a channel's logo, of a patterned border, or of a
// fixed camera's backdrop. How many agree does not tell, since a rough copy may keep fewer. Which of them do tells.

// quorum counts marks that could have agreed, and those of them that did.
type quorum struct{ agreed, of int32 }

func (q *quorum) note(agreed bool) {
	q.of++
	if agreed {
		q.agreed++
	}
}

func (q *quorum) add(other quorum) {
	q.agreed += other.agreed
	q.of += other.of
}

func (q quorum) share() float64 { return float64(q.agreed) / float64(max(1, q.of)) }

// dissents reports whether far fewer of q's marks agree than of the rest, where at least some number should have.
func (q quorum) dissents(rest quorum, least float64) bool {
	const dissentShare = 0.2
	expected := float64(q.of) * rest.share()
	return expected >= least && float64(q.agreed) < dissentShare*expected
}

// zonesPerSide divides a frame each way.
const zonesPerSide = 4

// zones has a quorum for each part of a frame, row by row.
type zones [zonesPerSide * zonesPerSide]quorum

func (z *zones) note(m fingerprint.Mark, agreed bool) {
	const side = fingerprint.PositionSteps / zonesPerSide
	z[m.Y/side*zonesPerSide+m.X/side].note(agreed)
}

func (z *zones) total() (all quorum) {
	for _, zone := range z {
		all.add(zone)
	}
	return all
}

// below is the share of the marks that lie in zones where less than some share agree.
func (z *zones) below(share float64) float64 {
	var marks int32
	for _, zone := range z {
		if zone.share() < share {
			marks += zone.of
		}
	}
	return float64(marks) / float64(max(1, z.total().of))
}

// usualShare is the share of marks that agree round a mark that does.
func (z *zones) usualShare() float64 {
	var sum float64
	for _, zone := range z {
		sum += float64(zone.agreed) * zone.share()
	}
	return sum / float64(max(1, z.total().agreed))
}

func (z *zones) middleAndRim() (middle, rim quorum) {
	for i, zone := range z {
		row, column := i/zonesPerSide, i%zonesPerSide
		if min(row, column) > 0 && max(row, column) < zonesPerSide-1 {
			middle.add(zone)
		} else {
			rim.add(zone)
		}
	}
	return middle, rim
}

// agreement says which marks agree, in one pair of frames or in several.
type agreement struct {
	frames int32
	// placed is false for a private query.
	placed bool
	// zones has the stored marks that lie within the query's frame.
	zones zones
	// moving has both sides' marks of what moves, and lasting the stored marks that stay a while.
	moving, lasting quorum
	// graphic is the number of stored marks that agree and lie in lettering or flat artwork.
	graphic int32
	// marks is the number that agree, with each shared out among the frames that it lasts through.
	marks float32
}

func (a *agreement) add(other *agreement) {
	a.frames += other.frames
	a.placed = other.placed
	for i, zone := range other.zones {
		a.zones[i].add(zone)
	}
	a.moving.add(other.moving)
	a.lasting.add(other.lasting)
	a.graphic += other.graphic
	a.marks += other.marks
}

// agreed is the number of stored marks that agree, summed over the frames.
func (a *agreement) agreed() int32 { return a.zones.total().agreed }

func isLasting(m fingerprint.Mark) bool { return m.Span > track.BriefSpan }

const (
	// chanceShare of a zone's marks may agree when it shows something else.
	chanceShare = 0.06
	// leastMoving marks are needed to say whether the action is the same.
	leastMoving = 12
)

// isWholePicture reports whether marks agree over much of the picture, and not only in a corner or round the edge.
func (a *agreement) isWholePicture() bool {
	if a.isCard() {
		return a.isWholeCard()
	}
	const mostEmpty, leastInMiddle = 0.6, 4
	middle, rim := a.zones.middleAndRim()
	return a.zones.below(chanceShare) <= mostEmpty && !middle.dissents(rim, leastInMiddle*float64(a.frames))
}

// isWholeCard is strict, since cards of one style differ only in some words. The better the rest agrees,
// the less of a card may be put down to a rough copy.
func (a *agreement) isWholeCard() bool {
	// Without places, the letters of one word agree with those of any other.
	const leastUnplaced = 0.8
	if !a.placed && a.zones.total().share() < leastUnplaced {
		return false
	}
	const leastUsual, poorShare = 0.5, 0.7
	const poorInClean, poorInRough = 0.05, 0.7
	usual := a.zones.usualShare()
	return usual >= leastUsual && a.zones.below(poorShare*usual) <= poorInClean+poorInRough*(1-usual)
}

// isConfined reports whether a single frame agrees in too small a part for its neighbours to vouch for it.
// The better that part agrees, the more it says that the rest does not.
func (a *agreement) isConfined() bool {
	const mostEmpty, mostMissed = 0.7, 20
	empty := a.zones.below(chanceShare)
	missed := empty * float64(a.zones.total().of) * a.zones.usualShare()
	return empty > mostEmpty || empty > 0.5 && missed > mostMissed
}

// isCard reports whether what agrees is lettering or artwork that does not move, as in a title or a slide.
func (a *agreement) isCard() bool {
	const leastGraphic, mostMoving = 0.75, 0.05
	all := a.zones.total()
	return float64(a.graphic) >= leastGraphic*float64(all.agreed) && float64(a.moving.of) <= mostMoving*float64(all.of)
}

// isOtherAction reports whether the scene is the same, but what happens in it is not.
func (a *agreement) isOtherAction() bool { return a.moving.dissents(a.lasting, leastMoving) }

// hasSameAction reports whether enough that moves agrees to show that the moment is the same.
func (a *agreement) hasSameAction() bool {
	return a.moving.agreed >= leastMoving && !a.isOtherAction()
}
