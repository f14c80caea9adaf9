package main

import (
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"slices"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/photos"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/internal/cores"
)

type strangersCommand struct {
	Sets  []string `required:"" type:"existingdir" help:"Other photos, which are the queries."`
	Items int      `default:"100000"`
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

func blanks(first, n int) []signature.Item {
	items := make([]signature.Item, n)
	must.Do(cores.EachWith(n, func(e *media.Extractor, i int) (err error) {
		items[i], err = e.Picture(blank(rand.New(rand.NewPCG(uint64(first+i), 2))), imageCopy)
		items[i].ID = fmt.Sprint("blank#", first+i)
		return err
	}))
	return items
}

// One item in blankShare is mostly blank, as are blankQueries.
const blankShare, blankQueries = 50, 200

func (cmd strangersCommand) Run(o *options) error {
	crops := must.Get(photos.Crops(list(o.Photos), 0, cmd.Items-cmd.Items/blankShare, imageCopy))
	c := collect(imageCopy, slices.Concat(crops, blanks(0, cmd.Items/blankShare)))
	queries := slices.Concat(blanks(cmd.Items, blankQueries), read(list(cmd.Sets...)))
	searched, matched := searchEach(c, queries, asExtracted), searchEach(c, queries, private)
	for i, query := range queries {
		if len(searched[i])+len(matched[i]) > 0 {
			fmt.Println(query.ID, searched[i], matched[i])
		}
	}
	t := report.NewTable("Items", "Queries", "With a result of `search --radius copy`", "That `match`")
	t.Row(c.Len(), "Unrelated photos", anyCalled(searched[blankQueries:]), anyCalled(matched[blankQueries:]))
	t.Row(c.Len(), "Nearly blank", anyCalled(searched[:blankQueries]), anyCalled(matched[:blankQueries]))
	return t.Publish(o.Page, "copies-strangers")
}
