package collection

import (
	"slices"
	"sync"

	"github.com/semblance/semblance/internal/fields"
)

// column places every row of the index on the scale of one field. A search with a range or a
// nested field then passes over rows without reading their metadata. It is made when first needed.
type column struct {
	name  string
	scale *fields.Scale
	// rowOrder is that of the states whose rows it follows.
	rowOrder int
	spans    [kindsOfView][]fields.Span
}

// columns holds the ones that were used last, the newest first.
type columns struct {
	mutex  sync.Mutex
	recent []column
}

const (
	mostColumnsKept, mostColumnsPerSearch = 16, 4
	scaleSample                           = 4096
)

// columnTest is a column with the steps that a filter may admit.
type columnTest struct {
	steps *fields.Steps
	spans [kindsOfView][]fields.Span
}

func (c *columns) testsFor(filter fields.Matcher, s *state) (tests []columnTest) {
	for i := range filter {
		if clause := &filter[i]; clause.Scalable() && s.basis != nil && len(tests) < mostColumnsPerSearch {
			found := c.find(clause.Name, s)
			tests = append(tests, columnTest{found.scale.StepsOf(clause), found.spans})
		}
	}
	return tests
}

// find returns a column that covers all the rows of a state.
func (c *columns) find(name string, s *state) column {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var found column
	at := slices.IndexFunc(c.recent, func(old column) bool { return old.name == name && old.rowOrder == s.rowOrder })
	if at >= 0 {
		found = c.recent[at]
		c.recent = slices.Delete(c.recent, at, at+1)
	} else {
		found = column{name: name, scale: fields.NewScale(name, sampleOfMetadata(s)), rowOrder: s.rowOrder}
	}
	for kind, rows := range s.rows {
		for row := len(found.spans[kind]); row < rows.Len(); row++ {
			found.spans[kind] = append(found.spans[kind], found.scale.SpanOf(rows.Ref(row).item.meta()))
		}
	}
	c.recent = slices.Insert(c.recent[:min(len(c.recent), mostColumnsKept-1)], 0, found)
	return found
}

func sampleOfMetadata(s *state) (sample [][]byte) {
	rows := s.rows[wholeViews]
	for row := 0; row < rows.Len(); row += 1 + rows.Len()/scaleSample {
		sample = append(sample, rows.Ref(row).item.meta())
	}
	return sample
}
