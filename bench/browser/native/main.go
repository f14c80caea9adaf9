// Command native prints the milliseconds from a picture's pixels to its default signature,
// as the best of 30 means of 10, which is how the browser's benchmark times itself.
package main

import (
	"fmt"
	"log"
	"os"
	"time"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/media"
)

func main() {
	var e media.Extractor
	img, err := e.ReadPicture(os.Args[1])
	best, p := time.Hour, profile.Default(profile.Image)
	for run := 0; run < 30 && err == nil; run++ {
		start := time.Now()
		for range 10 {
			_, err = e.Picture(img, p)
		}
		best = min(best, time.Since(start)/10)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(best.Seconds() * 1000)
}
