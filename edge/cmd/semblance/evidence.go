package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/wire"
)

// evidenceText gives the relation of two fingerprints, and below it a line for each region or segment
// that they share. The two names say which side is which.
func evidenceText(m wire.Match, query, item string) string {
	if m.Relation == "" {
		return "unrelated"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %.0f%% of the %s, %.0f%% of the %s",
		m.Relation, 100**m.QueryCoverage, query, 100**m.Coverage, item)
	const indent = "\n            "
	if !m.Region.IsZero() {
		fmt.Fprintf(&text, indent+"%s of the %s is %s of the %s",
			regionText(m.QueryRegion), query, regionText(m.Region), item)
	}
	for _, s := range m.Segments {
		fmt.Fprintf(&text, indent+"%.1f-%.1f s of the %s is %.1f-%.1f s of the %s",
			s.QueryStart, s.QueryEnd, query, s.Start, s.End, item)
		if s.Start >= time.Minute.Seconds() {
			text.WriteString(", from " + clockText(s.Start))
		}
	}
	return text.String()
}

// clockText gives a time as a player shows it, such as 4:05 or 1:04:05.
func clockText(seconds float64) string {
	whole := int(seconds)
	if whole < 3600 {
		return fmt.Sprintf("%d:%02d", whole/60, whole%60)
	}
	return fmt.Sprintf("%d:%02d:%02d", whole/3600, whole/60%60, whole%60)
}

// regionText gives the box around a region. Only JSON has its corners.
func regionText(r fingerprint.Region) string {
	span := func(axis int) string {
		places := []float64{r[0][axis], r[1][axis], r[2][axis], r[3][axis]}
		return fmt.Sprintf("%.0f-%.0f%%", 100*max(slices.Min(places), 0), 100*min(slices.Max(places), 1))
	}
	return "x " + span(0) + ", y " + span(1)
}

// privately gives an item the form in which match sends it.
func privately(it signature.Item) (signature.Item, error) {
	if it.Fingerprint.IsZero() {
		return it, signature.Invalid("profile", "%q makes no fingerprints, so it has no --private form", it.Profile)
	}
	it = it.Anonymous()
	it.Fingerprint = it.Fingerprint.Private(rand.Uint64())
	return it, nil
}
