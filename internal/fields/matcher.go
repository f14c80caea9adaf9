package fields

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/jsonscan"
)

// Matcher is a filter, ready to test items. An item must pass every clause.
type Matcher []Clause

// Clause asks for a field to have one of some values, or to meet one of some conditions.
type Clause struct {
	Name       string
	spellings  map[string]bool
	conditions []condition
	// Summarised says that an item that passes has a top-level field with one of the Hashes.
	// It then has all the bits of one of the Masks in its [Summary], too.
	Summarised    bool
	Hashes, Masks []uint64
}

const (
	// mostMasks is the number of values above which a clause's masks take longer than they save.
	mostMasks = 16
	// maxConditions is the most for one field, since each is tried on every candidate.
	maxConditions = 16
)

// NewMatcher checks the values of a filter.
func NewMatcher(filter map[string][]any) (Matcher, error) {
	var matcher Matcher
	for name, values := range filter {
		clause, err := newClause(name, values)
		if err != nil {
			return nil, err
		}
		matcher = append(matcher, clause)
	}
	return matcher, nil
}

func newClause(name string, values []any) (Clause, error) {
	clause := Clause{Name: name, spellings: map[string]bool{}}
	for _, value := range values {
		if asked, ok := value.(Conditioner); ok {
			c, err := newCondition(name, asked.Parts())
			if err != nil {
				return clause, err
			}
			clause.conditions = append(clause.conditions, c)
			continue
		}
		spelling, ok := spell(value)
		if !ok {
			return clause, BadValue(name)
		}
		field := Field{name, spelling}
		clause.spellings[spelling] = true
		clause.Hashes = append(clause.Hashes, field.Hash())
		clause.Masks = append(clause.Masks, Summary(field))
	}
	if len(clause.conditions) > maxConditions {
		return clause, signature.Invalid("filter", "%.80q is past the limit of %d conditions", name, maxConditions)
	}
	clause.Summarised = len(clause.conditions) == 0 && !strings.Contains(name, ".")
	if !clause.Summarised || len(values) > mostMasks {
		clause.Masks = []uint64{0}
	}
	return clause, nil
}

// BadValue is the error for a value that no filter can ask for.
func BadValue(name string) error {
	const problem = `%.80q must be a string, number, boolean or null, a condition such as {"gte":10}, or an array of those`
	return signature.Invalid("filter", problem, name)
}

// Number is a number from JSON, with all its digits.
type Number string

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) { return []byte(n), nil }

func spell(value any) (spelling string, ok bool) {
	switch value := value.(type) {
	case nil:
		return "null", true
	case string:
		return `"` + value, true
	case Number:
		return string(appendSpelling(nil, jsonscan.Value(value))), true
	case float32:
		return string(appendFloat(nil, float64(value), 32)), math.Abs(float64(value)) <= math.MaxFloat32
	case float64:
		return string(appendFloat(nil, value, 64)), math.Abs(value) <= math.MaxFloat64
	case bool, int, int8, int16, int32, int64, uint, uint8, uint16, uint32, uint64:
		return fmt.Sprint(value), true
	}
	return "", false
}

// AdmitsAnySummary reports whether [Matcher.MayAdmit] rules nothing out.
func (m Matcher) AdmitsAnySummary() bool { return m.MayAdmit(0) }

// MayAdmit is true for the [Summary] of every item that passes, and of few others.
func (m Matcher) MayAdmit(summary uint64) bool {
	for i := range m {
		if !slices.ContainsFunc(m[i].Masks, func(mask uint64) bool { return summary&mask == mask }) {
			return false
		}
	}
	return true
}

// Admits reports whether an item with some metadata passes.
func (m Matcher) Admits(meta []byte) bool {
	for i := range m {
		if !m[i].admits(meta) {
			return false
		}
	}
	return true
}

func (c *Clause) admits(meta []byte) bool {
	var buffer [4]jsonscan.Value
	values := appendValues(buffer[:0], bytes.TrimSpace(meta), c.Name, 0)
	if hasAny(values, c.spellings) {
		return true
	}
	for i := range c.conditions {
		if c.conditions[i].admits(values) {
			return true
		}
	}
	return false
}

func hasAny(values []jsonscan.Value, spellings map[string]bool) bool {
	var buffer [64]byte
	for i := 0; i < len(values) && len(spellings) > 0; i++ {
		if spellings[string(appendSpelling(buffer[:0], values[i]))] {
			return true
		}
	}
	return false
}

// appendValues appends what an object has under a name. A dot in the name may be part of a member's
// own name, or may lead into a member that is an object. An array stands for each of its elements.
func appendValues(values []jsonscan.Value, object jsonscan.Value, name string, depth int) []jsonscan.Value {
	for key, member := range object.Members() {
		if len(key) > len(name) || string(key) != name[:len(key)] {
			continue
		}
		rest := name[len(key):]
		for value := range member.Elements() {
			if rest == "" && !value.IsObject() && !value.IsArray() {
				values = append(values, value)
			} else if inner, leadsIn := strings.CutPrefix(rest, "."); leadsIn && depth < mostNested {
				values = appendValues(values, value, inner, depth+1)
			}
		}
	}
	return values
}
