package contract

import (
	"fmt"
	"image"
	"testing"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/sigtest"
)

// Picture returns the item of a made-up picture, less a margin of some pixels.
func (m *Maker) Picture(id string, seed uint64, margin int) signature.Item {
	it := must(new(extract.Extractor).Picture(sigtest.Cropped(sigtest.Collage(seed), margin), m.profile))
	it.ID = id
	it.Meta = fmt.Appendf(nil, `{"margin":%d}`, margin)
	return it
}

func pictureCopies(w *Twin, m *Maker) {
	var items []signature.Item
	for seed := range uint64(6) {
		for _, margin := range []int{0, 5, 10} {
			items = append(items, m.Picture(fmt.Sprintf("picture%d-%d", seed, margin), seed, margin))
		}
	}
	w.Put(items[:4]...)
	w.Put(items[4:]...)
	w.searchForCopies(m.Picture("crop", 1, 20), m.Picture("stranger", 99, 0), "picture1-0", "picture1-5", "picture1-10")
}

// Video returns the item of a stretch of a made-up video, less a margin of some pixels.
func (m *Maker) Video(id string, seed uint64, from, to float64, margin int) signature.Item {
	video := must(new(extract.Extractor).Video(m.profile))
	sigtest.Shots(seed, to).Cut(from, to).Play(extract.VideoFrameRate, func(frame *image.NRGBA, seconds float64) {
		if err := video.Add(sigtest.Cropped(frame, margin), seconds); err != nil {
			panic(err)
		}
	})
	it := must(video.Finish(to - from))
	it.ID = id
	it.Meta = fmt.Appendf(nil, `{"margin":%d}`, margin)
	return it
}

func videoCopies(w *Twin, m *Maker) {
	if testing.Short() {
		w.Skip("making videos is slow under the race detector")
	}
	w.Put(m.Video("whole", 1, 0, 7, 0), m.Video("other", 2, 0, 3, 0))
	w.Put(m.Video("cropped", 1, 2, 7, 8))
	w.searchForCopies(m.Video("excerpt", 1, 3.6, 6.1, 4), m.Video("stranger", 99, 0, 2, 0), "whole", "cropped")
}

// searchForCopies checks a collection that has some copies of a query, with a margin of 0 in the
// metadata of only the first, and nothing of a stranger. It removes the copies.
func (w *Twin) searchForCopies(query, stranger signature.Item, copies ...string) {
	w.Helper()
	radius := new(fingerprint.CopyDistance)
	expect := func(results int, q collection.Query) {
		w.Helper()
		if found := w.Search(q); found != results {
			w.Fatalf("a search for %q with n %d and filter %v found %d, not %d", q.Item.ID, q.N, q.Filter, found,
				results)
		}
	}
	expect(len(copies), collection.Query{Item: query, Radius: radius})
	expect(len(copies), collection.Query{Item: query, Radius: radius, Scan: true})
	expect(len(copies)-1, collection.Query{Item: signature.Item{ID: copies[0]}, Radius: radius})
	expect(1, collection.Query{Item: query, N: 1})
	expect(1, collection.Query{Item: query, Radius: radius, Filter: collection.Filter{"margin": {0}}})
	expect(0, collection.Query{Item: query, Filter: collection.Filter{"margin": {"0"}}})
	expect(0, collection.Query{Item: query, Metric: refine.EMD}) // which both refuse
	expect(0, collection.Query{Item: stranger, Radius: radius})
	w.Search(collection.Query{Item: query})
	w.Match(query, true)
	w.Match(stranger, false)

	private := query
	private.Fingerprint = query.Fingerprint.Private(7)
	w.Match(private, true)
	w.refuse(signature.ErrInvalid, collection.Batch{Put: []signature.Item{private}})
	w.Get(copies[0])
	w.After("", 3)
	w.Export()

	// A replaced item is found by its new words alone, and a removed one not at all.
	stranger.ID = copies[0]
	w.Put(stranger)
	expect(len(copies)-1, collection.Query{Item: query, Radius: radius})
	w.Match(stranger, true)
	if err := w.Apply(collection.Batch{Delete: copies}); err != nil {
		w.Fatal(err)
	}
	w.Match(query, false)
	w.Match(stranger, false)
}
