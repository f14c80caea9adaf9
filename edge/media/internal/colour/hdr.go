package colour

import (
	"image"
	"math"
)

const (
	// referenceWhite is how bright HDR shows a white page, in nits (ITU-R BT.2408).
	referenceWhite = 203
	// knee is the share of white up to which light is kept as it is. The rest of the range is for
	// all that is brighter, so that highlights keep their shape and hue.
	knee = 0.8
)

// ToneMap turns PQ or HLG (ITU-R BT.2100) into the picture that an ordinary screen would show.
// It does not adapt to the picture, so that an excerpt or a crop is mapped as its source is.
type ToneMap struct {
	// light is that of each stored value. For PQ, white is 1. For HLG it is the scene's, up to 1.
	light   [256]float64
	isHLG   bool
	toBT709 [3][3]float64
	// encoded is the result for each square root of light, whose steps are fine enough in the dark.
	encoded [1024]uint8
}

// VideoToneMap returns the map for the frames of an HDR video. Its results follow the curve of
// ordinary video (ITU-R BT.1886), since the frames of that are taken as they are stored.
func VideoToneMap(from Codes) *ToneMap {
	return newToneMap(from, func(light float64) float64 { return math.Pow(light, 1/2.4) })
}

func encodeSRGB(light float64) float64 {
	if light <= 0.0031308 {
		return 12.92 * light
	}
	return 1.055*math.Pow(light, 1/2.4) - 0.055
}

func newToneMap(from Codes, encode func(light float64) float64) *ToneMap {
	m := &ToneMap{isHLG: from.Transfer == HLG, toBT709: toBT709(from.Primaries)}
	for i := range m.light {
		if m.isHLG {
			m.light[i] = hlgSceneLight(float64(i) / 255)
		} else {
			m.light[i] = pqNits(float64(i)/255) / referenceWhite
		}
	}
	for i := range m.encoded {
		root := float64(i) / float64(len(m.encoded)-1)
		m.encoded[i] = uint8(255*encode(root*root) + 0.5)
	}
	return m
}

func pqNits(signal float64) float64 {
	const m1, m2 = 2610.0 / 16384, 2523.0 / 32
	const c1, c2, c3 = 3424.0 / 4096, 2413.0 / 128, 2392.0 / 128
	root := math.Pow(signal, 1/m2)
	return 10_000 * math.Pow(max(root-c1, 0)/(c2-c3*root), 1/m1)
}

func hlgSceneLight(signal float64) float64 {
	const a, b, c = 0.17883277, 0.28466892, 0.55991073
	if signal <= 0.5 {
		return signal * signal / 3
	}
	return (math.Exp((signal-c)/a) + b) / 12
}

// toBT709 returns what each of the given primaries is in BT.709's, which are sRGB's.
func toBT709(primaries uint8) [3][3]float64 {
	if primaries == Unspecified || primaries == 0 {
		primaries = BT2020
	}
	columns := [3][3]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	pipeline := Codes{primaries, linear}.codePoints().PipelineTo(Codes{BT709, linear}.codePoints())
	if pipeline == nil {
		return columns
	}
	for i, unit := range columns {
		columns[i][0], columns[i][1], columns[i][2] = pipeline.Transform(unit[0], unit[1], unit[2])
	}
	return columns
}

// Apply converts a picture in place.
func (m *ToneMap) Apply(img *image.NRGBA) {
	for row := range rows(img) {
		for at := 0; at < len(row); at += 4 {
			m.convert(row[at : at+3])
		}
	}
}

func (m *ToneMap) convert(pixel []uint8) {
	r, g, b := m.light[pixel[0]], m.light[pixel[1]], m.light[pixel[2]]
	gain := 1.0
	if m.isHLG {
		// A screen of 1,000 nits raises the scene's luminance to the power 1.2.
		gain = 1000.0 / referenceWhite * math.Pow(0.2627*r+0.678*g+0.0593*b, 0.2)
	}
	var shown [3]float64
	for c := range shown {
		shown[c] = max(0, gain*(r*m.toBT709[0][c]+g*m.toBT709[1][c]+b*m.toBT709[2][c]))
	}
	dimming := 1.0
	if brightest := max(shown[0], shown[1], shown[2]); brightest > knee {
		excess := (brightest - knee) / (1 - knee)
		dimming = (knee + (1-knee)*excess/(1+excess)) / brightest
	}
	for c, light := range shown {
		pixel[c] = m.encoded[int(math.Sqrt(light*dimming)*float64(len(m.encoded)-1)+0.5)]
	}
}
