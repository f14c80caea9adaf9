package peaks

import "github.com/semblance/semblance/core/fingerprint"

const (
	// The finder looks for a steady tone once in toneFrames.
	toneFrames = 9
	// ToneTicks is the span of a [Tone]: the time from one look to the next, rounded up.
	ToneTicks = toneFrames*frameHop*fingerprint.TicksPerSecond/sampleRate + 1
	// toneShare is the salience, against the frame's greatest, of the pitches that make up a tone (−12 dB).
	toneShare = 0.5
)

// tone is a look at which a sound had the same pitches as at the one before.
type tone struct{ time, word uint32 }

// toneWord is a hash of the bands in which a frame's salience has a summit above the floor, or 0 if there is none.
func toneWord(salience []float32, floor float32) uint32 {
	const multiplier = 0x9e3779b1 // 2³² over the golden ratio
	var hash uint32
	for band := 1; band < len(salience)-1; band++ {
		if height := salience[band]; height > floor && height > salience[band-1] && height >= salience[band+1] {
			hash = (hash + uint32(band)) * multiplier
		}
	}
	if hash == 0 {
		return 0
	}
	return uint32(Tone)<<shapeShift | hash>>(32-shapeShift)
}

func (f *finder) addTone(seconds float64, word uint32) {
	if word != 0 && word == f.lastTone {
		f.tones = append(f.tones, tone{time: ticks(seconds), word: word})
	}
	f.lastTone = word
}

// heldMarks returns a mark for each tone that no stored mark spans. Without them a steady sound would
// pass for silence, and two different ones after one jingle for the same. Both lists are in order of time.
func heldMarks(tones []tone, marks []fingerprint.Mark) (held []fingerprint.Mark) {
	var spanned uint32
	for _, t := range tones {
		for ; len(marks) > 0 && marks[0].Time <= t.time; marks = marks[1:] {
			if !marks[0].Spare {
				spanned = max(spanned, marks[0].Time+uint32(marks[0].Span))
			}
		}
		if t.time > spanned {
			held = append(held, fingerprint.Mark{Word: t.word, Time: t.time - min(t.time, ToneTicks), Span: ToneTicks})
		}
	}
	return held
}
