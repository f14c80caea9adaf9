// Command copies measures the profile image-copy, and writes its tables to docs/measurements/copies.md.
// `make bench-copies` runs it.
package main

import (
	"context"

	"github.com/alecthomas/kong"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/photos"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/cores"
)

type options struct {
	Photos string `required:"" type:"existingdir" help:"Unrelated JPEG photos."`
	Page   string `default:"docs/measurements/copies.md" type:"existingfile"`

	Edits     editsCommand     `cmd:"" help:"Find the originals of edited copies. It needs ImageMagick."`
	Strangers strangersCommand `cmd:"" help:"Count false matches in a large collection."`
	Speed     speedCommand     `cmd:"" help:"Time extraction and grouping."`
}

var imageCopy = must.Get(profile.Named("image-copy"))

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

func collect(items []signature.Item) *collection.Collection {
	c := must.Get(collection.New(imageCopy, nil))
	must.Do(cores.Each(len(items), func(i int) error { return c.Put(items[i]) }))
	must.Do(c.Maintain(context.Background()))
	return c
}
