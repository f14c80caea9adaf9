package media

import (
	"image"
	"image/color"
	"math"

	"github.com/kovidgoyal/imaging"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/semblance/semblance/internal/draw"
)

// Paint returns a scene as pixels.
func Paint(s draw.Scene) *image.NRGBA {
	img := imaging.New(s.Width, s.Height, draw.Paper)
	for _, l := range s.Lines {
		stroke(img, l.From, l.To, l.Width/2, func(_, _ float64) color.NRGBA { return l.Colour })
	}
	outline := draw.Ink
	outline.A = 100
	for _, d := range s.Discs {
		stroke(img, d.Centre, d.Centre, d.Radius+0.5, func(_, _ float64) color.NRGBA { return outline })
		stroke(img, d.Centre, d.Centre, d.Radius-0.5, func(x, y float64) color.NRGBA {
			if !d.Sphere {
				return d.Colour
			}
			light := 0.45 - math.Hypot((x-d.Centre.X)/d.Radius+0.3, (y-d.Centre.Y)/d.Radius+0.3)/1.4
			if light > 0 {
				return over(d.Colour, color.NRGBA{255, 255, 255, 255}, light*1.2)
			}
			return over(d.Colour, color.NRGBA{A: 255}, -light*0.8)
		})
	}
	pen := font.Drawer{Dst: img, Src: image.NewUniform(draw.Ink), Face: basicfont.Face7x13}
	pen.Dot = fixed.P((s.Width-pen.MeasureString(s.Caption).Round())/2, s.Height-12)
	pen.DrawString(s.Caption)
	return img
}

// stroke paints all that is within radius of the line from a to b.
func stroke(img *image.NRGBA, a, b draw.Point, radius float64, paint func(x, y float64) color.NRGBA) {
	dx, dy := b.X-a.X, b.Y-a.Y
	box := image.Rect(int(a.X), int(a.Y), int(b.X), int(b.Y)).Inset(-int(radius) - 2).Intersect(img.Rect)
	for row := box.Min.Y; row < box.Max.Y; row++ {
		for column := box.Min.X; column < box.Max.X; column++ {
			x, y := float64(column)+0.5, float64(row)+0.5
			// The nearest point of the line lies this share of the way along it.
			along := min(max(((x-a.X)*dx+(y-a.Y)*dy)/(dx*dx+dy*dy+1e-9), 0), 1)
			offX, offY := x-a.X-along*dx, y-a.Y-along*dy
			cover := radius + 0.5 - math.Sqrt(offX*offX+offY*offY)
			if cover > 0 {
				img.SetNRGBA(column, row, over(img.NRGBAAt(column, row), paint(x, y), min(cover, 1)))
			}
		}
	}
}

// over lays a colour on an opaque one, over a share of the pixel.
func over(under, c color.NRGBA, cover float64) color.NRGBA {
	mix := func(a, b uint8) uint8 {
		return uint8(float64(a) + (float64(b)-float64(a))*cover*float64(c.A)/255 + 0.5)
	}
	return color.NRGBA{mix(under.R, c.R), mix(under.G, c.G), mix(under.B, c.B), 255}
}
