package extract_test

import (
	"os"
	"testing"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

// keptShare is how many marks must be as they were. A spectrum is rounded differently on each
// machine, which can move a peak across the edge of a cell, or past another of the same height.
const keptShare = 0.99

// goldenSounds has every shape of word: notes and then a steady tone, and a brief sound.
func goldenSounds() [][]float32 {
	const rate = 22050
	long := withHiss(tune(8, rate, 4), 1, 0.003, 0)
	for i := range 3 * rate {
		const period = 50 // samples
		long = append(long, float32(i%period)/period-0.5)
	}
	return [][]float32{long, withHiss(tune(9, rate, 1), 1, 0.003, 0)}
}

func soundMarksAreAsKept(t *testing.T, p profile.Profile) {
	data, err := os.ReadFile("testdata/" + p.Name + ".bin")
	if err != nil {
		t.Fatal(err)
	}
	for i, samples := range goldenSounds() {
		var want signature.Item
		want, data, err = signature.ReadItem(data)
		if err != nil {
			t.Fatal(err)
		}
		was := map[fingerprint.Mark]bool{}
		for _, m := range want.Fingerprint.All() {
			was[m] = true
		}
		got, kept := soundItem(t, p, 22050, samples).Fingerprint, 0
		for _, m := range got.All() {
			if was[m] {
				kept++
			}
		}
		if kept == 0 || float64(kept) < keptShare*float64(max(got.Len(), len(was))) {
			t.Errorf("sound %d has %d marks, of which %d are among the %d that it had", i, got.Len(), kept, len(was))
		}
	}
}
