// Command fit makes the fitted map of the profile image, and scores such maps on data that
// they did not see. Its defaults are those of the shipped map. `make bench-fit` runs it.
package main

import (
	"cmp"
	_ "embed"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/semblance/semblance/bench/internal/fitted"
	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/internal/feature"
	"github.com/semblance/semblance/internal/fit"
)

type options struct {
	Sets        []string  `required:"" type:"existingdir" help:"Folders of group folders of JPEG photos."`
	Photos      string    `required:"" type:"existingdir" help:"Photos that need only match their own variants."`
	Weights     []float64 `default:"0.8,1,1,2" help:"Each set's share of the gradient, then that of the photos."`
	Dims        int       `help:"Default: the profile's."`
	K           int       `short:"k" help:"Default: the profile's."`
	Power       float64   `help:"Default: the profile's."`
	Variants    int       `default:"3" help:"How many variants of each file to fit on."`
	Steps       int       `default:"200"`
	Batch       int       `default:"80"`
	Rate        float64   `default:"0.012"`
	Decay       float64   `default:"0.03"`
	Compactness float64   `default:"0.05" help:"More trades quality for search speed."`
	Narrow      float64   `default:"0.82" help:"A factor on the fitted kernel width, too wide for unseen data."`
	Seed        uint64    `default:"1"`

	Write writeCommand `cmd:"" help:"Fit on all the data, and write the map as Go."`
	Score scoreCommand `cmd:"" help:"Fit on each half of the data, and score on the other."`
}

func main() {
	var o options
	ctx := kong.Parse(&o)
	ctx.FatalIfErrorf(ctx.Run(&o))
}

const noFold = -1

// fit leaves out one half of each set, 0 or 1, and returns the profile that goes with its map.
func (o *options) fit(fold int) (m *feature.Map, p profile.Profile, all []labelled) {
	var sets []fit.Set
	for i, dir := range o.Sets {
		all = append(all, loadLabelled(dir, fold, o.Variants))
		sets = append(sets, all[i].training())
	}
	sets = append(sets, loadUnlabelled(o.Photos))
	for i := range min(len(o.Weights), len(sets)) {
		sets[i].Weight = o.Weights[i]
	}
	p = must.Get(profile.Named(profile.Image1))
	p.K, p.Power = cmp.Or(o.K, p.K), cmp.Or(o.Power, p.Power)
	spacing := p.Spacing / p.Kernel.Sigma
	m = fit.Fit(sets, fit.Options{
		Dims: cmp.Or(o.Dims, p.Dims()), K: p.K, Power: p.Power, Spacing: spacing, Kept: feature.AppearanceKept,
		Steps: o.Steps, Batch: o.Batch, Rate: o.Rate, Decay: o.Decay, Compactness: o.Compactness, Seed: o.Seed,
	})
	m.Sigma = math.Round(o.Narrow * m.Sigma)
	p.Kernel.Sigma, p.Spacing = m.Sigma, spacing*m.Sigma
	return m, p, all
}

type writeCommand struct {
	Out string `default:"internal/feature/fitted_image1.go"`
}

func (c writeCommand) Run(o *options) error {
	m, p, _ := o.fit(noFold)
	fmt.Println("sigma", m.Sigma)
	return fitted.Write(c.Out, "Image1", p.Name, m, 5)
}

type scoreCommand struct {
	Python string `help:"A Python with OpenCV, to score the peers too."`
	Page   string `default:"docs/measurements/pictures.md" type:"existingfile"`
}

func (c scoreCommand) Run(o *options) error {
	means := make([]float64, len(o.Sets))
	for fold := range 2 {
		m, p, all := o.fit(fold)
		for i, set := range all {
			means[i] += set.score(m, p) / 2
		}
	}
	headings := []any{"mAP"}
	row := []any{"**`image`, on pictures left out of the fit**"}
	for i, dir := range o.Sets {
		headings = append(headings, filepath.Base(dir))
		row = append(row, fmt.Sprintf("**%.3f**", means[i]))
	}
	t := report.NewTable(headings...)
	t.Row(row...)
	if c.Python != "" {
		peers := exec.Command(c.Python, append([]string{"-"}, o.Sets...)...)
		peers.Stdin, peers.Stdout, peers.Stderr = strings.NewReader(peersScript), t, os.Stderr
		must.Do(peers.Run())
	}
	return t.Publish(c.Page, "left-out")
}

//go:embed peers.py
var peersScript string
