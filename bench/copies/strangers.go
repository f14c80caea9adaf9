package main

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"slices"

	"github.com/semblance/semblance/bench/internal/photos"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/internal/cores"
)

type strangersCommand struct {
	Stored  string   `arg:"" type:"existingdir" help:"Photos whose crops fill the collection."`
	Queries []string `arg:"" type:"existingdir" help:"Other photos."`
	Items   int      `default:"100000"`
	Reach   float64  `default:"1" help:"Also list the pairs within this many times the copy distance."`
}

// blank returns a mostly blank picture: white, dark or a smooth sky, with noise and a few marks.
func blank(r *rand.Rand) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, 160, 120))
	base := [][3]float64{{250, 250, 250}, {10, 10, 12}, {110, 150, 210}}[r.IntN(3)]
	shade, slope, noise := 4*r.NormFloat64(), 0.3*r.Float64()*float64(r.IntN(2)), 2*r.Float64()
	for i := range img.Pix {
		if img.Pix[i] = 255; i%4 < 3 {
			img.Pix[i] = uint8(min(max(base[i%4]+shade+slope*float64(i/img.Stride-60)+noise*r.NormFloat64(), 0), 255))
		}
	}
	for range 1 + r.IntN(3) {
		x, y, grey := 20+120*r.Float64(), 20+80*r.Float64(), uint8(r.IntN(256))
		dx, dy := r.NormFloat64(), r.NormFloat64()
		for range 20 + r.IntN(80) {
			dx, dy = 0.9*dx+0.3*r.NormFloat64(), 0.9*dy+0.3*r.NormFloat64()
			x, y = x+dx/2, y+dy/2
			for corner := range 4 {
				img.SetNRGBA(int(x)+corner%2, int(y)+corner/2, color.NRGBA{grey, grey, grey, 255})
			}
		}
	}
	return img
}

func blanks(first, n int, p profile.Profile) ([]signature.Item, error) {
	items := make([]signature.Item, n)
	return items, cores.EachWith(n, func(e *media.Extractor, i int) (err error) {
		items[i], err = e.Picture(blank(rand.New(rand.NewPCG(uint64(first+i), 2))), p)
		items[i].ID = fmt.Sprint("blank#", first+i)
		return err
	})
}

// One item in blankShare is mostly blank.
const blankShare = 50

func (cmd strangersCommand) Run(p profile.Profile) error {
	paths, err := photos.List(cmd.Stored)
	if err != nil {
		return err
	}
	crops, err := photos.Crops(paths, 0, cmd.Items-cmd.Items/blankShare, p)
	if err != nil {
		return err
	}
	stored, err := blanks(0, cmd.Items/blankShare, p)
	if err != nil {
		return err
	}
	c, err := collect(p, slices.Concat(crops, stored))
	if err != nil {
		return err
	}
	queries, err := blanks(cmd.Items, 200, p)
	for _, dir := range cmd.Queries {
		var more []signature.Item
		if err == nil {
			more, err = read(dir, 1e6, p)
		}
		queries = append(queries, more...)
	}
	if err != nil {
		return err
	}
	nearest := make([][]refine.Result, len(queries))
	err = cores.Each(len(queries), func(i int) error {
		answer, err := c.Search(context.Background(), collection.Query{Item: queries[i], N: 1, Radius: new(cmd.Reach * p.CopyDistance)})
		nearest[i] = answer.Results
		return err
	})
	matched := 0
	for i, results := range nearest {
		for _, r := range results {
			fmt.Printf("%.0f %s (view %d) %s (view %d)\n", r.Distance, queries[i].ID, r.QueryWindow, r.ID, r.Window)
			if r.Distance <= p.CopyDistance {
				matched++
			}
		}
	}
	fmt.Printf("%d of %d unrelated pictures match one of %d items.\n", matched, len(queries), c.Len())
	return err
}
