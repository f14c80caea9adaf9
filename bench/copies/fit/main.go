// Command fit trains the network that turns a detail's descriptor into its word, and writes it for
// internal/detect. The words of image-copy-2 never change, so a new network needs a new profile.
//
// It edits photos at random, and pairs the details that an edit leaves in the same place. The
// network learns to give a pair the same word, and to give no two other details nearly the same.
package main

import (
	"fmt"
	"math/rand/v2"
	"os"

	"github.com/alecthomas/kong"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/photos"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/internal/detect"
)

type options struct {
	Photos    string  `arg:"" type:"existingdir" help:"Varied JPEG photos."`
	Edits     int     `default:"5" help:"Edited copies of each."`
	Steps     int     `default:"10000" help:"Steps of gradient descent."`
	Repulsion float32 `default:"1.6" help:"The weight of keeping strangers' words apart."`
	Out       string  `default:"internal/detect/network.bin"`
}

func main() {
	var o options
	kong.Parse(&o)
	var files media.Extractor
	var detector detect.Detector
	var pairs []pair
	random := rand.New(rand.NewPCG(1, 1))
	for i, path := range must.Get(photos.List(o.Photos)) {
		if i%photosPerPage == 0 {
			pairs = append(pairs, pairsOf(&detector, page(random), o.Edits, random)...)
		}
		pairs = append(pairs, pairsOf(&detector, must.Get(files.ReadPicture(path)), o.Edits, random)...)
	}
	fmt.Println(len(pairs), "pairs")
	must.Do(os.WriteFile(o.Out, train(pairs, o.Steps, o.Repulsion, random).encode(), 0o644))
}
