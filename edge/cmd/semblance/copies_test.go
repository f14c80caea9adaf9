package main

import (
	"image"
	"strings"
	"testing"

	"github.com/kovidgoyal/imaging"

	"github.com/semblance/semblance/edge/internal/testmedia"
	"github.com/semblance/semblance/internal/sigtest"
)

// originalAndEdits writes a picture with much detail, a crop of its left part, and a stranger.
func (s shell) originalAndEdits() {
	original := sigtest.Collage(1)
	size := original.Rect.Size()
	testmedia.Write(s, "known/original.png", testmedia.PNG(original))
	testmedia.Write(s, "crop.png", testmedia.PNG(imaging.Crop(original, image.Rect(0, 0, size.X*3/4, size.Y))))
	testmedia.Write(s, "stranger.png", testmedia.PNG(sigtest.Collage(2)))
}

func TestMatchAndSearchFindACopyByItsEvidence(t *testing.T) {
	onEachStore(t, "pictures", func(s shell) {
		s.originalAndEdits()
		s.run("index known --profile image-copy", 0)
		s.run("match crop.png stranger.png", 0, "crop.png: match\nstranger.png: no match\n")
		s.run("match crop.png --json", 0, `crop.png","match":true}`)
		s.run("search crop.png --radius copy", 0, "1 result", "known/original.png  edited: ", "y 0-100% of the item")
		s.run("search crop.png --json", 0, `"relation":"edited"`, `"queryCoverage":`, `"region":[[`)

		s.write("saved/crop.json", s.run("extract crop.png --profile image-copy", 0))
		s.write("saved/private.json", s.run("extract crop.png --profile image-copy --private", 0))
		s.run("match saved", 0, "crop.json: match", "private.json: match")
		s.run("index saved/private.json", 1, "private")

		s.run("index known -c alike", 0)
		s.run("match crop.png -c alike", 1, "use image-copy")
	})
}

func TestAMatchTokenIsEnoughToMatch(t *testing.T) {
	s := newShell(t)
	s.watched()
	s.originalAndEdits()
	s.run("index known --profile image-copy", 0)
	s.Setenv("SEMBLANCE_TOKEN", s.token("match"))
	s.run("match crop.png", 0, "crop.png: match")
	s.run("search crop.png", 1, "can search")
}

func TestCompareAndDrawShowTheAlignment(t *testing.T) {
	s := newShell(t)
	s.originalAndEdits()
	const flag = " --profile image-copy"
	s.run(
		"compare crop.png known/original.png"+flag,
		0,
		"\tedited: ",
		"of the first is x 0-75%, y 0-100% of the second",
	)
	s.run("compare crop.png stranger.png"+flag, 0, "1\tunrelated\n")
	if svg := s.run("draw crop.png known/original.png"+flag, 0, "edited"); strings.Count(svg, `r="6.0"`) != 8 {
		t.Errorf("the regions' corners are not drawn: %.500s", svg)
	}
	s.run("draw crop.png stranger.png"+flag, 0, "nothing in common")
	s.run("draw crop.png -o marks.png"+flag, 0)

	s.write("private.json", s.run("extract crop.png --private"+flag, 0))
	s.run("draw private.json", 1, "no places")
	s.run("extract crop.png --private", 1, "no fingerprints")

	// An unversioned name means the version of the signature beside it.
	s.write("old.json", s.run("extract crop.png --profile image-copy-1", 0))
	s.run("compare old.json crop.png"+flag, 0, "0\n")
}
