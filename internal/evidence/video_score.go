package evidence

import "github.com/semblance/semblance/internal/track"

// framePair is a frame of the query and a stored one, in which some marks agree.
type framePair struct {
	query, stored int // the frames' numbers
	// transform is not set for a private query.
	transform transform
	agreement
	variety variety
	// isPlain says that the marks have little variety, but most of them agree just where they are.
	isPlain bool
	// score compares this pair with others of the same query frame.
	score float64
	// confidence runs from near 0, where the marks that agree are barely too many for chance, to 1.
	confidence float64
}

// alignedFrames is two frames with their alignment, on the way to a [framePair].
type alignedFrames struct {
	query, stored *frame
	alignment
	// placed is false for a private query, which has no transform.
	placed bool
	// inQuery and inStored say which points agree.
	inQuery, inStored []bool
}

func newAlignedFrames(query, stored *frame, a alignment, placed bool) *alignedFrames {
	f := &alignedFrames{
		query: query, stored: stored, alignment: a, placed: placed,
		inQuery: make([]bool, len(query.points)), inStored: make([]bool, len(stored.points)),
	}
	for _, p := range a.pairs {
		f.join(p)
	}
	return f
}

func (f *alignedFrames) join(p pair) {
	f.inQuery[p.query] = true
	f.inStored[p.stored] = true
}

// missOf is the square of the distance between the marks of a pair.
func (f *alignedFrames) missOf(p pair) float64 {
	return f.apply(f.query.points[p.query].at).minus(f.stored.points[p.stored].at).squared()
}

// joinMoved also joins moving marks that are only near their places: the frames may be a moment apart.
func (f *alignedFrames) joinMoved(alike []pair) {
	const movingSlack = 0.08
	for _, p := range alike {
		isFree := !f.inStored[p.stored] && p.mirrored == f.mirrors() && f.stored.points[p.stored].Moving
		if isFree && int(p.unlikeness) <= frameSeed && f.missOf(p) <= movingSlack*movingSlack {
			f.join(p)
			f.pairs = append(f.pairs, p)
		}
	}
}

// agreement also reports whether most of one frame lies within the other.
func (f *alignedFrames) agreement() (a agreement, overlapping bool) {
	const leastOverlap = 0.6
	a = agreement{frames: 1, placed: f.placed}
	storedWithin := f.countStored(&a)
	queryWithin := f.countQuery(&a)
	return a, max(storedWithin, queryWithin) >= leastOverlap
}

// countStored returns the share of the stored marks that lie within the query's frame.
func (f *alignedFrames) countStored(a *agreement) float64 {
	var within quorum
	back := f.inverse()
	for i := range f.stored.points {
		s, agreed := &f.stored.points[i], f.inStored[i]
		isWithin := agreed || !f.placed || f.query.holds(back.apply(s.at))
		within.note(isWithin)
		if !isWithin {
			continue
		}
		a.zones.note(s.Mark, agreed)
		if agreed {
			a.marks += 1 / float32(1+s.Span/track.LooksPerKey)
			a.graphic += int32(count(s.Graphic))
		}
		if isLasting(s.Mark) {
			a.lasting.note(agreed)
		} else if s.Moving {
			a.moving.note(agreed)
		}
	}
	return within.share()
}

// countQuery returns the share of the query's marks that lie within the stored frame.
func (f *alignedFrames) countQuery(a *agreement) float64 {
	if !f.placed {
		return 0
	}
	var within, lasting quorum
	var moving int32
	for i := range f.query.points {
		q := &f.query.points[i]
		isWithin := f.stored.holds(f.apply(q.at))
		within.note(isWithin)
		if isWithin && !q.Spare {
			lasting.note(isLasting(q.Mark))
		}
		moving += int32(count(isWithin && q.Moving))
	}
	// What moves in the query should have been stored too, or at least one mark in a few.
	// But in a copy that was filmed by hand everything moves, whatever the original does.
	if lasting.share() > 0.5 {
		const few = 3
		a.moving.of = max(a.moving.of, moving/few)
	}
	return within.share()
}

const (
	// A pair is worth half if its marks are stillMiss apart, or movingMiss if they are of something that moves.
	stillMiss, movingMiss = 0.006, 0.02
	// A moving mark that agrees is worth movingWorth others, and one of the query's that does not costs missedWorth.
	movingWorth, missedWorth = 3, 0.2
	// A score gains centredBonus if the middles of the frames meet, and half of that if they are centredMiss apart.
	centredBonus, centredMiss = 0.3, 0.02
)

// closeness falls from 1, to a half where a distance is halfway. It takes the distance's square.
func closeness(squared, halfway float64) float64 { return 1 / (1 + squared/(halfway*halfway)) }

// score is about the share of the marks that agree closely. Moving ones count for more, as they tell the time.
func (f *alignedFrames) score() float64 {
	var agreeing float64
	for _, p := range f.pairs {
		likeness := 1 - float64(p.unlikeness)/float64(frameAlike+3)
		worth := likeness * likeness
		near := stillMiss
		if f.stored.points[p.stored].Moving && (f.query.points[p.query].Moving || f.query.isStill) {
			worth *= movingWorth
			near = movingMiss
		}
		if f.placed {
			worth *= closeness(f.missOf(p), near)
		}
		agreeing += worth
	}
	possible := float64(len(f.stored.points))
	for i := range f.query.points {
		if f.query.points[i].Moving && !f.inQuery[i] {
			possible += missedWorth
		}
	}
	if !f.placed {
		return agreeing / possible
	}
	// Most edits keep the middle in the middle. As a camera pans, that is true only at the right moment.
	offCentre := f.apply(f.query.middle()).minus(f.stored.middle()).squared()
	return agreeing / possible * (1 + centredBonus*closeness(offCentre, centredMiss))
}

func (p *picture) middle() vector { return vector{p.corner.x / 2, p.corner.y / 2} }
