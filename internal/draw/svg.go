package draw

import (
	"fmt"
	"image/color"
	"strings"
)

var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func hex(c color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

// SVG returns the scene as a document with no styles or scripts, so that any page can hold it.
func (s Scene) SVG() string {
	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img">`+"\n", s.Width, s.Height)
	fmt.Fprintf(&b, "<title>%s</title>\n", escaper.Replace(s.Caption))
	b.WriteString(`<radialGradient id="sphere" cx=".35" cy=".35" r=".7"><stop stop-color="#fff" stop-opacity=".55"/>` +
		`<stop offset=".45" stop-color="#888" stop-opacity="0"/><stop offset="1" stop-opacity=".45"/></radialGradient>` + "\n")
	fmt.Fprintf(&b, `<rect width="100%%" height="100%%" fill="%s"/>`+"\n", hex(Paper))
	for _, l := range s.Lines {
		fmt.Fprintf(&b, `<line x1="%.1f" y1="%.1f" x2="%.1f" y2="%.1f" stroke="%s" stroke-opacity="%.2f" stroke-width="%.1f" stroke-linecap="round"/>`+"\n",
			l.From.X, l.From.Y, l.To.X, l.To.Y, hex(l.Colour), float64(l.Colour.A)/255, l.Width)
	}
	for _, d := range s.Discs {
		circle := fmt.Sprintf(`<circle cx="%.1f" cy="%.1f" r="%.1f"`, d.Centre.X, d.Centre.Y, d.Radius)
		fmt.Fprintf(&b, `%s fill="%s" stroke="%s" stroke-opacity=".4"/>`+"\n", circle, hex(d.Colour), hex(Ink))
		if d.Sphere {
			b.WriteString(circle + ` fill="url(#sphere)"/>` + "\n")
		}
	}
	fmt.Fprintf(&b, `<text x="%d" y="%d" text-anchor="middle" font-family="sans-serif" font-size="13" fill="%s">%s</text>`+"\n</svg>\n",
		s.Width/2, s.Height-captionHeight/2, hex(Ink), escaper.Replace(s.Caption))
	return b.String()
}
