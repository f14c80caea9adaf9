// Command crops writes the browser benchmark's export files of random crops of photos: one for
// each size that is given, and one of queries, which are crops of other photos.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/semblance/semblance/bench/internal/crops"
	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/core/archive"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

func main() {
	photos := flag.String("photos", "", "a folder of JPEG photos")
	out := flag.String("out", "", "the folder to write to")
	flag.Parse()
	var sizes []int
	for _, size := range flag.Args() {
		sizes = append(sizes, must.Get(strconv.Atoi(size)))
	}
	items, queries, err := crops.Load(".cache/bench", *photos, slices.Max(sizes))
	must.Do(err)
	write(filepath.Join(*out, "image-queries.sma"), queries)
	for _, n := range sizes {
		write(filepath.Join(*out, fmt.Sprintf("image-%d.sma", n)), items[:n])
	}
}

func write(path string, items []signature.Item) {
	file := must.Get(os.Create(path))
	must.Do(archive.Write(file, profile.Default(profile.Image), items))
	must.Do(file.Close())
}
