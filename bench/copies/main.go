// Command copies measures the profile image-copy, and writes its tables to docs/measurements/copies.md.
// `make bench-copies` runs it.
package main

import (
	"context"
	"fmt"
	"image"
	"os"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/photos"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/dupes"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/internal/cores"
	"github.com/semblance/semblance/internal/sigtest"
)

type options struct {
	Photos string `required:"" type:"existingdir" help:"Unrelated JPEG photos."`
	Page   string `default:"docs/measurements/copies.md" type:"existingfile"`
	Python string `default:".cache/peers/bin/python" help:"A Python with OpenCV."`

	Reposts   repostsCommand   `cmd:"" help:"Find the originals of reposts, beside pHash and OpenCV's SIFT."`
	Edits     editsCommand     `cmd:"" help:"Group edited copies with their originals. It needs ImageMagick."`
	Strangers strangersCommand `cmd:"" help:"Count false matches in a large collection."`
	Folders   foldersCommand   `cmd:"" help:"Count the separate shots and the documents that are called copies."`
	Extract   extractCommand   `cmd:"" help:"Time extraction, beside OpenCV's SIFT."`
	Million   millionCommand   `cmd:"" help:"Time a match in a very large collection, and weigh the collection."`
	Growth    growthCommand    `cmd:"" help:"Time grouping at two sizes."`
}

var (
	imageCopy  = must.Get(profile.Named(profile.ImageCopy2))
	imageCopy1 = must.Get(profile.Named(profile.ImageCopy1))
	background = context.Background()
)

func main() {
	var o options
	ctx := kong.Parse(&o)
	ctx.FatalIfErrorf(ctx.Run(&o))
}

func list(dirs ...string) (paths []string) {
	for _, dir := range dirs {
		paths = append(paths, must.Get(photos.List(dir))...)
	}
	return paths
}

// spread takes at most n paths, at even steps.
func spread(paths []string, n int) []string {
	taken := make([]string, min(n, len(paths)))
	for i := range taken {
		taken[i] = paths[(2*i+1)*len(paths)/(2*len(taken))]
	}
	return taken
}

func read(paths []string) []signature.Item { return must.Get(photos.Whole(paths, imageCopy)) }

func collect(p profile.Profile, items []signature.Item) *collection.Collection {
	c := must.Get(collection.New(p, nil))
	for batch := range slices.Chunk(items, 1000) {
		must.Do(c.Put(batch...))
	}
	must.Do(c.Maintain(background))
	return c
}

// copiesOf is `search --radius copy`.
func copiesOf(c *collection.Collection, it signature.Item) []refine.Result {
	return must.Get(c.Search(background, collection.Query{Item: it, Radius: new(c.Profile().CopyDistance)})).Results
}

// private is the query that `match` sends. It is the same in every run.
func private(it signature.Item) signature.Item {
	it.Fingerprint = it.Fingerprint.Private(sigtest.Rand(uint64(it.Fingerprint.Size())).Uint64())
	return it
}

func matches(c *collection.Collection, it signature.Item) bool {
	query := collection.Query{Item: it, N: 1, Any: true, Radius: new(c.Profile().CopyDistance)}
	return len(must.Get(c.Search(background, query)).Results) > 0
}

// group is `dupes`, for items whose IDs are their paths.
func group(p profile.Profile, items []signature.Item) [][]dupes.File {
	pixels := func(ctx context.Context, path string, side int) (*image.NRGBA, error) {
		var e media.Extractor
		img, err := e.ReadPictureWithin(ctx, path, side)
		if err != nil {
			return nil, err
		}
		return e.Shrink(img, side), nil
	}
	facts := func(path string) dupes.Facts {
		size := must.Get(must.Get(media.Identify(background, path)).Size(background))
		return dupes.Facts{Width: size.X, Height: size.Y, Bytes: must.Get(os.Stat(path)).Size()}
	}
	return must.Get(dupes.Sort(background, p, items,
		dupes.Options{Each: cores.Each, Pixels: pixels, Facts: facts})).Groups
}

func percent(part, whole int) string { return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole)) }

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
