package contract

import (
	"fmt"
	"math/rand/v2"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Maker makes seeded items of a profile. They come in families, so that an index has
// something to rule out.
type Maker struct {
	profile profile.Profile
	random  *rand.Rand
}

// NewMaker returns a maker of items.
func NewMaker(p profile.Profile, seed uint64) *Maker {
	return &Maker{p, rand.New(rand.NewPCG(seed, 0))}
}

const families = 40

func (m *Maker) signature() signature.Packed {
	family := rand.New(rand.NewPCG(uint64(m.random.IntN(families)), 1))
	s := signature.Signature{Dims: m.profile.Dims(), Weights: make([]float32, min(m.profile.K, 48))}
	scale := float32(1)
	if m.profile.Features == profile.Points {
		s.Dims, s.Weights, scale = 3, s.Weights[:2+m.random.IntN(6)], 1.0/61
	}
	for range len(s.Weights) * s.Dims {
		s.Points = append(s.Points, scale*float32(80+family.IntN(60)+m.random.IntN(16)))
	}
	for i := range profile.Total {
		s.Weights[min(i, m.random.IntN(len(s.Weights)))]++
	}
	return must(signature.Pack(s))
}

// Item returns an item with one signature and some metadata.
func (m *Maker) Item(id string) signature.Item {
	shop, tag := m.random.IntN(5), m.random.IntN(50)
	const layout = `{"shop":%d,"tags":["t%d","all"],"price":%v,"seller":{"id":%d}}`
	return signature.Item{
		ID: id, Profile: m.profile.SignatureName(), Windows: []signature.Window{{Signature: m.signature()}},
		Meta: fmt.Appendf(nil, layout, shop, tag, float64(shop*50+tag)/4, tag%7),
	}
}

// Items returns n items, whose IDs are a prefix and a number.
func (m *Maker) Items(prefix string, n int) (items []signature.Item) {
	for i := range n {
		items = append(items, m.Item(fmt.Sprint(prefix, i)))
	}
	return items
}

// Recording returns an item with a window each second.
func (m *Maker) Recording(id string, seconds int) signature.Item {
	it := m.Item(id)
	it.Windows = make([]signature.Window, seconds)
	for i := range it.Windows {
		it.Windows[i] = signature.Window{Signature: m.signature(), Start: float64(i), End: float64(i + 2)}
	}
	return it
}

// withParts returns a picture with two whole views and three parts.
func (m *Maker) withParts(id string) signature.Item {
	it := m.Item(id)
	for i := range 4 {
		it.Windows = append(it.Windows, signature.Window{Signature: m.signature(), Part: i > 0})
	}
	return it
}
