package sharded

import (
	"context"
	"math"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
)

// This file is all that passes between a collection and its shards. During a deployment the two
// may run different releases, so a name in JSON never changes its meaning. A shard refuses a
// request that it does not know, and the client tries again.

// request has one of its first six members.
type request struct {
	Get   *[]byte `json:"Get,omitzero"`
	After *[]byte `json:"After,omitzero"`
	Check *batch  `json:"Check,omitzero"`
	Apply *batch  `json:"Apply,omitzero"`
	// Patch is Apply for a batch that patches, which a shard that knew no patches would take for an empty one.
	Patch   *batch `json:"Patch,omitzero"`
	Nearest *step  `json:"Nearest,omitzero"`
	// Items are those of the batch, or the query of the step.
	Items []item `json:"Items,omitzero"`
	// N is the most items after an ID.
	N int `json:"N,omitzero"`
	// Long asks for a long page of them, with none left out.
	Long bool `json:"Long,omitzero"`
}

type batch struct {
	Delete       []string `json:"Delete"`
	Patch        []patch  `json:"Patch,omitzero"`
	KeepExisting bool     `json:"KeepExisting"`
}

type patch struct {
	ID   string `json:"ID"`
	Meta []byte `json:"Meta"`
}

type step struct {
	Metric     refine.Metric     `json:"Metric"`
	N          int               `json:"N"`
	Radius     float64           `json:"Radius"`
	Filter     collection.Filter `json:"Filter,omitzero"`
	Scan       bool              `json:"Scan"`
	Any        bool              `json:"Any"`
	Among      []string          `json:"Among,omitzero"`
	Candidates int               `json:"Candidates,omitzero"`
	// ReplyBytes is the most IDs and metadata that the results may hold.
	ReplyBytes int `json:"ReplyBytes"`
}

type item struct {
	Binary []byte `json:"Binary"`
	Source string `json:"Source,omitzero"`
	// ID stands for an item that is too large for a page.
	ID string `json:"ID,omitzero"`
}

type reply struct {
	Items []item `json:"Items,omitzero"`
	More  bool   `json:"More,omitzero"`
	// Results, Size and Distances are the answer of a step.
	Results   []result `json:"Results,omitzero"`
	Size      int      `json:"Size,omitzero"`
	Distances int      `json:"Distances,omitzero"`
	Error     *failure `json:"Error,omitzero"`
}

type result struct {
	ID          string     `json:"ID"`
	Meta        []byte     `json:"Meta,omitzero"`
	Distance    float64    `json:"Distance"`
	Timed       bool       `json:"Timed,omitzero"`
	Start       float64    `json:"Start,omitzero"`
	QueryStart  float64    `json:"QueryStart,omitzero"`
	Placing     [4]float64 `json:"Placing,omitzero"`
	Window      int32      `json:"Window,omitzero"`
	QueryWindow int32      `json:"QueryWindow,omitzero"`
	Evidence    *evidence  `json:"Evidence,omitzero"`
}

type evidence struct {
	Relation      fingerprint.Relation `json:"Relation"`
	Marks         int                  `json:"Marks"`
	Coverage      float64              `json:"Coverage"`
	QueryCoverage float64              `json:"QueryCoverage"`
	Region        fingerprint.Region   `json:"Region,omitzero"`
	QueryRegion   fingerprint.Region   `json:"QueryRegion,omitzero"`
	// Segments has the start and end of each, in the item and then in the query.
	Segments  [][4]float64 `json:"Segments,omitzero"`
	Strongest [4]float64   `json:"Strongest,omitzero"`
}

// failure is an error that keeps its kind on the way.
type failure struct {
	Text string `json:"Text"`
	// Kind is a place in kinds, or -1.
	Kind int `json:"Kind"`
}

// New kinds go last.
var kinds = []error{
	signature.ErrInvalid, collection.ErrNotFound, collection.ErrExists, store.ErrFull, context.DeadlineExceeded,
}

func (f *failure) Error() string { return f.Text }
func (f *failure) Unwrap() error { return kinds[f.Kind] }

