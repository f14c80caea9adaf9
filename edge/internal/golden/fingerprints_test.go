package golden

import (
	"math/rand/v2"

	"github.com/semblance/semblance/core/fingerprint"
)

// madeFingerprint returns the ith of a kind. All are copies of one, and each lacks more of its marks.
func madeFingerprint(kind fingerprint.Kind, i int) fingerprint.Fingerprint {
	const seconds = 8
	header := fingerprint.Header{Kind: kind, Form: fingerprint.Stored}
	if kind != fingerprint.Sound {
		header.Width, header.Height = 400, 300
	}
	if kind != fingerprint.Picture {
		header.Ticks = seconds * fingerprint.TicksPerSecond
	}
	random := rand.New(rand.NewPCG(uint64(kind), 2))
	var marks []fingerprint.Mark
	for number := range 240 {
		m := fingerprint.Mark{Word: random.Uint32()}
		switch kind {
		case fingerprint.Sound:
			m.Time = uint32(number * 3)
			m.Pitch, m.Span = uint8(60+random.IntN(100)), uint8(20+random.IntN(60))
		case fingerprint.Video:
			m.Time = uint32(number / 30 * fingerprint.TicksPerSecond)
		}
		if kind != fingerprint.Sound {
			m.X, m.Y = uint16(random.IntN(fingerprint.PositionSteps)), uint16(random.IntN(fingerprint.PositionSteps))
			m.Size, m.Angle = uint8(12+random.IntN(16)), uint8(random.IntN(fingerprint.AngleSteps))
		}
		if number%10 >= i%5 {
			marks = append(marks, m)
		}
	}
	return must(fingerprint.New(header, marks))
}
