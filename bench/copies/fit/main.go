// Command fit trains the two networks of image-copy-2, and writes their weights. The profile's words
// never change, so a new network for them needs a new profile.
package main

import (
	"image"
	"iter"
	"math/rand/v2"
	"os"

	"github.com/alecthomas/kong"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/photos"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/internal/detect"
)

type options struct {
	Photos string `required:"" type:"existingdir" help:"Varied JPEG photos."`

	Words   wordsCommand   `cmd:"" help:"Fit the network that turns a detail's descriptor into its word."`
	Patches patchesCommand `cmd:"" help:"Fit the network with which reveal turns a word back into a patch."`
}

func main() {
	var o options
	ctx := kong.Parse(&o)
	ctx.FatalIfErrorf(ctx.Run(&o))
}

// pictures yields the photos, with some pages of text among them.
func (o *options) pictures(random *rand.Rand) iter.Seq[*image.NRGBA] {
	return func(yield func(*image.NRGBA) bool) {
		var files media.Extractor
		for i, path := range must.Get(photos.List(o.Photos)) {
			if i%photosPerPage == 0 && !yield(page(random)) {
				return
			}
			if !yield(must.Get(files.ReadPicture(path))) {
				return
			}
		}
	}
}

type wordsCommand struct {
	Edits     int     `default:"5" help:"Edited copies of each photo."`
	Steps     int     `default:"10000" help:"Steps of gradient descent."`
	Repulsion float32 `default:"1.6" help:"The weight of keeping strangers' words apart."`
	Out       string  `default:"internal/detect/network.bin"`
}

// Run edits photos at random, and pairs the details that an edit leaves in the same place. The network
// learns to give a pair the same word, and to give no two other details nearly the same.
func (cmd wordsCommand) Run(o *options) error {
	var detector detect.Detector
	var pairs []pair
	random := rand.New(rand.NewPCG(1, 1))
	for picture := range o.pictures(random) {
		pairs = append(pairs, pairsOf(&detector, picture, cmd.Edits, random)...)
	}
	return os.WriteFile(cmd.Out, train(pairs, cmd.Steps, cmd.Repulsion, random).encode(), 0o644)
}