func packItems(items ...signature.Item) (packed []item) {
	for _, it := range items {
		packed = append(packed, item{Binary: signature.AppendItem(nil, it), Source: it.Source.Encode()})
	}
	return packed
}

// unpackItems frees each item's bytes as it goes.
func unpackItems(packed []item) ([]signature.Item, error) {
	items := make([]signature.Item, len(packed))
	for i, p := range packed {
		if p.ID != "" {
			items[i].ID = p.ID
			continue
		}
		it, _, err := signature.ReadItem(p.Binary)
		if err != nil {
			return nil, err
		}
		packed[i].Binary = nil
		it.Source = signature.DecodeSource(p.Source)
		items[i] = it
	}
	return items, nil
}

// packBatch leaves out the items.
func packBatch(b collection.Batch) *batch {
	packed := &batch{Delete: b.Delete, KeepExisting: b.KeepExisting}
	for _, p := range b.Patch {
		packed.Patch = append(packed.Patch, patch{ID: p.ID, Meta: p.Meta})
	}
	return packed
}

func (b batch) with(items []signature.Item) collection.Batch {
	whole := collection.Batch{Put: items, Delete: b.Delete, KeepExisting: b.KeepExisting}
	for _, p := range b.Patch {
		whole.Patch = append(whole.Patch, collection.Patch{ID: p.ID, Meta: p.Meta})
	}
	return whole
}

// JSON has no infinity, so the largest number stands for it.
func packStep(s collection.Step, replyBytes int) *step {
	return &step{
		Metric: s.Metric, N: s.N, Radius: min(s.Radius, math.MaxFloat64),
		Filter: s.Filter, Scan: s.Scan, Any: s.Any, Among: s.Among, Candidates: s.Candidates, ReplyBytes: replyBytes,
	}
}

func (s step) with(query signature.Item) collection.Step {
	if s.Radius == math.MaxFloat64 {
		s.Radius = math.Inf(1)
	}
	return collection.Step{
		Item: query, Metric: s.Metric, N: s.N, Radius: s.Radius,
		Filter: s.Filter, Scan: s.Scan, Any: s.Any, Among: s.Among, Candidates: s.Candidates,
	}
}

func packSegment(s fingerprint.Segment) [4]float64 {
	return [4]float64{s.Start, s.End, s.QueryStart, s.QueryEnd}
}

func unpackSegment(times [4]float64) fingerprint.Segment {
	return fingerprint.Segment{Start: times[0], End: times[1], QueryStart: times[2], QueryEnd: times[3]}
}

func packResult(r refine.Result) result {
	packed := result{
		ID: r.ID, Meta: r.Meta, Distance: r.Distance, Timed: r.Timed,
		Start: r.Start, QueryStart: r.QueryStart, Window: r.Window, QueryWindow: r.QueryWindow,
		Placing: packSegment(r.Placing),
	}
	if e := r.Evidence; e != nil {
		packed.Evidence = &evidence{
			Relation: e.Relation, Marks: e.Marks, Coverage: e.Coverage, QueryCoverage: e.QueryCoverage,
			Region: e.Region, QueryRegion: e.QueryRegion, Strongest: packSegment(e.Strongest),
		}
		for _, s := range e.Segments {
			packed.Evidence.Segments = append(packed.Evidence.Segments, packSegment(s))
		}
	}
	return packed
}

func (r result) unpack() refine.Result {
	whole := refine.Result{
		ID: r.ID, Meta: r.Meta, Distance: r.Distance, Timed: r.Timed,
		Start: r.Start, QueryStart: r.QueryStart, Window: r.Window, QueryWindow: r.QueryWindow,
		Placing: unpackSegment(r.Placing),
	}
	if e := r.Evidence; e != nil {
		whole.Evidence = &fingerprint.Evidence{
			Relation: e.Relation, Distance: r.Distance, Marks: e.Marks,
			Coverage: e.Coverage, QueryCoverage: e.QueryCoverage, Region: e.Region, QueryRegion: e.QueryRegion,
			Strongest: unpackSegment(e.Strongest),
		}
		for _, times := range e.Segments {
			whole.Evidence.Segments = append(whole.Evidence.Segments, unpackSegment(times))
		}
	}
	return whole
}
