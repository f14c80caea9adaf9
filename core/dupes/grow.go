package dupes

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/evidence"
	"github.com/semblance/semblance/internal/overlay"
)

// member is an item with what is known of it beside another, which is its group's keeper.
type member struct {
	item int
	// relation is empty if it is no copy.
	relation fingerprint.Relation
	// evidence has the keeper as its query.
	evidence fingerprint.Evidence
	// pixels has the keeper as its first side. It is nil if either has none.
	pixels *overlay.Comparison
}

// grower makes the groups of one cluster.
type grower struct {
	*library
	ctx context.Context
	// err is the first failure. After it, nothing more is found to be a copy.
	err         error
	grouped     map[int]bool
	pictures    recent[*overlay.Picture]
	prints      recent[*overlay.Picture]
	queries     recent[*evidence.Query]
	soundtracks recent[*fingerprint.Fingerprint]
	// known remembers the comparisons that were made for the group in hand.
	known   map[[2]int]member
	overlay overlay.Workspace
}

func newGrower(ctx context.Context, l *library) *grower {
	g := &grower{library: l, ctx: ctx, grouped: map[int]bool{}}
	g.pictures = recent[*overlay.Picture]{limit: 32, load: func(item int) *overlay.Picture {
		return g.loadPicture(item, l.side)
	}}
	g.prints = recent[*overlay.Picture]{limit: 4, load: func(item int) *overlay.Picture {
		return g.loadPicture(item, printSide)
	}}
	g.soundtracks = recent[*fingerprint.Fingerprint]{limit: 2, load: g.loadSoundtrack}
	g.queries = recent[*evidence.Query]{limit: 4, load: func(item int) *evidence.Query {
		return evidence.Prepare(l.items[item].Fingerprint)
	}}
	return g
}

func (g *grower) loadPicture(item, side int) *overlay.Picture {
	if g.Pixels == nil || g.err != nil || g.stored[item].Kind() == fingerprint.Sound {
		return nil
	}
	img, err := g.Pixels(g.ctx, g.items[item].ID, side)
	g.err = err
	if err != nil || img == nil || img.Rect.Empty() {
		return nil
	}
	return overlay.NewPicture(img)
}

const (
	// mostSuccessions is how often a group is gathered again round a better keeper.
	mostSuccessions = 3
	// mostRivals is how many members are weighed against a keeper. Otherwise the frames of a fixed camera,
	// of which each is by chance a little better than the last, would all be compared many times.
	mostRivals = 256
)

// groups returns each group with its keeper first.
func (g *grower) groups(cluster []int) (groups [][]member, err error) {
	for _, seed := range cluster {
		for !g.grouped[seed] && g.err == nil {
			g.known = map[[2]int]member{}
			keeper, members := g.groupFrom(seed)
			g.grouped[keeper] = true
			if g.isCompilation(members) {
				continue
			}
			for _, m := range members {
				g.grouped[m.item] = true
			}
			groups = append(groups, append([]member{{item: keeper}}, members...))
		}
	}
	groups = g.withoutBridges(groups)
	for _, group := range groups {
		g.confirmSame(group)
	}
	return slices.DeleteFunc(groups, func(group []member) bool { return len(group) == 1 }), g.err
}

// groupFrom finds the best keeper among the copies of an item, and all the copies of that.
func (g *grower) groupFrom(seed int) (keeper int, members []member) {
	keeper = seed
	for range mostSuccessions {
		best := g.bestOf(keeper, g.gather(keeper, mostRivals))
		if best == keeper {
			break
		}
		keeper = best
	}
	members = g.gather(keeper, math.MaxInt)
	if len(members) <= mostRivals {
		return keeper, members
	}

	// One that was not weighed may still be plainly better.
	var rivals []member
	for _, m := range members[mostRivals:] {
		if len(rivals) < mostRivals && g.largerOf(keeper, m.item) < 0 {
			rivals = append(rivals, m)
		}
	}
	if best := g.bestOf(keeper, rivals); best != keeper {
		return best, g.gather(best, math.MaxInt)
	}
	return keeper, members
}

// gather returns up to so many copies of a keeper that are in no group yet. It follows links only from
// those, so the work is in proportion to the group.
func (g *grower) gather(keeper, most int) (members []member) {
	tried := map[int]bool{keeper: true}
	for waiting := []int{keeper}; len(waiting) > 0; waiting = waiting[1:] {
		for _, other := range g.links[waiting[0]] {
			if tried[other] || g.grouped[other] || len(members) == most {
				continue
			}
			tried[other] = true
			if m := g.compare(keeper, other); m.relation != "" {
				members = append(members, m)
				waiting = append(waiting, other)
			}
		}
	}
	return members
}

// bestOf returns the file that is most worth keeping.
func (g *grower) bestOf(keeper int, members []member) int {
	for _, m := range members {
		if m := g.compare(keeper, m.item); m.relation != "" && g.prefer(keeper, m) < 0 {
			keeper = m.item
		}
	}
	return keeper
}

func (g *grower) compare(keeper, item int) member {
	m, ok := g.known[[2]int{keeper, item}]
	if !ok {
		m = g.compareAfresh(keeper, item)
		g.known[[2]int{keeper, item}] = m
	}
	return m
}

