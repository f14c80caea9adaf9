package main

import (
	"fmt"
	"testing"

	"github.com/semblance/semblance/edge/internal/testmedia"
)

// animation writes three seconds that open on black, in the format of the path's extension.
func (s shell) animation(path string, seed uint64) {
	const filters = "loop=23:1,setpts=N/8/TB,fps=8,crop=120:80:t*4:0,fade=in:0:4"
	testmedia.Pipe(s, testmedia.PNG(testmedia.Scene(seed, 140, 80)), "ffmpeg -y -i - -vf "+filters+" "+path)
}

func TestAnimationsAreVideosUnlessPicturesAreAskedFor(t *testing.T) {
	s := newShell(t)
	s.picture("files/still.png", 1)
	s.animation("files/a.gif", 2)
	s.run("extract files/a.gif", 0, `"profile":"video-1"`)

	// A collection for pictures keeps its animations, changed or not.
	s.run("index files --profile image", 0, "indexed 2 items")
	s.run("search files/a.gif --json", 0, `"id":"files/a.gif","distance":0,`)
	s.run("index files", 0, "2 unchanged")
	s.animation("files/a.gif", 3)
	s.run("index files", 0, "indexed 1 item")
	s.run("search files/a.gif --collection video", 1, `not found; choose one of ["image"] with -c`)

	// An animation that comes first does not decide what a new collection is for.
	s.run("index files --collection mixed", 0, "indexed 2 items")
}

func TestAStillIsAQueryForVideosButIsNotStoredAmongThem(t *testing.T) {
	s := newShell(t)
	s.write("clips/notes.txt", "")
	for seed := range uint64(3) {
		s.animation(fmt.Sprintf("clips/%d.webp", seed), seed)
	}
	s.picture("still.png", 1)
	s.run("index clips", 0, "indexed 3 items")
	s.run("search still.png -n 1 --json", 0, `"id":"clips/1.webp"`, `"start":`)
	s.run("index still.png --collection video", 1, "it is image")
}
