package fields

import (
	"bytes"
	"slices"

	"github.com/semblance/semblance/internal/jsonscan"
)

// A summary cannot rule out an item by a range or a nested field. For those a store may keep two
// bytes an item: where the item's values of that field lie on a scale.

// Scale divides the values of one field into steps that hold about as many each.
type Scale struct {
	name string
	// ends holds the greatest value of each step but the last.
	ends []ordered
}

const steps = 256

// Span is the first and last steps of an item's values. If it has none, the first is after the last.
type Span struct{ first, last uint8 }

// NewScale fits a scale to the metadata of some items. Any others can be placed on it too.
func NewScale(name string, sample [][]byte) *Scale {
	var all []ordered
	for _, meta := range sample {
		values := appendValues(nil, bytes.TrimSpace(meta), name, 0)
		if len(values) > 0 {
			all = append(all, orderedOfValue(values[len(all)%len(values)]))
		}
	}
	slices.SortFunc(all, ordered.compare)
	s := &Scale{name: name}
	for step := 1; step < steps && len(all) > 0; step++ {
		s.ends = append(s.ends, all[step*len(all)/steps])
	}
	return s
}

func (s *Scale) stepOf(value ordered) uint8 {
	step, _ := slices.BinarySearchFunc(s.ends, value, ordered.compare)
	return uint8(step)
}

// SpanOf places an item.
func (s *Scale) SpanOf(meta []byte) Span {
	var buffer [4]jsonscan.Value
	span := Span{first: steps - 1, last: 0}
	for _, value := range appendValues(buffer[:0], bytes.TrimSpace(meta), s.name, 0) {
		step := s.stepOf(orderedOfValue(value))
		span = Span{min(span.first, step), max(span.last, step)}
	}
	return span
}

// Scalable reports whether a scale rules out items that the clause's masks do not.
func (c *Clause) Scalable() bool {
	unbounded := func(c condition) bool { return len(c.bounds) == 0 }
	return !c.Summarised && !slices.ContainsFunc(c.conditions, unbounded)
}

// Steps is those of a scale that a clause may admit. Each entry counts the ones before it.
type Steps [steps + 1]int16

// StepsOf returns the steps of a [Clause.Scalable] clause on the scale's field.
func (s *Scale) StepsOf(c *Clause) *Steps {
	var wanted [steps]int16
	for spelling := range c.spellings {
		wanted[s.stepOf(orderedOf(spelling))] = 1
	}
	for i := range c.conditions {
		low, high := c.conditions[i].extent()
		last := int(s.stepOf(high))
		for step := int(s.stepOf(low)); step <= last; step++ {
			wanted[step] = 1
		}
	}
	counts := new(Steps)
	for step, count := range wanted {
		counts[step+1] = counts[step] + count
	}
	return counts
}

// MayAdmit is true for the span of every item that passes the clause, and of few others.
func (s *Steps) MayAdmit(span Span) bool { return s[int(span.last)+1] > s[span.first] }
