// Package dupes groups the copies in a collection.
//
// Each group has a centre that every member is a copy of. Being near another member is
// not enough, so a chain of small edits cannot join two unrelated items.
package dupes

import (
	"cmp"
	"context"
	"hash/maphash"
	"maps"
	"slices"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

// Each calls do for 0 to n−1, in any order or all at once, and returns the first error.
type Each func(n int, do func(i int) error) error

// InOrder is the [Each] of a host with one thread.
func InOrder(n int, do func(i int) error) (err error) {
	for i := 0; i < n && err == nil; i++ {
		err = do(i)
	}
	return err
}

// Find returns the groups of items that lie within radius of a centre, by one indexed
// search for each. A group lists its centre first; groups are in order of that ID.
func Find(ctx context.Context, p profile.Profile, items []signature.Item, radius float64, each Each) ([][]string, error) {
	distinct, twins := mergeIdentical(items)
	c, err := collection.New(p, nil)
	if err != nil {
		return nil, err
	}
	// A pair that matches by a stored part is found from its other side. Without the parts, the
	// index of many pictures still fits the processor's cache.
	err = each(len(distinct), func(i int) error {
		whole := distinct[i]
		whole.Windows = slices.DeleteFunc(slices.Clone(whole.Windows), func(w signature.Window) bool { return w.Part })
		return c.Put(whole)
	})
	if err := cmp.Or(err, c.Maintain(ctx)); err != nil {
		return nil, err
	}
	answers := make([]collection.Answer, len(distinct))
	err = each(len(distinct), func(i int) (err error) {
		answers[i], err = c.Search(ctx, collection.Query{Item: distinct[i], Radius: &radius})
		return err
	})
	if err != nil {
		return nil, err
	}
	near := make(map[string]map[string]float64, len(distinct))
	for _, it := range distinct {
		near[it.ID] = map[string]float64{}
	}
	for i, answer := range answers {
		for _, r := range answer.Results {
			if id := distinct[i].ID; r.ID != id {
				if d, ok := near[id][r.ID]; !ok || r.Distance < d {
					near[id][r.ID], near[r.ID][id] = r.Distance, r.Distance
				}
			}
		}
	}
	return group(near, twins, radius), nil
}

// mergeIdentical keeps one item of each set with equal signatures, so that a thousand
// blank pictures cost one search and not a million distances.
func mergeIdentical(items []signature.Item) (distinct []signature.Item, twins map[string][]string) {
	items = slices.SortedFunc(slices.Values(items), func(a, b signature.Item) int { return cmp.Compare(a.ID, b.ID) })
	items = slices.CompactFunc(items, func(a, b signature.Item) bool { return a.ID == b.ID })
	twins = map[string][]string{}
	seed, byHash := maphash.MakeSeed(), map[uint64]signature.Item{}
	var form []byte
	for _, it := range items {
		form = signature.AppendItem(form[:0], signature.Item{Windows: it.Windows})
		hash := maphash.Bytes(seed, form)
		if first, ok := byHash[hash]; ok {
			twins[first.ID] = append(twins[first.ID], it.ID)
		} else {
			byHash[hash], distinct = it, append(distinct, it)
		}
	}
	return distinct, twins
}

// group makes centres of the items that are closest to most others, and gives every
// other item to the first centre that it is a copy of.
func group(near map[string]map[string]float64, twins map[string][]string, radius float64) (groups [][]string) {
	ids, closeness := slices.Sorted(maps.Keys(near)), map[string]float64{}
	for _, id := range ids {
		for _, other := range slices.Sorted(maps.Keys(near[id])) {
			closeness[id] += 1 + 2*radius - near[id][other]
		}
	}
	centreOf := map[string]string{}
	for _, id := range slices.SortedStableFunc(slices.Values(ids), func(a, b string) int { return cmp.Compare(closeness[b], closeness[a]) }) {
		if _, taken := centreOf[id]; taken {
			continue
		}
		centreOf[id] = id
		for other := range near[id] {
			if _, taken := centreOf[other]; !taken {
				centreOf[other] = id
			}
		}
	}
	members := map[string][]string{}
	for _, id := range ids {
		if centre := centreOf[id]; id != centre {
			members[centre] = append(members[centre], id)
		}
		members[centreOf[id]] = append(members[centreOf[id]], twins[id]...)
	}
	for _, centre := range ids {
		if slices.Sort(members[centre]); len(members[centre]) > 0 {
			groups = append(groups, append([]string{centre}, members[centre]...))
		}
	}
	return groups
}
