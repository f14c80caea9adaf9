package refine

import (
	"bytes"
	"math"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/evidence"
)

// Compare returns the result that a search for a would give for b. For signatures that is their
// distance, with the nearest pair of windows; the profile's kernel and ground distances may have
// been changed. For fingerprints it is their evidence, whose relation is empty if there is none.
func Compare(a, b signature.Item, p profile.Profile, metric Metric) (Result, error) {
	if a.Profile != b.Profile {
		return Result{}, signature.Mismatch(a.Profile, b.Profile)
	}
	if err := metric.ValidateFor(p); err != nil {
		return Result{}, err
	}
	if p.Fingerprints() || !a.Fingerprint.IsZero() || !b.Fingerprint.IsZero() {
		return compareFingerprints(a, b, p)
	}
	if err := checkSignatures(a, b, p, metric); err != nil {
		return Result{}, err
	}
	l, err := NewLoop(p)
	if err != nil {
		return Result{}, err
	}
	others := l.Prepare(b)
	l.Start(l.Prepare(a), a.Timed(), metric, 1, math.Inf(1))
	for i := range a.Windows {
		l.Turn(i)
		for j := range others {
			l.Offer(Candidate{b.ID, b.Meta, b.Timed(), &others[j]})
		}
	}
	return l.Results()[0], nil
}

func checkSignatures(a, b signature.Item, p profile.Profile, metric Metric) error {
	for _, it := range []signature.Item{a, b} {
		if err := it.Validate(); err != nil {
			return err
		}
	}
	first := a.Windows[0].Signature
	if err := signature.Comparable(first, b.Windows[0].Signature); err != nil || metric == EMD {
		return err
	}
	for _, w := range slices.Concat(a.Windows, b.Windows) {
		if err := p.Kernel.CheckTotals(first.Total(), w.Signature.Total()); err != nil {
			return err
		}
	}
	return nil
}

func compareFingerprints(a, b signature.Item, p profile.Profile) (Result, error) {
	if !evidence.Linked {
		return Result{}, evidence.ErrNotLinked
	}
	for _, it := range []signature.Item{a, b} {
		if err := p.Check(it); err != nil {
			return Result{}, err
		}
	}
	stored, err := b.Stored()
	if err != nil {
		return Result{}, err
	}
	return FromEvidence(b.ID, b.Meta, evidence.Prepare(a.Fingerprint).Compare(stored.Fingerprint)), nil
}

// FromEvidence returns the result for an item with a fingerprint. Its times are those of the strongest segment.
func FromEvidence(id string, meta []byte, e fingerprint.Evidence) Result {
	r := Result{ID: id, Meta: bytes.Clone(meta), Distance: e.Distance, Evidence: &e}
	if len(e.Segments) > 0 {
		r.Timed = true
		r.Start, r.QueryStart = e.Strongest.Start, e.Strongest.QueryStart
	}
	return r
}
