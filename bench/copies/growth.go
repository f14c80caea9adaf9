package main

import (
	"context"
	"fmt"
	"image"
	"strconv"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/photos"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/dupes"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/internal/cores"
	"github.com/semblance/semblance/internal/sigtest"
)

type growthCommand struct {
	Files []int `default:"5000,50000"`
}

// variedPicture is a patchwork of parts of photos, so that any number of them are different.
func variedPicture(number int, pool []*image.NRGBA) *image.NRGBA {
	const columns, rows, side = 4, 3, 40
	r, img := sigtest.Rand(uint64(number)), sigtest.Blank(columns*side, rows*side)
	for i := range columns * rows {
		photo := pool[r.IntN(len(pool))]
		part := photo.SubImage(photos.RandomCrop(r, photo.Rect.Size(), 30)).(*image.NRGBA)
		img = sigtest.Pasted(img, resized(part, image.Pt(side, side)), image.Pt(i%columns*side, i/columns*side))
	}
	return img
}

// fixedCameraFrame is one scene, with noise and a passer-by.
func fixedCameraFrame(number int, pool []*image.NRGBA) *image.NRGBA {
	r := sigtest.Rand(uint64(number))
	passer := resized(pool[r.IntN(len(pool))], image.Pt(24, 40))
	img := sigtest.Pasted(resized(pool[len(pool)-1], image.Pt(160, 120)), passer, image.Pt(r.IntN(136), r.IntN(80)))
	for i, value := range img.Pix {
		if i%4 < 3 {
			img.Pix[i] = uint8(max(0, min(255, int(value)+r.IntN(7)-3)))
		}
	}
	return img
}

func (cmd growthCommand) Run(o *options) error {
	var e media.Extractor
	var pool []*image.NRGBA
	for _, path := range list(o.Photos) {
		pool = append(pool, must.Get(e.ReadPicture(path)))
	}
	t := report.NewTable("Pictures", "Files", "Groups", "Extraction", "Grouping", "Memory")
	for _, n := range cmd.Files {
		t.Row(append([]any{"Varied", n}, growth(n, func(i int) *image.NRGBA { return variedPicture(i, pool) })...)...)
	}
	for _, n := range cmd.Files {
		t.Row(append([]any{"Fixed camera", n},
			growth(n, func(i int) *image.NRGBA { return fixedCameraFrame(i, pool) })...)...)
	}
	return t.Publish(o.Page, "copies-growth")
}

// growth extracts and groups n pictures. The memory is the most that is live near the end of a stage of grouping.
func growth(n int, picture func(i int) *image.NRGBA) []any {
	before, items := heapBytes(), make([]signature.Item, n)
	extraction := processorSeconds(func() {
		must.Do(cores.EachWith(n, func(e *media.Extractor, i int) (err error) {
			items[i], err = e.Picture(picture(i), imageCopy)
			items[i].ID = strconv.Itoa(i)
			return err
		}))
	})
	var most float64
	options := dupes.Options{
		Pixels: func(_ context.Context, id string) (*image.NRGBA, error) {
			return picture(must.Get(strconv.Atoi(id))), nil
		},
		Each: func(n int, do func(int) error) error {
			return cores.Each(n, func(i int) error {
				if i == n-1 {
					most = max(most, heapBytes())
				}
				return do(i)
			})
		},
	}
	var found dupes.Result
	grouping := processorSeconds(func() { found = must.Get(dupes.Sort(background, imageCopy, items, options)) })
	return []any{len(found.Groups), report.Duration(extraction), report.Duration(grouping),
		fmt.Sprintf("%.0f MB", (most-before)/1e6)}
}