func (g *grower) compareAfresh(keeper, item int) member {
	m := member{item: item}
	if g.err == nil {
		g.err = g.ctx.Err()
	}
	if g.err != nil {
		return m
	}
	m.evidence = g.queries.get(keeper).Compare(g.stored[item])
	if !g.isCopy(keeper, item, m.evidence) {
		// The marks that one side lacks may be among the other's spare ones.
		m.evidence = g.queries.get(item).Compare(g.stored[keeper]).Reversed()
	}
	if !g.isCopy(keeper, item, m.evidence) {
		return m
	}
	m.relation = m.evidence.Relation
	if g.stored[item].Kind() != fingerprint.Picture {
		return m
	}
	first, second := g.pictures.get(keeper), g.pictures.get(item)
	if first == nil || second == nil {
		m.relation = fingerprint.Edited
		return m
	}
	documents := isDocument(g.stored[keeper], m.evidence.QueryRegion) || isDocument(g.stored[item], m.evidence.Region)
	m.pixels = g.overlay.Compare(first, second, m.evidence, documents)
	m.relation = m.pixels.Relation
	if m.relation == fingerprint.Same {
		m.relation = g.judgePrint(keeper, item, documents)
	}
	return m
}

// isDocument reports whether little of a region is a photograph, and the rest lettering or flat artwork.
func isDocument(f fingerprint.Fingerprint, region fingerprint.Region) bool {
	const side = 8
	var balances [side * side]int // of marks of a photograph against others, for each cell
	for _, m := range f.All() {
		if holds(region, positionOf(m)) {
			cell := &balances[int(m.Y)*side/fingerprint.PositionSteps*side+int(m.X)*side/fingerprint.PositionSteps]
			if m.Graphic {
				*cell--
			} else {
				*cell++
			}
		}
	}
	var photo, graphic int
	for _, balance := range balances {
		photo += min(1, max(0, balance))
		graphic += min(1, max(0, -balance))
	}
	return 3*photo < graphic
}

// These are shares of a file that another covers.
const most, nearlyAll = 0.62, 0.9

// isCompilation reports whether a would-be keeper holds files that have nothing to do with each other, as a
// collage does. Crops and excerpts of an original are not such files. Pixels can tell a crop from a
// photo that was pasted in. The excerpts of a recording are taken to leave some of it out.
func (g *grower) isCompilation(members []member) bool {
	const mostParts, filled = 16, 0.8
	parts := slices.DeleteFunc(slices.Clone(members), func(m member) bool {
		isCrop := m.pixels != nil && !m.pixels.Sides[0].HasPastedIn && m.pixels.Sides[1].OwnContent < 0.02
		return isCrop || m.evidence.QueryCoverage > nearlyAll
	})
	slices.SortStableFunc(parts, func(a, b member) int {
		return cmp.Compare(b.evidence.QueryCoverage, a.evidence.QueryCoverage)
	})
	var apart []member
	var coverage float64
	for _, part := range parts[:min(len(parts), mostParts)] {
		if !slices.ContainsFunc(apart, func(other member) bool { return overlap(part.evidence, other.evidence) }) {
			apart = append(apart, part)
			coverage += part.evidence.QueryCoverage
		}
	}
	return len(apart) > 1 && (len(apart[0].evidence.Segments) == 0 || coverage > filled)
}

// overlap reports whether two files have the same part of the query.
func overlap(a, b fingerprint.Evidence) bool {
	for _, s := range a.Segments {
		for _, t := range b.Segments {
			common := min(s.QueryEnd, t.QueryEnd) - max(s.QueryStart, t.QueryStart)
			if common > min(s.QueryEnd-s.QueryStart, t.QueryEnd-t.QueryStart)/4 {
				return true
			}
		}
	}
	if len(a.Segments) > 0 {
		return false
	}
	return holds(a.QueryRegion, middleOf(b.QueryRegion)) || holds(b.QueryRegion, middleOf(a.QueryRegion))
}

// withoutBridges takes out of its group each file that is as much a copy of another group's keeper,
// and so of no one original: a collage of both, or an opening that both hold.
func (g *grower) withoutBridges(groups [][]member) [][]member {
	keeperOf := map[int]int{}
	for _, group := range groups {
		for _, m := range group {
			keeperOf[m.item] = group[0].item
		}
	}
	for i, group := range groups {
		g.known = map[[2]int]member{}
		others := slices.DeleteFunc(group[1:], func(m member) bool { return g.isBridge(m, keeperOf) })
		groups[i] = group[:1+len(others)]
	}
	return groups
}

func (g *grower) isBridge(m member, keeperOf map[int]int) bool {
	isCollage := m.evidence.Coverage < nearlyAll
	isOpening := len(m.evidence.Segments) > 0 && m.evidence.QueryCoverage < most
	if !isCollage && !isOpening {
		return false
	}
	links := g.links[m.item]
	for _, other := range links[:min(len(links), 4*mostCopies)] {
		keeper, ok := keeperOf[other]
		if !ok || keeper == keeperOf[m.item] {
			continue
		}
		rival := g.compare(keeper, m.item)
		if rival.relation == "" {
			continue
		}
		if isOpening && rival.evidence.Coverage > most || !overlap(m.evidence.Reversed(), rival.evidence.Reversed()) {
			return true
		}
	}
	return false
}
