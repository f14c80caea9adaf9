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
	// Offset is how many of the nearest to leave out.
	Offset int `json:"offset,omitzero"`
	// Radius is a number, or "copy" for the profile's copy distance.
	Radius     jsontext.Value    `json:"radius,omitzero"`
	Metric     refine.Metric     `json:"metric,omitempty"`
	Filter     collection.Filter `json:"filter,omitempty"`
	Scan       bool              `json:"scan,omitzero"`
	Candidates int               `json:"candidates,omitzero"`
}

// Settings returns the query for a collection of a profile, without its item.
func (s Search) Settings(p profile.Profile) (q collection.Query, err error) {
	q = collection.Query{Offset: s.Offset, Metric: s.Metric, Filter: s.Filter, Scan: s.Scan, Candidates: s.Candidates}
	if s.N != nil {
		if *s.N < 1 {
			return q, signature.Invalid("n", "is %d; it must be at least 1", *s.N)
		}
		q.N = *s.N
	}
	q.Radius, err = s.radius(p)
	return q, err
}

// radius returns nil for a search that has none.
func (s Search) radius(p profile.Profile) (*float64, error) {
	text := strings.Trim(string(s.Radius), `"`)
	switch text {
	case "", "null":
		return nil, nil
	case "copy":
		return collection.CopyRadius(p, s.Metric)
	}
	radius, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(radius, 0) {
		return nil, signature.Invalid("radius", `is %.40q; it must be a number or "copy"`, text)
	}
	return &radius, nil
}
