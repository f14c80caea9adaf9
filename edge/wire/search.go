package wire

import (
	"encoding/json/jsontext"
	"math"
	"strconv"
	"strings"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
)

// Search is a query with its settings. With no signature, its ID is a stored item's.
type Search struct {
	Item
	N *int `json:"n,omitzero"`
	// Radius is a number, or "copy" for the profile's copy distance.
	Radius     jsontext.Value    `json:"radius,omitzero"`
	Metric     refine.Metric     `json:"metric,omitempty"`
	Filter     collection.Filter `json:"filter,omitempty"`
	Scan       bool              `json:"scan,omitzero"`
	Candidates int               `json:"candidates,omitzero"`
}

// Settings returns the query for a collection of a profile, without its item.
func (s Search) Settings(p profile.Profile) (q collection.Query, err error) {
	q = collection.Query{Metric: s.Metric, Filter: s.Filter, Scan: s.Scan, Candidates: s.Candidates}
	if s.N != nil {
		if q.N = *s.N; q.N < 1 {
			return q, signature.Invalid("n", "is %d; it must be at least 1", q.N)
		}
	}
	switch text := strings.Trim(string(s.Radius), `"`); text {
	case "", "null":
	case "copy":
		q.Radius, err = collection.CopyRadius(p, s.Metric)
		return q, err
	default:
		radius, err := strconv.ParseFloat(text, 64)
		if q.Radius = &radius; err != nil || math.IsInf(radius, 0) {
			return q, signature.Invalid("radius", `is %.40q; it must be a number or "copy"`, text)
		}
	}
	return q, nil
}
