package golden

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/wire"
)

// sampleCollection is one that the golden folders hold. Its items are made from whole numbers
// and a fixed seed, so they must not change either.
type sampleCollection struct {
	name, profileName string
	definition        string
	items             int
	// windows lays out one item, whose signatures are filled in later. With none, it has a fingerprint.
	windows []signature.Window
	// searches are the requests whose answers are kept.
	searches []string
}

var one = []signature.Window{{}}

var sampleCollections = []sampleCollection{
	{"trained", "image-classic-1-05b6a44d3f92",
		`{"features":"image-classic","k":4,"weights":[1,1,2,2,2,1,0.5],"ground":"l2sq","sigma":120,"copyDistance":600}`,
		200, one, []string{
			`{"id":"été/1.jpg"}`, `{"id":"été/2.jpg","metric":"emd"}`, `{"id":"été/3.jpg","radius":"copy"}`,
			`{"id":"été/4.jpg","filter":{"shop":"nörth"}}`, `{"id":"été/4.jpg","filter":{"price":[1.50,2e0]}}`,
			`{"id":"été/5.jpg","filter":{"sale":true,"note":null}}`,
			`{"id":"été/6.jpg","metric":"emd","filter":{"tags":["3",4]}}`,
		}},
	{"image", "image-1", `"image-1"`, 3, one, []string{`{"id":"été/0.jpg"}`}},
	{"copies", "image-copy-1", `"image-copy-1"`, 3, []signature.Window{{}, {}, {Part: true}},
		[]string{`{"id":"été/0.jpg"}`}},
	{"audio", "audio-1", `"audio-1"`, 3, []signature.Window{{End: 6}, {Start: 3, End: 9}, {Start: 6, End: 10.125}},
		[]string{
			`{"id":"été/0.jpg"}`, `{"id":"été/1.jpg","metric":"emd"}`,
		}},
	{"custom", "points", `"points"`, 5, one, []string{`{"id":"été/0.jpg"}`, `{"id":"été/1.jpg","metric":"emd"}`}},

	{"picture-marks", "image-copy-2", `"image-copy-2"`, 3, nil, copySearches},
	{"sound-marks", "audio-copy-2", `"audio-copy-2"`, 3, nil, copySearches},
	{"video-marks", "video-copy-2", `"video-copy-2"`, 3, nil, copySearches},
}

var copySearches = []string{`{"id":"été/0.jpg"}`, `{"id":"été/2.jpg","radius":"copy","filter":{"price":{"gt":0}}}`}

// collectionsIn returns those that there were when a folder was written.
func collectionsIn(f folder) []sampleCollection {
	if filepath.Base(string(f)) == "1" {
		return sampleCollections[:5]
	}
	return sampleCollections
}

func (s sampleCollection) hasSignatures() bool { return s.windows != nil }

func (s sampleCollection) profile() profile.Profile {
	return must(wire.ParseProfile([]byte(s.definition)))
}

const (
	// fileSource names /photos/a.jpg, as an indexed file's Source does.
	fileSource   = `{"path":"L3Bob3Rvcy9hLmpwZw==","size":1234,"modified":1700000000000000000}`
	originSource = "origin:0a1b 2c3d"
)

// item is the ith of the collection, which may be past its last.
func (s sampleCollection) item(i int) signature.Item {
	p, random := s.profile(), rand.New(rand.NewPCG(uint64(i), 1))
	it := signature.Item{ID: fmt.Sprintf("été/%d.jpg", i), Profile: p.SignatureName()}
	if i > 0 {
		it.Meta = fmt.Appendf(nil, `{"shop":%q,"price":%v,"sale":%v,"note":null,"tags":["%d",%d],"size":{"w":1}}`,
			[]string{"nörth", `<"south">`}[i%2], float64(i%7)/2, i%3 == 0, i%5, i%11)
	}
	for _, w := range s.windows {
		w.Signature = must(signature.Pack(made(random, p)))
		it.Windows = append(it.Windows, w)
	}
	if !s.hasSignatures() {
		kinds := map[profile.Media]fingerprint.Kind{
			profile.Image: fingerprint.Picture, profile.Audio: fingerprint.Sound, profile.Video: fingerprint.Video,
		}
		it.Fingerprint = madeFingerprint(kinds[p.Media()], i)
	}
	out := must(wire.Clean(it))
	out.Source = signature.DecodeSource([]string{"", fileSource, originSource}[i%3])
	return out
}

// made returns four points near one of a few places, so that an index has something to rule out.
func made(random *rand.Rand, p profile.Profile) signature.Signature {
	weight, place := float32(1+random.IntN(200)), random.IntN(12)
	s := signature.Signature{Dims: max(p.Dims(), 3), Weights: []float32{500 - weight, 300, 200, weight}}
	for i := range 4 * s.Dims {
		s.Points = append(s.Points, float32(place*(i%s.Dims+3)*37%200+random.IntN(56)))
	}
	if p.Features == profile.Points {
		for i := range s.Points {
			s.Points[i] = (s.Points[i] - 100) / 70
		}
		s.Weights = []float32{0.5, 0.25, 0, weight / 300}
	}
	return s
}

func (s sampleCollection) all() (items []signature.Item) {
	for i := range s.items {
		items = append(items, s.item(i))
	}
	return items
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
