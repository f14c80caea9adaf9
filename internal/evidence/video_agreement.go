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

var dissentShare = knob("VDISSENT", 0.2)

// dissents reports whether far fewer of q's marks agree than of the rest, where at least some number should have.
func (q quorum) dissents(rest quorum, least float64) bool {
	expected := float64(q.of) * rest.share()
	return expected >= least && float64(q.agreed) < dissentShare*expected
}

// zonesPerSide divides a frame each way.
const zonesPerSide = 4

func zoneOf(m fingerprint.Mark) int {
	const zone = fingerprint.PositionSteps / zonesPerSide
	return int(m.Y/zone)*zonesPerSide + int(m.X/zone)
}

// agreement says which marks agree, in one pair of frames or in several.
type agreement struct {
	frames int32
	// zones has the stored marks that lie within the query's frame.
	zones [zonesPerSide * zonesPerSide]quorum
	// moving has both sides' brief marks, and lasting the other stored ones.
	moving, lasting quorum
	// marks is the number that agree, with each shared out among the frames that it lasts through.
	marks float32
}

func (a *agreement) add(other *agreement) {
	a.frames += other.frames
	for i, zone := range other.zones {
		a.zones[i].add(zone)
	}
	a.moving.add(other.moving)
	a.lasting.add(other.lasting)
	a.marks += other.marks
}

// agreed is the number of stored marks that agree, summed over the frames.
func (a *agreement) agreed() (count int32) {
	for _, zone := range a.zones {
		count += zone.agreed
	}
	return count
}

var leastOverlap, movingSlack = knob("VOVERLAP", 0.6), knob("VMOVE", 0.08)

// count notes the marks of two aligned frames. It reports whether most of one frame lies within the other.
func (a *agreement) count(query, stored *frame, aligned alignment, f *frameAligner) bool {
	inQuery, inStored := aligned.members(query, stored)
	for _, p := range aligned.pairs {
		a.marks += 1 / float32(1+stored.points[p.stored].Span/track.LooksPerKey)
	}
	if !f.private {
		// The frames may be a moment apart, and then what moves is not quite in its place.
		for _, p := range f.alike {
			q, s := &query.points[p.query], &stored.points[p.stored]
			if isBrief(s.Mark) && int(p.unlikeness) <= frameSeed && aligned.apply(q.at).minus(s.at).squared() <= movingSlack*movingSlack {
				inQuery[p.query] = true
				inStored[p.stored] = true
			}
		}
	}

	a.frames = 1
	var storedWithin, queryWithin quorum
	back := aligned.inverse()
	for i := range stored.points {
		s := &stored.points[i]
		within := f.private || inStored[i] || query.holds(back.apply(s.at))
		storedWithin.note(within)
		if !within {
			continue
		}
		a.zones[zoneOf(s.Mark)].note(inStored[i])
		if !isBrief(s.Mark) {
			a.lasting.note(inStored[i])
		} else if !stored.nearEnd {
			a.moving.note(inStored[i])
		}
	}
	for i := 0; i < len(query.points) && !f.private; i++ {
		q := &query.points[i]
		within := stored.holds(aligned.apply(q.at))
		queryWithin.note(within)
		if within && !q.Spare && isBrief(q.Mark) && !query.nearEnd {
			a.moving.note(inQuery[i])
		}
	}
	return max(storedWithin.share(), queryWithin.share()) >= leastOverlap
}

func isBrief(m fingerprint.Mark) bool { return m.Span <= track.BriefSpan }

var leastSpread, leastMoving = knob("VSPREAD", 0.4), knob("VMOVING", 12)

// fillsFrame reports whether marks agree over much of the picture, and not only in a corner or round the edge.
func (a *agreement) fillsFrame() bool {
	const leastShare, leastInMiddle = 0.06, 4
	var spread, middle, rim quorum
	for i, zone := range a.zones {
		spread.of += zone.of
		if zone.share() >= leastShare {
			spread.agreed += zone.of
		}
		row, column := i/zonesPerSide, i%zonesPerSide
		if min(row, column) > 0 && max(row, column) < zonesPerSide-1 {
			middle.add(zone)
		} else {
			rim.add(zone)
		}
	}
	return spread.share() >= leastSpread && !middle.dissents(rim, leastInMiddle*float64(a.frames))
}

// isOtherAction reports whether the scene is the same, but what happens in it is not.
func (a *agreement) isOtherAction() bool { return a.moving.dissents(a.lasting, leastMoving) }

// hasSameAction reports whether enough that moves agrees to show that the moment is the same.
func (a *agreement) hasSameAction() bool {
	return float64(a.moving.agreed) >= leastMoving && !a.isOtherAction()
}
