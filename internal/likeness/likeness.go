// Package likeness says how close a distance is, by how seldom unrelated items come as near.
package likeness

import (
	"slices"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
)

// Grade is likeness in a word.
type Grade string

// The grades, from the closest.
const (
	Very     Grade = "very"
	Alike    Grade = "alike"
	Somewhat Grade = "somewhat"
	Unlike   Grade = "unlike"
)

// Scale holds the distances within which the [Chances] of unrelated pairs lie.
type Scale [4]float64

// Chances returns the shares of unrelated pairs that a scale is made from. The first three end
// the grades Very, Alike and Somewhat, and the last gives the median.
func Chances() [4]float64 { return [4]float64{0.001, 0.02, 0.1, 0.5} }

// Judge grades a distance. Its strength falls steadily from 1, and is 0.75, 0.5 and 0.25 where grades end.
func (s Scale) Judge(distance float64) (grade Grade, strength float64) {
	from := 0.0
	for i, grade := range []Grade{Very, Alike, Somewhat, Unlike} {
		if distance <= s[i] {
			within := (distance - from) / (s[i] - from)
			return grade, 1 - (float64(i)+within)/float64(len(s))
		}
		from = s[i]
	}
	return Unlike, 0
}

// fewestPairs is how many distances it takes to estimate their median.
const fewestPairs = 10

type key struct {
	features string
	metric   refine.Metric
}

// ScaleOf returns the scale of a profile's distances. A profile that has been changed takes the scale
// of its features, stretched to the median distance among some of its items, which should be mostly
// unrelated. It has none without five such items, and nor has a profile for copies.
func ScaleOf(p profile.Profile, metric refine.Metric, among []signature.Item) (s Scale, ok bool, err error) {
	s, ok = scales[key{p.Features, metric}]
	if !ok || p.Name == p.Features {
		return s, ok, nil
	}
	var distances []float64
	for i, a := range among {
		for _, b := range among[:i] {
			r, err := refine.Compare(a, b, p, metric)
			if err != nil {
				return s, false, err
			}
			distances = append(distances, r.Distance)
		}
	}
	if len(distances) < fewestPairs {
		return s, false, nil
	}
	slices.Sort(distances)
	stretch := distances[len(distances)/2] / s[len(s)-1]
	for i := range s {
		s[i] *= stretch
	}
	return s, stretch > 0, nil
}
