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

// byDistance returns the groups of items that lie within radius of a centre, by one indexed
// search for each. A group lists its centre first; groups are in order of that ID.
func byDistance(ctx context.Context, p profile.Profile, items []signature.Item, o Options) ([][]string, error) {
	distinct, twins := mergeIdentical(items)
	c, err := collectWholes(ctx, p, distinct, o.Each)
	if err != nil {
		return nil, err
	}
	answers := make([]collection.Answer, len(distinct))
	err = o.Each(len(distinct), func(i int) (err error) {
		answers[i], err = c.Search(ctx, collection.Query{Item: distinct[i], Radius: &o.Radius})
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
		id := distinct[i].ID
		for _, r := range answer.Results {
			known, ok := near[id][r.ID]
			if r.ID != id && (!ok || r.Distance < known) {
				near[id][r.ID], near[r.ID][id] = r.Distance, r.Distance
			}
		}
	}
	return groupRoundCentres(near, twins, o.Radius), nil
}

// collectWholes leaves out the windows that show part of a picture. A pair that matches by one is found
// from its other side, and without them the index of many pictures still fits the processor's cache.
func collectWholes(
	ctx context.Context, p profile.Profile, items []signature.Item, each Each,
) (*collection.Collection, error) {
	c, err := collection.New(p, nil)
	if err != nil {
		return nil, err
	}
	err = each(len(items), func(i int) error {
		whole := items[i]
		whole.Windows = slices.DeleteFunc(slices.Clone(whole.Windows), func(w signature.Window) bool { return w.Part })
		return c.Put(whole)
	})
	if err != nil {
		return nil, err
	}
	return c, c.Maintain(ctx)
}

// mergeIdentical keeps one item of each set with equal signatures, so that a thousand
// blank pictures cost one search and not a million distances.
func mergeIdentical(items []signature.Item) (distinct []signature.Item, twins map[string][]string) {
	twins = map[string][]string{}
	seed, byHash := maphash.MakeSeed(), map[uint64]signature.Item{}
	var form []byte
	for _, it := range items {
		form = signature.AppendItem(form[:0], signature.Item{Windows: it.Windows})
		hash := maphash.Bytes(seed, form)
		if first, ok := byHash[hash]; ok {
			twins[first.ID] = append(twins[first.ID], it.ID)
		} else {
			byHash[hash] = it
			distinct = append(distinct, it)
		}
	}
	return distinct, twins
}

// groupRoundCentres makes centres of the items that are closest to most others, and gives every
// other item to the first centre that it is a copy of.
func groupRoundCentres(near map[string]map[string]float64, twins map[string][]string, radius float64) [][]string {
	ids := slices.Sorted(maps.Keys(near))
	closeness := map[string]float64{}
	for _, id := range ids {
		for _, other := range slices.Sorted(maps.Keys(near[id])) {
			closeness[id] += 1 + 2*radius - near[id][other]
		}
	}
	centreOf := map[string]string{}
	closestFirst := func(a, b string) int { return cmp.Compare(closeness[b], closeness[a]) }
	for _, id := range slices.SortedStableFunc(slices.Values(ids), closestFirst) {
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
	var groups [][]string
	for _, centre := range ids {
		if len(members[centre]) > 0 {
			slices.Sort(members[centre])
			groups = append(groups, append([]string{centre}, members[centre]...))
		}
	}
	return groups
}
