// Command native prints the milliseconds from a picture's pixels to its default signature,
// as the best of 30 means of 10, which is how the browser's benchmark times itself.
package main

import (
	"fmt"
	"os"
	"time"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/media"
)

func main() {
	var e media.Extractor
	img := must.Get(e.ReadPicture(os.Args[1]))
	p := profile.Default(profile.Image)
	best := time.Hour
	for range 30 {
		start := time.Now()
		for range 10 {
			must.Get(e.Picture(img, p))
		}
		best = min(best, time.Since(start)/10)
	}
	fmt.Println(best.Seconds() * 1000)
}
