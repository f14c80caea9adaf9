package main

import (
	"context"
	"fmt"
	"image"
	"os"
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

const tileSide = 40

// variedPicture is a patchwork of tiles, so that any number of them are different.
func variedPicture(number int, tiles []*image.NRGBA) *image.NRGBA {
	const columns, rows = 4, 3
	r, img := sigtest.Rand(uint64(number)), sigtest.Blank(columns*tileSide, rows*tileSide)
	for i := range columns * rows {
		paste(img, tiles[r.IntN(len(tiles))], image.Pt(i%columns, i/columns).Mul(tileSide))
	}
	return img
}

// fixedCameraFrame is one scene, with noise and a passer-by.
func fixedCameraFrame(number int, scene *image.NRGBA, tiles []*image.NRGBA) *image.NRGBA {
	r := sigtest.Rand(uint64(number))
	passer := tiles[r.IntN(len(tiles))].SubImage(image.Rect(0, 0, 24, tileSide)).(*image.NRGBA)
	img := sigtest.Blank(scene.Rect.Dx(), scene.Rect.Dy())
	paste(img, scene, image.Point{})
	paste(img, passer, image.Pt(r.IntN(136), r.IntN(80)))
	for i, value := range img.Pix {
		if i%4 < 3 {
			img.Pix[i] = uint8(max(0, min(255, int(value)+r.IntN(7)-3)))
		}
	}
	return img
}

func paste(img, part *image.NRGBA, at image.Point) {
	for y := range part.Rect.Dy() {
		copy(img.Pix[img.PixOffset(at.X, at.Y+y):], part.Pix[y*part.Stride:][:4*part.Rect.Dx()])
	}
}

func (cmd growthCommand) Run(o *options) error {
	var e media.Extractor
	const tilesPerPhoto = 30
	var scene *image.NRGBA
	var tiles []*image.NRGBA
	r := sigtest.Rand(1)
	for _, path := range list(o.Photos) {
		photo := must.Get(e.ReadPicture(path))
		scene = resized(photo, image.Pt(160, 120))
		for range tilesPerPhoto {
			part := photo.SubImage(photos.RandomCrop(r, photo.Rect.Size(), 30)).(*image.NRGBA)
			tiles = append(tiles, resized(part, image.Pt(tileSide, tileSide)))
		}
	}
	t := report.NewTable("Pictures", "Files", "Groups", "Extraction", "Grouping", "Memory")
	for _, n := range cmd.Files {
		t.Row(append([]any{"Varied", n}, growth(n, func(i int) *image.NRGBA { return variedPicture(i, tiles) })...)...)
	}
	for _, n := range cmd.Files {
		t.Row(append([]any{"Fixed camera", n},
			growth(n, func(i int) *image.NRGBA { return fixedCameraFrame(i, scene, tiles) })...)...)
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
		Pixels: func(_ context.Context, id string, _ int) (*image.NRGBA, error) {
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
	fmt.Fprintf(os.Stderr, "%d files took %.0f s and %.0f s\n", n, extraction, grouping)
	return []any{len(found.Groups), report.Duration(extraction), report.Duration(grouping),
		fmt.Sprintf("%.0f MB", (most-before)/1e6)}
}
