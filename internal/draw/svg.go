package draw

import (
	"fmt"
	"image/color"
	"strings"
)

var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func hex(c color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

// The parts of a document, as formats.
const (
	svgStart = `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img">
<title>%s</title>
<radialGradient id="sphere" cx=".35" cy=".35" r=".7"><stop stop-color="#fff" stop-opacity=".55"/>` +
		`<stop offset=".45" stop-color="#888" stop-opacity="0"/><stop offset="1" stop-opacity=".45"/></radialGradient>
<rect width="100%%" height="100%%" fill="%s"/>`
	svgLine = `<line x1="%.1f" y1="%.1f" x2="%.1f" y2="%.1f" ` +
		`stroke="%s" stroke-opacity="%.2f" stroke-width="%.1f" stroke-linecap="round"/>`
	svgDisc    = `<circle cx="%.1f" cy="%.1f" r="%.1f" fill="%s" stroke="%s" stroke-opacity=".4"/>`
	svgShading = `<circle cx="%.1f" cy="%.1f" r="%.1f" fill="url(#sphere)"/>`
	svgCaption = `<text x="%d" y="%d" text-anchor="middle" font-family="sans-serif" font-size="13" fill="%s">%s</text>`
)

// SVG returns the scene as a document with no styles or scripts, so that any page can hold it.
func (s Scene) SVG() string {
	var b strings.Builder
	add := func(format string, values ...any) { fmt.Fprintf(&b, format+"\n", values...) }
	caption := escaper.Replace(s.Caption)
	add(svgStart, s.Width, s.Height, caption, hex(Paper))
	for _, l := range s.Lines {
		add(svgLine, l.From.X, l.From.Y, l.To.X, l.To.Y, hex(l.Colour), float64(l.Colour.A)/255, l.Width)
	}
	for _, d := range s.Discs {
		add(svgDisc, d.Centre.X, d.Centre.Y, d.Radius, hex(d.Colour), hex(Ink))
		if d.Sphere {
			add(svgShading, d.Centre.X, d.Centre.Y, d.Radius)
		}
	}
	add(svgCaption, s.Width/2, s.Height-captionHeight/2, hex(Ink), caption)
	add("</svg>")
	return b.String()
}
