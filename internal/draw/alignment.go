package draw

import (
	"fmt"
	"image/color"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/signature"
)

// sharedColours tell apart the corners of a region, or the segments of a recording.
var sharedColours = [...]color.NRGBA{
	{0xd5, 0x5e, 0x00, 255}, {0x00, 0x72, 0xb2, 255}, {0x00, 0x9e, 0x73, 255}, {0xcc, 0x79, 0xa7, 255},
}

// mostMarksDrawn keeps the drawing of a long recording small.
const mostMarksDrawn = 3000

// frame is a rectangle of a scene that stands for a picture, or for a recording with time across it.
type frame struct{ left, top, width, height float64 }

func (f frame) at(x, y float64) Point { return Point{f.left + x*f.width, f.top + y*f.height} }

// fingerprintScene draws a fingerprint: a picture's marks in their places, or a recording's along its time.
func fingerprintScene(it signature.Item) (Scene, error) {
	scene, _, err := marksOf(it.Fingerprint)
	scene.Caption = fmt.Sprintf("%s, %d marks", it.Profile, it.Fingerprint.Len())
	return scene, err
}

// alignmentScene draws the fingerprints of a query and an item, and joins the regions or segments that
// the evidence found in both.
func alignmentScene(query, stored signature.Item, e fingerprint.Evidence) (Scene, error) {
	scene, frames, err := marksOf(query.Fingerprint, stored.Fingerprint)
	if err != nil {
		return scene, err
	}
	if e.Relation == "" {
		scene.Caption = stored.Profile + ": nothing in common"
		return scene, nil
	}
	scene.Caption = fmt.Sprintf("%s: %s. %d marks agree, over %.0f%% of the first and %.0f%% of the second.",
		stored.Profile, e.Relation, e.Marks, 100*e.QueryCoverage, 100*e.Coverage)
	if stored.Fingerprint.Kind() == fingerprint.Picture {
		scene.joinRegions(frames[0], frames[1], e)
		return scene, nil
	}
	for i, s := range e.Segments {
		colour := sharedColours[i%len(sharedColours)]
		from := scene.addStretch(frames[0], 1, query.Fingerprint.Seconds(), s.QueryStart, s.QueryEnd, colour)
		to := scene.addStretch(frames[1], 0, stored.Fingerprint.Seconds(), s.Start, s.End, colour)
		scene.Lines = append(scene.Lines,
			Line{from.From, to.From, 1.5, faded(colour, 0.6)}, Line{from.To, to.To, 1.5, faded(colour, 0.6)})
	}
	return scene, nil
}

// marksOf sets pictures side by side, and recordings one above the other.
func marksOf(all ...fingerprint.Fingerprint) (scene Scene, frames []frame, err error) {
	areRecordings := all[len(all)-1].Kind() != fingerprint.Picture
	scene.Width = panelWidth * len(all)
	scene.Height = panelHeight + captionHeight
	for i, f := range all {
		if f.Form() == fingerprint.Private {
			return scene, nil, signature.Invalid("fingerprint", "is a private query, which has no places to draw")
		}
		if areRecordings {
			scene.Width = 2 * panelWidth
			frames = append(frames, timeline(i, len(all)))
		} else {
			frames = append(frames, pictureFrame(i, f.Header()))
		}
		scene.addOutline(frames[i], fingerprint.Region{{0, 0}, {1, 0}, {1, 1}, {0, 1}}, 1, faded(Ink, 0.3))
		scene.addMarks(frames[i], f)
	}
	return scene, frames, nil
}

// pictureFrame fits a picture into the middle of a panel.
func pictureFrame(panel int, h fingerprint.Header) frame {
	scale := min((panelWidth-2*margin)/float64(h.Width), (panelHeight-2*margin)/float64(h.Height))
	f := frame{width: scale * float64(h.Width), height: scale * float64(h.Height)}
	f.left = float64(panel*panelWidth) + (panelWidth-f.width)/2
	f.top = (panelHeight - f.height) / 2
	return f
}

func timeline(row, rows int) frame {
	step := float64(panelHeight / rows)
	return frame{
		left: margin, width: 2 * (panelWidth - margin),
		top: float64(row)*step + margin, height: step - 2*margin,
	}
}

func (s *Scene) addMarks(in frame, f fingerprint.Fingerprint) {
	every := f.Len()/mostMarksDrawn + 1
	ticks := float64(max(f.Header().Ticks, 1))
	highest := 1.0
	for _, m := range f.All() {
		highest = max(highest, float64(m.Pitch))
	}
	for i, m := range f.All() {
		if i%every != 0 {
			continue
		}
		x, y := float64(m.X)/fingerprint.PositionSteps, float64(m.Y)/fingerprint.PositionSteps
		if f.Kind() != fingerprint.Picture {
			x = float64(m.Time) / ticks
		}
		if f.Kind() == fingerprint.Sound {
			y = 1 - float64(m.Pitch)/highest
		}
		s.Discs = append(s.Discs, Disc{Centre: in.at(x, y), Radius: 1.5, Colour: color.NRGBA{0x9a, 0x9d, 0xa5, 255}})
	}
}

func (s *Scene) addOutline(in frame, r fingerprint.Region, width float64, colour color.NRGBA) {
	for i, from := range r {
		to := r[(i+1)%len(r)]
		s.Lines = append(s.Lines, Line{in.at(from[0], from[1]), in.at(to[0], to[1]), width, colour})
	}
}

// joinRegions gives the corners that answer to each other one colour, which shows any turn or mirror.
func (s *Scene) joinRegions(query, stored frame, e fingerprint.Evidence) {
	if e.Region.IsZero() {
		return
	}
	s.addOutline(query, e.QueryRegion, 2.5, Ink)
	s.addOutline(stored, e.Region, 2.5, Ink)
	for i, colour := range sharedColours {
		from := query.at(e.QueryRegion[i][0], e.QueryRegion[i][1])
		to := stored.at(e.Region[i][0], e.Region[i][1])
		s.Lines = append(s.Lines, Line{from, to, 1.5, faded(colour, 0.6)})
		s.Discs = append(s.Discs,
			Disc{Centre: from, Radius: 6, Colour: colour}, Disc{Centre: to, Radius: 6, Colour: colour})
	}
}

// addStretch marks some seconds along the top (0) or the bottom (1) of a recording's frame.
func (s *Scene) addStretch(in frame, edge, length, start, end float64, colour color.NRGBA) Line {
	if length == 0 { // a still, all of which answers to the segment
		length, start, end = 1, 0, 1
	}
	stretch := Line{in.at(start/length, edge), in.at(end/length, edge), 6, colour}
	s.Lines = append(s.Lines, stretch)
	return stretch
}
