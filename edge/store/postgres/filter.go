package postgres

import (
	"fmt"
	"maps"
	"slices"

	"github.com/semblance/semblance/core/collection"
)

// filter is tried on the bits beside each window, and then on the tags of its item.
type filter struct{ tags, masks [][]int64 }

// MaxFilterFields is the most fields in a filter, since each is a term of a query.
const MaxFilterFields = 1000

func newFilter(f collection.Filter) (out filter) {
	f.EachClause(func(tags, masks []uint64) {
		out.tags, out.masks = append(out.tags, signed(tags)), append(out.masks, signed(masks))
	})
	return out
}

// clausesOnBits is the most fields that are tried there. Further ones rule out little more.
const clausesOnBits = 8

func (f filter) onBits(q *query) {
	for _, masks := range f.masks[:min(len(f.masks), clausesOnBits)] {
		alternatives := []string{"false"}
		for _, mask := range masks {
			alternatives = append(alternatives, fmt.Sprintf("bits & %[1]s = %[1]s", q.arg(mask)))
		}
		q.require(alternatives...)
	}
}

func (f filter) onTags(q *query) {
	all := []int64{}
	for _, tags := range f.tags {
		if len(tags) == 1 {
			all = append(all, tags[0])
		} else {
			q.require("tags && " + q.arg(tags))
		}
	}
	if len(all) > 0 {
		q.require("tags @> " + q.arg(all))
	}
}

// markAdmitted sets the items that the filter admits to true.
func (s *search) markAdmitted(items map[key]bool) error {
	// IS TRUE keeps the index of tags from being read for each batch.
	q := new(query)
	s.filter.onTags(q)
	sql := "SELECT key FROM semblance.items WHERE (" + q.where() + ") IS TRUE AND key = ANY(" + q.arg(slices.Collect(maps.Keys(items))) + ")"
	admitted, err := list[key](s.ctx, s.tx, sql, q.args...)
	for _, k := range admitted {
		items[k] = true
	}
	return err
}

// fewAdmitted returns the windows of the items that the filter admits, if reading them all is
// quicker than a pass over the bounds.
func (s *search) fewAdmitted() (keys []key, few bool, err error) {
	if len(s.filter.tags) == 0 {
		return nil, false, nil
	}
	most := min(s.windows/50/len(s.query), 4*batchRows)
	q := new(query)
	q.require("collection = " + q.arg(s.number))
	s.filter.onTags(q)
	var k key
	var count, total int
	sql := s.onEachShard("items", estimated, "SELECT key, windows FROM {} WHERE "+q.where()+" LIMIT "+q.arg(most+1))
	err = each(s.ctx, s.tx, sql, q.args, []any{&k, &count}, func() error {
		if total += count; total <= most {
			keys = k.appendWindows(keys, count)
		}
		return nil
	})
	if few = total <= most; few {
		s.filter = filter{} // it has been applied
	}
	return keys, few, err
}
