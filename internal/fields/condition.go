package fields

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/jsonscan"
)

// Conditioner is a value of a filter that is a condition.
type Conditioner interface {
	// Parts returns the values of each part that is set, by its name in JSON: gt, gte, lt, lte or not.
	Parts() map[string][]any
}

// condition holds for a field with a value within all the bounds, and with none of the unwanted values.
type condition struct {
	bounds   []bound
	unwanted map[string]bool
}

type bound struct {
	ordered
	// side is 1 where values must be above the bound, and -1 where they must be below it.
	side      int
	inclusive bool
}

func newCondition(name string, parts map[string][]any) (condition, error) {
	c := condition{unwanted: map[string]bool{}}
	if len(parts) == 0 {
		return c, signature.Invalid("filter", "%.80q has a condition with none of gt, gte, lt, lte and not", name)
	}
	for part, values := range parts {
		for _, value := range values {
			spelling, ok := spell(value)
			if !ok {
				return c, BadValue(name)
			}
			if part == "not" {
				c.unwanted[spelling] = true
				continue
			}
			b := bound{ordered: orderedOf(spelling), side: 1, inclusive: strings.HasSuffix(part, "e")}
			if strings.HasPrefix(part, "lt") {
				b.side = -1
			}
			c.bounds = append(c.bounds, b)
			if b.kind == otherKind || b.kind != c.bounds[0].kind {
				return c, signature.Invalid("filter", "%.80q must have bounds that are all numbers or all strings",
					name)
			}
		}
	}
	return c, nil
}

func (c *condition) admits(values []jsonscan.Value) bool {
	if hasAny(values, c.unwanted) {
		return false
	}
	for i := 0; i < len(values) && len(c.bounds) > 0; i++ {
		if c.within(orderedOfValue(values[i])) {
			return true
		}
	}
	return len(c.bounds) == 0
}

func (c *condition) within(value ordered) bool {
	for _, b := range c.bounds {
		order := value.compare(b.ordered)
		if value.kind != b.kind || order == -b.side || order == 0 && !b.inclusive {
			return false
		}
	}
	return true
}

// extent returns the least and greatest values that may be within the bounds.
func (c *condition) extent() (low, high ordered) {
	low = ordered{kind: c.bounds[0].kind, number: math.Inf(-1)}
	high = ordered{kind: c.bounds[0].kind, number: math.Inf(1)}
	for _, b := range c.bounds {
		if b.side > 0 {
			low = b.ordered
		} else {
			high = b.ordered
		}
	}
	return low, high
}

// The kinds of value, in their order.
const (
	numberKind = iota
	textKind
	otherKind // booleans and null
)

// ordered is a value in the one order of all values. Text is in the order of its bytes.
type ordered struct {
	kind     int
	number   float64
	spelling string
}

func orderedOfValue(value jsonscan.Value) ordered {
	var buffer [64]byte
	return orderedOf(string(appendSpelling(buffer[:0], value)))
}

func orderedOf(spelling string) ordered {
	if strings.HasPrefix(spelling, `"`) {
		return ordered{kind: textKind, spelling: spelling}
	}
	if !jsonscan.Value(spelling).IsNumber() {
		return ordered{kind: otherKind, spelling: spelling}
	}
	number, _ := strconv.ParseFloat(spelling, 64) // one that is out of range becomes the largest
	return ordered{kind: numberKind, number: max(-math.MaxFloat64, min(number, math.MaxFloat64)), spelling: spelling}
}

func (a ordered) compare(b ordered) int {
	if order := cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.number, b.number)); order != 0 {
		return order
	}
	if a.kind != numberKind {
		return cmp.Compare(a.spelling, b.spelling)
	}
	if math.Abs(a.number) < 1<<53 || strings.Contains(a.spelling+b.spelling, "e") {
		return 0
	}
	// Whole numbers that are too long for a float64 differ in their digits.
	order := cmp.Or(cmp.Compare(len(a.spelling), len(b.spelling)), cmp.Compare(a.spelling, b.spelling))
	if a.number < 0 {
		return -order
	}
	return order
}
