package evidence

import (
	"math/rand/v2"
	"testing"

	"github.com/semblance/semblance/core/fingerprint"
)

// A search looks every word up in every table, so their number must not follow the number of batches.
func TestAnIndexKeepsFewTablesWhateverItsBatches(t *testing.T) {
	header := fingerprint.Header{Kind: fingerprint.Picture, Form: fingerprint.Stored, Width: 4, Height: 3}
	picture, err := fingerprint.New(header, []fingerprint.Mark{{Word: 1}, {Word: 2}})
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 0))
	for name, sizeOf := range map[string]func(batch int) int{
		"one small, then large": func(batch int) int { return 1 + 50*min(batch, 1) },
		"each smaller":          func(batch int) int { return 300 - batch },
		"at random":             func(int) int { return 1 << random.IntN(9) },
	} {
		var ix Index
		var items int
		for batch := range 300 {
			size := sizeOf(batch)
			ix = ix.Joined(Build(size, func(i int) (uint64, fingerprint.Fingerprint) {
				return uint64(items + i), picture
			}))
			items += size
			if len(ix.tables) > 12 || ix.Len() != 2*items {
				t.Fatalf("%s: after batch %d, %d tables hold %d entries of %d", name, batch, len(ix.tables), ix.Len(),
					2*items)
			}
		}
	}
}
