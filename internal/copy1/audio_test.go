package copy1

import (
	"math"
	"testing"

	"github.com/semblance/semblance/internal/spectral"
)

func TestAToneIsDrawnAtItsNote(t *testing.T) {
	for _, note := range []float64{14, 26, 38, 50} {
		var y float64
		s := NewAudio(8000, func(w spectral.Window) {
			point := make([]float32, noteDims)
			for d := range point {
				point[d] = w.Samples.Row(d)[slots/2]
			}
			y = PlaceNotes(point).Y
		})
		hertz := lowestNoteHz * math.Exp2(note/12)
		tone := make([]float32, 16000)
		for i := range tone {
			tone[i] = float32(math.Sin(2 * math.Pi * hertz * float64(i) / 8000))
		}
		s.Write(tone)
		s.Close()
		if got := (1-y)*semitones - 0.5; math.Abs(got-note) > 0.1 {
			t.Errorf("note %v is drawn at %v", note, got)
		}
	}
}
