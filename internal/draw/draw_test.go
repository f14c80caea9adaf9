package draw_test

import (
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	imagedraw "image/draw"
	"strings"
	"testing"

	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/internal/draw"
	"github.com/semblance/semblance/internal/sigtest"
)

func TestPicturesAreDrawnInTheirOwnColoursAndPlaces(t *testing.T) {
	img := image.NewNRGBA(image.Rect(0, 0, 120, 90))
	imagedraw.Draw(img, img.Rect, image.NewUniform(color.NRGBA{70, 120, 210, 255}), image.Point{}, imagedraw.Src)
	red := image.NewUniform(color.NRGBA{190, 90, 60, 255})
	imagedraw.Draw(img, image.Rect(0, 45, 120, 90), red, image.Point{}, imagedraw.Src)
	for _, name := range []string{"image", "image-classic", "image-copy-1"} {
		p, _ := profile.Named(name)
		it, _ := new(extract.Extractor).Picture(img, p)
		spots, err := draw.Spots(p, it.Windows[0].Signature)
		if err != nil {
			t.Fatal(err)
		}
		var right float64
		for _, s := range spots[0] {
			if s.Y < 0.5 == (s.Colour.B > s.Colour.R) {
				right += s.Share
			}
		}
		if right < 0.7 {
			t.Errorf("%s: only %.2f of the weight is blue above or red below", name, right)
		}
	}
}

func TestSVGIsWellFormedWithEveryPointAndMove(t *testing.T) {
	r, p := sigtest.Rand(1), profile.Default(profile.Custom)
	p.Name = "<script>&"
	scene, err := draw.Two(p, sigtest.Pack(sigtest.Floats(r, 5, 1)), sigtest.Pack(sigtest.Floats(r, 7, 1)))
	var svg struct {
		Circles []struct{} `xml:"circle"`
		Lines   []struct{} `xml:"line"`
		Text    string     `xml:"text"`
	}
	if err != nil || xml.Unmarshal([]byte(scene.SVG()), &svg) != nil ||
		len(svg.Circles) != 12 || len(svg.Lines) != 8+11 || !strings.HasPrefix(svg.Text, p.Name) {
		t.Errorf("%+v, %v", svg, err)
	}
}

func ExampleOne() {
	scene, _ := draw.One(profile.Default(profile.Custom), sigtest.Pack(sigtest.Floats(sigtest.Rand(1), 3, 2)))
	fmt.Println(len(scene.Discs), scene.Caption, strings.HasPrefix(scene.SVG(), "<svg"))
	// Output: 3 points, 3 points true
}
