package postgres

import (
	"fmt"
	"maps"
	"slices"

	"github.com/semblance/semblance/internal/fields"
)

// filter is tried on the bits beside each window, then on the tags of its item, which are the
// hashes of its fields, and last on the item's metadata.
type filter struct {
	fields.Matcher
	tags, masks [][]int64
}

func tagsOf(all []fields.Field) []int64 {
	tags := make([]int64, len(all))
	for i, field := range all {
		tags[i] = int64(field.Hash())
	}
	return tags
}

// MaxFilterFields is the most fields in a filter, since each is a term of a query.
const MaxFilterFields = 1000

func newFilter(matcher fields.Matcher) filter {
	f := filter{Matcher: matcher}
	for _, clause := range matcher {
		if !clause.Summarised {
			continue
		}
		f.tags = append(f.tags, signed(clause.Hashes))
		f.masks = append(f.masks, signed(clause.Masks))
	}
	return f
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
	q.require("true") // a filter of ranges alone has no tags
	s.filter.onTags(q)
	keys := q.arg(slices.Collect(maps.Keys(items)))
	sql := "SELECT key, meta FROM semblance.items WHERE (" + q.where() + ") IS TRUE AND key = ANY(" + keys + ")"
	var k key
	var meta []byte
	return each(s.ctx, s.tx, sql, q.args, []any{&k, &meta}, func() error {
		items[k] = s.filter.Admits(meta)
		return nil
	})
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
	var meta []byte
	limit := q.arg(most + 1)
	sql := s.onEachShard("items", estimated, "SELECT key, windows, meta FROM {} WHERE "+q.where()+" LIMIT "+limit)
	err = each(s.ctx, s.tx, sql, q.args, []any{&k, &count, &meta}, func() error {
		total += count
		if total <= most && s.filter.Admits(meta) {
			keys = k.appendWindows(keys, count)
		}
		return nil
	})
	return keys, total <= most, err
}
