package draw

import (
	"cmp"
	"math"
	"slices"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
)

// Item draws a valid item: its fingerprint, or the signature of the window that starts nearest to a second.
func Item(p profile.Profile, it signature.Item, second float64) (Scene, error) {
	if p.Fingerprints() {
		return fingerprintScene(it)
	}
	return One(p, WindowAt(it, second).Signature)
}

// WindowAt returns the window that starts nearest to a second, of an item that has some.
func WindowAt(it signature.Item, second float64) signature.Window {
	return slices.MinFunc(it.Windows, func(a, b signature.Window) int {
		return cmp.Compare(math.Abs(a.Start-second), math.Abs(b.Start-second))
	})
}

// Pair draws two items: the alignment of their fingerprints, or their nearest windows by a metric.
func Pair(p profile.Profile, a, b signature.Item, metric refine.Metric) (Scene, error) {
	if p.Fingerprints() {
		metric = refine.SQFD // which stands for the profile's own way to compare
	}
	r, err := refine.Compare(a, b, p, metric)
	if err != nil {
		return Scene{}, err
	}
	if r.Evidence != nil {
		return alignmentScene(a, b, *r.Evidence)
	}
	return Two(p, a.Windows[r.QueryWindow].Signature, b.Windows[r.Window].Signature)
}
