package draw

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/semblance/semblance/core/emd"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/feature"
)

// Scene is a drawing, in pixels. Lines lie under discs, and each over those before it.
type Scene struct {
	Width, Height int
	Lines         []Line
	Discs         []Disc
	// Caption is ASCII, and is written along the bottom.
	Caption string
}

// Point is a place in a scene.
type Point struct{ X, Y float64 }

// Line is a stroke with round ends.
type Line struct {
	From, To Point
	Width    float64
	Colour   color.NRGBA
}

// Disc is a filled circle, shaded if it is a sphere.
type Disc struct {
	Centre Point
	Radius float64
	Colour color.NRGBA
	Sphere bool
}

// The colours of a scene's paper, and of its frames, outlines and caption.
var (
	Paper = color.NRGBA{0xf6, 0xf5, 0xf2, 255}
	Ink   = color.NRGBA{0x33, 0x36, 0x3d, 255}
)

// The layout of one signature's panel.
const (
	panelWidth, panelHeight = 480, 400
	margin, captionHeight   = 44, 24
	// fullRadius is that of a point with all the weight, and largestRadius a cap on it.
	fullRadius, largestRadius = 125, 42
)

// panel places spots. A video's time runs up and to the right, into the page.
type panel struct {
	left  float64
	depth float64
}

func (p panel) at(place feature.Place) Point {
	x := place.X*(1-p.depth) + place.T*p.depth
	y := place.Y*(1-p.depth) + (1-place.T)*p.depth
	return Point{p.left + margin + (panelWidth-2*margin)*x, margin + (panelHeight-2*margin)*y}
}

// outline returns the edges of the panel's square, or of its box if it has depth.
func (p panel) outline() (edges []Line) {
	// A corner's number has a bit for each of x, y and t, and an edge changes one bit.
	corner := func(bits int) Point {
		return p.at(feature.Place{X: float64(bits & 1), Y: float64(bits >> 1 & 1), T: float64(bits >> 2)})
	}
	corners := 4
	if p.depth > 0 {
		corners = 8
	}
	for from := range corners {
		for axis := 1; axis < corners; axis *= 2 {
			if from&axis == 0 {
				edges = append(edges, Line{corner(from), corner(from | axis), 1, faded(Ink, 0.3)})
			}
		}
	}
	return edges
}

func (s *Scene) addPanel(p profile.Profile, spots []Spot) panel {
	added := panel{left: float64(s.Width)}
	if p.Media() == profile.Video {
		added.depth = 0.3
	}
	s.Width += panelWidth
	s.Height = panelHeight + captionHeight
	s.Lines = append(s.Lines, added.outline()...)

	// Far ones go first, and of those the large, so that nothing small is hidden.
	spots = slices.Clone(spots)
	slices.SortStableFunc(spots, func(a, b Spot) int {
		return cmp.Or(cmp.Compare(b.T, a.T), cmp.Compare(b.Share, a.Share))
	})
	for _, spot := range spots {
		if spot.Share > 0 {
			radius := min(max(fullRadius*math.Sqrt(spot.Share), 1.5), largestRadius)
			s.Discs = append(s.Discs, Disc{added.at(spot.Place), radius, spot.Colour, added.depth > 0})
		}
	}
	return added
}

func faded(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(255 * opacity)
	return c
}

// One draws a signature of a profile.
func One(p profile.Profile, s signature.Packed) (scene Scene, err error) {
	spots, err := Spots(p, s)
	if err != nil {
		return scene, err
	}
	scene.addPanel(p, spots[0])
	scene.Caption = fmt.Sprintf("%s, %d points", p.Name, s.Len())
	return scene, nil
}

// Two draws signatures side by side, with the flow of their EMD. A line's width is the
// weight that it moves. It turns from blue to red as its length in the features grows, so
// wide red lines are what keeps the two apart.
func Two(p profile.Profile, a, b signature.Packed) (scene Scene, err error) {
	spots, err := Spots(p, a, b)
	if err != nil {
		return scene, err
	}
	plan, err := emd.Transport(a.Unpack(""), b.Unpack(""), p.EMDGround)
	if err != nil {
		return scene, err
	}
	first := scene.addPanel(p, spots[0])
	second := scene.addPanel(p, spots[1])
	for _, m := range plan.Flow {
		// Where weight moves, the dual values sum to the ground distance.
		length := plan.From[m.From] + plan.To[m.To]
		heat := min(max(length/max(plan.Distance, 1e-30)-0.5, 0), 1)
		scene.Lines = append(scene.Lines, Line{
			From:   first.at(spots[0][m.From].Place),
			To:     second.at(spots[1][m.To].Place),
			Width:  min(0.3+200*m.Weight/min(a.Total(), b.Total()), 12),
			Colour: color.NRGBA{uint8(50 + 170*heat), uint8(120 - 70*heat), uint8(220 - 180*heat), 120},
		})
	}
	const legend = "Wide lines move more weight; red ones move it further."
	scene.Caption = fmt.Sprintf("%s, EMD %.4g. %s", p.Name, plan.Distance, legend)
	return scene, nil
}
