package wire

import (
	"encoding/json/jsontext"
	"math"
	"strconv"
	"strings"
	"time"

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
		if q.Radius = &p.CopyDistance; p.CopyDistance == 0 {
			return q, signature.Invalid("radius", "profile %q has no copy distance; use a copy profile, such as image-copy", p.Name)
		} else if s.Metric == refine.EMD {
			return q, signature.Invalid("radius", "the copy distance is an SQFD, and cannot be used with EMD")
		}
	default:
		radius, err := strconv.ParseFloat(text, 64)
		if q.Radius = &radius; err != nil || math.IsInf(radius, 0) {
			return q, signature.Invalid("radius", `is %.40q; it must be a number or "copy"`, text)
		}
	}
	return q, nil
}

// Match is a distance, and for recordings in windows, where it is least, in seconds.
type Match struct {
	Distance   float64  `json:"distance"`
	Start      *float64 `json:"start,omitzero"`
	QueryStart *float64 `json:"queryStart,omitzero"`
}

// FromMatch returns the JSON form of a comparison.
func FromMatch(r refine.Result) Match {
	if r.Timed {
		return Match{r.Distance, &r.Start, &r.QueryStart}
	}
	return Match{Distance: r.Distance}
}

// Result is one item of an answer.
type Result struct {
	ID string `json:"id"`
	Match
	Meta jsontext.Value `json:"meta"`
	// Preview says that the server can show this item.
	Preview bool `json:"preview,omitzero"`
}

// Answer is the outcome of one search.
type Answer struct {
	Query   string   `json:"query"`
	Results []Result `json:"results"`
	Stats   Stats    `json:"stats"`
	// More says that a search with a radius and no n was cut short at a server's limit.
	More bool `json:"more,omitzero"`
}

// Stats says what a search cost.
type Stats struct {
	Items          int     `json:"items"`
	ExactDistances int     `json:"exactDistances"`
	Millis         float64 `json:"millis"`
}

// FromAnswer returns the JSON form of an answer to the query with an ID.
func FromAnswer(query string, a collection.Answer, took time.Duration) Answer {
	out := Answer{Query: query, Results: make([]Result, len(a.Results)), Stats: Stats{a.Items, a.Distances, float64(took) / float64(time.Millisecond)}}
	for i, r := range a.Results {
		out.Results[i] = Result{ID: r.ID, Match: FromMatch(r), Meta: MetaOf(r.Meta)}
	}
	return out
}

// Page is some of a collection's items, in order of ID.
type Page struct {
	Items []Listed `json:"items"`
	// Next is the value of "after" for the next page, if there may be one.
	Next string `json:"next,omitempty"`
}

// Listed is an item without its signature.
type Listed struct {
	ID      string         `json:"id"`
	Meta    jsontext.Value `json:"meta"`
	Preview bool           `json:"preview,omitzero"`
	Origin  string         `json:"origin,omitempty"`
}

// Deletion is a batch of items to delete.
type Deletion struct {
	IDs []string `json:"ids"`
}

// Problem is an error, as RFC 9457 defines.
type Problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
}
