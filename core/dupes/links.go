package dupes

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/evidence"
)

const (
	// postingsPerWord is how many of a word's postings in the index an item reads. Without a limit, files
	// that have the same template or camera would each read all the others.
	postingsPerWord = 48
	// An item is compared with its likeliest candidates until it has found mostCopies copies, or as many
	// as mostOthers that are not. A larger group is still joined up, through its other members.
	mostCopies, mostOthers = 4, 5
)

// library is the items, in order of ID, with what their fingerprints say of each other.
type library struct {
	Options
	// side is the longer side of the pictures that the items were made from, at most.
	side   int
	items  []signature.Item
	stored []fingerprint.Fingerprint
	// links lists, for each item, some that it is likely to be a copy of. Each link is listed at both ends.
	links [][]int
	// related has the pairs that were found from each item, if the caller wants those.
	related [][]relatedPair
}

type relatedPair struct {
	other int
	fingerprint.Evidence
}

func byEvidence(ctx context.Context, p profile.Profile, items []signature.Item, o Options) (Result, error) {
	l, err := newLibrary(ctx, items, o)
	if err != nil {
		return Result{}, err
	}
	l.side = p.LongestSide()
	clusters := l.clusters()
	groups := make([][][]member, len(clusters))
	err = o.Each(len(clusters), func(i int) (err error) {
		groups[i], err = newGrower(ctx, l).groups(clusters[i])
		return err
	})
	if err != nil {
		return Result{}, err
	}
	return l.result(slices.Concat(groups...)), nil
}

func newLibrary(ctx context.Context, items []signature.Item, o Options) (*library, error) {
	n := len(items)
	l := &library{Options: o, items: items}
	l.stored = make([]fingerprint.Fingerprint, n)
	for i, it := range items {
		var err error
		l.stored[i], err = it.Fingerprint.Stored()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", it.ID, signature.Invalid("fingerprint", "%v", err))
		}
	}
	index := evidence.Build(n, func(i int) (uint64, fingerprint.Fingerprint) { return uint64(i), l.stored[i] })
	l.links = make([][]int, n)
	l.related = make([][]relatedPair, n)
	if err := o.Each(n, func(i int) error { return l.link(ctx, index, i) }); err != nil {
		return nil, err
	}
	for i, found := range slices.Clone(l.links) {
		for _, other := range found {
			l.links[other] = append(l.links[other], i)
		}
	}
	for i := range l.links {
		slices.Sort(l.links[i])
		l.links[i] = slices.Compact(l.links[i])
	}
	return l, nil
}

// link finds some copies of one item.
func (l *library) link(ctx context.Context, index evidence.Index, item int) error {
	query := evidence.Prepare(l.items[item].Fingerprint)
	candidates, err := index.Likeliest(ctx, query, uint64(item), postingsPerWord, mostCopies+mostOthers)
	if err != nil {
		return err
	}
	others := 0
	for _, key := range candidates {
		if len(l.links[item]) == mostCopies || others == mostOthers {
			break
		}
		e := query.Compare(l.stored[key])
		if l.isCopy(item, int(key), e) {
			l.links[item] = append(l.links[item], int(key))
		} else {
			others++
		}
		if l.Shared && e.Relation != "" {
			l.related[item] = append(l.related[item], relatedPair{int(key), e})
		}
	}
	return nil
}

// isCopy asks more of two pictures than a search does, which is content to find one photo in both.
func (l *library) isCopy(query, item int, e fingerprint.Evidence) bool {
	if !e.Relation.IsCopy() || e.Distance > l.Radius {
		return false
	}
	isRecording := len(e.Segments) > 0
	return isRecording || holdsMostOfOne(l.stored[query], l.stored[item], e)
}

// clusters returns the sets of items that links join. No group spans two of them.
func (l *library) clusters() (clusters [][]int) {
	seen := make([]bool, len(l.items))
	for first := range l.items {
		if seen[first] || len(l.links[first]) == 0 {
			continue
		}
		seen[first] = true
		cluster := []int{first}
		for i := 0; i < len(cluster); i++ {
			for _, other := range l.links[cluster[i]] {
				if !seen[other] {
					seen[other] = true
					cluster = append(cluster, other)
				}
			}
		}
		clusters = append(clusters, cluster)
	}
	return clusters
}

func (l *library) result(groups [][]member) (r Result) {
	slices.SortFunc(groups, func(a, b []member) int { return cmp.Compare(a[0].item, b[0].item) })
	keeperOf := make([]int, len(l.items))
	for i := range keeperOf {
		keeperOf[i] = i
	}
	for _, group := range groups {
		slices.SortFunc(group[1:], func(a, b member) int { return cmp.Compare(a.item, b.item) })
		files := make([]File, len(group))
		for i, m := range group {
			files[i] = File{l.items[m.item].ID, m.relation}
			keeperOf[m.item] = group[0].item
		}
		r.Groups = append(r.Groups, files)
	}
	r.Shared = l.sharedPairs(keeperOf)
	return r
}

// sharedPairs returns the related pairs that were not grouped. Whatever their fingerprints said,
// they were found not to be copies of one original.
func (l *library) sharedPairs(keeperOf []int) (pairs []Pair) {
	for item, related := range l.related {
		for _, p := range related {
			if keeperOf[item] == keeperOf[p.other] {
				continue
			}
			if p.Relation.IsCopy() {
				p.Relation = fingerprint.Shares
				p.Distance += fingerprint.CopyDistance
			}
			if item < p.other {
				pairs = append(pairs, Pair{l.items[item].ID, l.items[p.other].ID, p.Evidence})
			} else {
				pairs = append(pairs, Pair{l.items[p.other].ID, l.items[item].ID, p.Reversed()})
			}
		}
	}
	slices.SortFunc(pairs, func(a, b Pair) int {
		return cmp.Or(cmp.Compare(a.A, b.A), cmp.Compare(a.B, b.B), cmp.Compare(a.Distance, b.Distance))
	})
	return slices.CompactFunc(pairs, func(a, b Pair) bool { return a.A == b.A && a.B == b.B })
}
