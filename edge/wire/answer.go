package wire

import (
	"encoding/json/jsontext"
	"time"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/refine"
)

// Match is the outcome of comparing two items.
type Match struct {
	Distance float64 `json:"distance"`
	// Start and QueryStart say where in two recordings the distance is least, in seconds.
	Start      *float64 `json:"start,omitzero"`
	QueryStart *float64 `json:"queryStart,omitzero"`

	// These are the [fingerprint.Evidence] of two fingerprints. Unrelated ones have no Relation.
	Relation      fingerprint.Relation `json:"relation,omitempty"`
	Marks         *int                 `json:"marks,omitzero"`
	Coverage      *float64             `json:"coverage,omitzero"`
	QueryCoverage *float64             `json:"queryCoverage,omitzero"`
	Region        fingerprint.Region   `json:"region,omitzero"`
	QueryRegion   fingerprint.Region   `json:"queryRegion,omitzero"`

	// Segments are those of [refine.Result.Segments].
	Segments []Segment `json:"segments,omitempty"`
}

// Segment is a stretch of a recording and the stretch of the query that it answers to, in seconds.
type Segment struct {
	Start      float64 `json:"start"`
	End        float64 `json:"end"`
	QueryStart float64 `json:"queryStart"`
	QueryEnd   float64 `json:"queryEnd"`
}

// FromMatch returns the JSON form of a comparison.
func FromMatch(r refine.Result) Match {
	m := Match{Distance: r.Distance}
	if r.Timed {
		m.Start, m.QueryStart = &r.Start, &r.QueryStart
	}
	if e := r.Evidence; e != nil {
		m.Relation = e.Relation
		m.Marks = new(e.Marks)
		m.Coverage, m.QueryCoverage = new(e.Coverage), new(e.QueryCoverage)
		m.Region, m.QueryRegion = e.Region, e.QueryRegion
	}
	for _, segment := range r.Segments() {
		m.Segments = append(m.Segments, Segment(segment))
	}
	return m
}

// Core returns the comparison as core gives it.
func (m Match) Core() refine.Result {
	r := refine.Result{Distance: m.Distance}
	if m.Start != nil && m.QueryStart != nil {
		r.Timed = true
		r.Start, r.QueryStart = *m.Start, *m.QueryStart
	}
	if m.Marks != nil && m.Coverage != nil && m.QueryCoverage != nil {
		r.Evidence = &fingerprint.Evidence{
			Relation: m.Relation, Distance: m.Distance, Marks: *m.Marks,
			Coverage: *m.Coverage, QueryCoverage: *m.QueryCoverage,
			Region: m.Region, QueryRegion: m.QueryRegion,
		}
		for _, segment := range m.Segments {
			r.Evidence.Segments = append(r.Evidence.Segments, fingerprint.Segment(segment))
			if r.Timed && segment.Start == r.Start && segment.QueryStart == r.QueryStart {
				r.Evidence.Strongest = fingerprint.Segment(segment)
			}
		}
	} else if len(m.Segments) > 0 {
		r.Placing = fingerprint.Segment(m.Segments[0])
	}
	return r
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
	out := Answer{
		Query:   query,
		Results: make([]Result, len(a.Results)),
		Stats:   Stats{Items: a.Items, ExactDistances: a.Distances, Millis: float64(took) / float64(time.Millisecond)},
	}
	for i, r := range a.Results {
		out.Results[i] = Result{ID: r.ID, Match: FromMatch(r), Meta: MetaOf(r.Meta)}
	}
	return out
}

// Core returns the answer as core gives it.
func (a Answer) Core() collection.Answer {
	out := collection.Answer{Items: a.Stats.Items, Distances: a.Stats.ExactDistances}
	for _, r := range a.Results {
		result := r.Core()
		result.ID = r.ID
		if len(r.Meta) > len("{}") {
			result.Meta = r.Meta
		}
		out.Results = append(out.Results, result)
	}
	return out
}
