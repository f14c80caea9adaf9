//go:build unix

package main

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/evidence"
)

type scaleCommand struct {
	Hours []int `default:"10,100,1000" help:"The sizes of the library, from the smallest. 1,000 hours need 4 GB."`
}

const (
	// A filler is fillerPieces stretches of pieceTicks, each from a random place in a stranger. Such a
	// stretch keeps the runs of marks that agree with a query by chance, as single marks would not.
	fillerPieces, pieceTicks = 150, 2 * fingerprint.TicksPerSecond
	fillerSeconds            = fillerPieces * pieceTicks / fingerprint.TicksPerSecond
	// hardEdits is how many of the first edits are searched for: none, the room and the voice.
	hardEdits = 3
)

// archive is a library in memory, as a collection holds it. It counts the postings that are read.
type archive struct {
	index    evidence.Index
	sounds   []fingerprint.Fingerprint
	postings int
}

func (a *archive) Postings(ctx context.Context, words []uint32, visit func(int, []evidence.Posting)) error {
	return a.index.Postings(ctx, words, func(word int, postings []evidence.Posting) {
		a.postings += len(postings)
		visit(word, postings)
	})
}

func (a *archive) Fingerprints(
	_ context.Context, keys []uint64, visit func(uint64, string, fingerprint.Fingerprint),
) error {
	for _, key := range keys {
		visit(key, "", a.sounds[key])
	}
	return nil
}

func storedFingerprint(path string) fingerprint.Fingerprint {
	return must.Get(read(path, "").item(copies, "").Fingerprint.Stored())
}

// fillerPiecesOf cuts the marks of tracks into pieces, each with times from 0.
func fillerPiecesOf(paths []string) (pieces [][]fingerprint.Mark) {
	for _, path := range paths {
		f := storedFingerprint(path)
		cut := make([][]fingerprint.Mark, f.Header().Ticks/pieceTicks+1)
		for _, mark := range f.All() {
			piece := &cut[mark.Time/pieceTicks]
			mark.Time %= pieceTicks
			*piece = append(*piece, mark)
		}
		pieces = append(pieces, cut...)
	}
	return pieces
}

func (m *material) filler(pieces [][]fingerprint.Mark) fingerprint.Fingerprint {
	var marks []fingerprint.Mark
	for i := range uint32(fillerPieces) {
		for _, mark := range pieces[m.random.IntN(len(pieces))] {
			mark.Time += i * pieceTicks
			marks = append(marks, mark)
		}
	}
	header := fingerprint.Header{Kind: fingerprint.Sound, Form: fingerprint.Stored, Ticks: fillerPieces * pieceTicks}
	return must.Get(fingerprint.New(header, marks))
}

func (c scaleCommand) Run(o *options) error {
	m := newMaterial(o)
	var a archive
	var seconds float64
	for _, path := range m.stored {
		a.sounds = append(a.sounds, storedFingerprint(path))
		seconds += a.sounds[len(a.sounds)-1].Seconds()
	}
	var queries [hardEdits][]fingerprint.Fingerprint
	for which := range queries {
		for i, it := range m.queries(which, copies) {
			if slices.Contains(m.stored, m.excerpts[i].track) {
				queries[which] = append(queries[which], it.Fingerprint)
			}
		}
	}

	t := report.NewTable("Hours", "Processor time of a query", "Against the first", "Postings read",
		"Found: clean", "In a room", "Under a voice", "Queries with a false copy")
	pieces := fillerPiecesOf(m.strangers)
	var first time.Duration
	for _, hours := range c.Hours {
		for ; seconds < float64(hours*3600); seconds += fillerSeconds {
			a.sounds = append(a.sounds, m.filler(pieces))
		}
		a.index = evidence.Build(len(a.sounds), func(i int) (uint64, fingerprint.Fingerprint) {
			return uint64(i), a.sounds[i]
		})
		a.postings = 0
		runtime.GC()

		var found [hardEdits]count
		var wrong count
		before := report.ProcessorTime()
		for which := range queries {
			// The excerpts of stored tracks come first.
			for i, query := range queries[which] {
				isSource := func(r evidence.Result) bool {
					return int(r.Key) == slices.Index(m.stored, m.excerpts[i].track)
				}
				limits := evidence.Limits{N: 10, Radius: fingerprint.CopyDistance}
				results := must.Get(evidence.Search(context.Background(), &a, evidence.Prepare(query), limits))
				found[which].add(slices.ContainsFunc(results, isSource))
				wrong.add(len(slices.DeleteFunc(results, isSource)) > 0)
			}
		}
		each := (report.ProcessorTime() - before) / time.Duration(wrong.of)
		if first == 0 {
			first = each
		}
		t.Row(hours, report.Duration(each.Seconds()), fmt.Sprintf("%.1f×", each.Seconds()/first.Seconds()),
			a.postings/wrong.of, &found[0], &found[1], &found[2], fmt.Sprint(wrong.yes, " of ", wrong.of))
	}
	return t.Publish(o.Page, "scale")
}
