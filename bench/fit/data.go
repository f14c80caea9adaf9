package main

import (
	"math/rand/v2"
	"path/filepath"

	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/feature"
	"github.com/semblance/semblance/core/fit"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/quality"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
)

// sampler returns the raw measures of a file, and then of random variants of it.
type sampler func(path string, variants int, r *rand.Rand) (fit.Example, error)

// samplers holds one for each profile that has a fitted map.
var samplers = map[string]sampler{}

// labelled is a folder of group folders.
type labelled struct {
	examples []fit.Example
	groups   []int
	leftOut  []bool
	// themes says that the groups are few and large, so that each is cut in two.
	// Otherwise whole groups are left out.
	themes bool
}

func loadLabelled(dir string, fold, variants int, sample sampler) (set labelled, err error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*", "*"))
	if err != nil {
		return set, err
	}
	numbers := map[string]int{}
	for _, path := range paths {
		if _, ok := numbers[filepath.Dir(path)]; !ok {
			numbers[filepath.Dir(path)] = len(numbers)
		}
		set.groups = append(set.groups, numbers[filepath.Dir(path)])
	}
	set.themes = len(paths) > 10*len(numbers)
	r := rand.New(rand.NewPCG(1, 1))
	for i, path := range paths {
		half, n := set.groups[i]%2, variants
		if set.themes {
			half = i % 2
		}
		if half == fold {
			n = 1
		}
		example, err := sample(path, n, r)
		if err != nil {
			return set, err
		}
		set.examples, set.leftOut = append(set.examples, example), append(set.leftOut, half == fold)
	}
	return set, nil
}

func (l labelled) training() fit.Set {
	set, last := fit.Set{Weight: 1}, -1
	for i, example := range l.examples {
		if l.leftOut[i] {
			continue
		}
		if l.groups[i] != last {
			set.Groups, last = append(set.Groups, nil), l.groups[i]
		}
		set.Groups[len(set.Groups)-1] = append(set.Groups[len(set.Groups)-1], example)
	}
	return set
}

const unlabelledFiles = 600

func loadUnlabelled(dir string, sample sampler) (fit.Set, error) {
	set, r := fit.Set{Weight: 1}, rand.New(rand.NewPCG(2, 2))
	paths, err := filepath.Glob(filepath.Join(dir, "*"))
	if err != nil {
		return set, err
	}
	for _, i := range r.Perm(len(paths))[:min(len(paths), unlabelledFiles)] {
		variants, err := sample(paths[i], 2, r)
		if err != nil {
			return set, err
		}
		set.Groups = append(set.Groups, []fit.Example{variants[:1], variants[1:]})
	}
	return set, nil
}

// score ranks with real signatures. A query's mates are on its side of the fold, and
// where whole groups were left out, the other side still serves as strangers.
func (l labelled) score(m *feature.Map, p profile.Profile) (seen, unseen quality.Score, err error) {
	w, err := sqfd.NewWorkspace(p.Kernel)
	if err != nil {
		return seen, unseen, err
	}
	var e extract.Extractor
	var all []sqfd.Prepared
	for _, example := range l.examples {
		packed, err := signature.Pack(e.Samples(m.Apply(new(feature.Samples), example[0]), p))
		if err != nil {
			return seen, unseen, err
		}
		all = append(all, w.Prepare(packed))
	}
	scores := map[bool][]quality.Score{}
	for q := range all {
		w.SetQuery(all[q])
		distances, groups := []float64{0}, []int{l.groups[q]}
		for i := range all {
			if i != q && (!l.themes || l.leftOut[i] == l.leftOut[q]) {
				_, high := w.Estimate(all[i])
				distances, groups = append(distances, high), append(groups, l.groups[i])
			}
		}
		scores[l.leftOut[q]] = append(scores[l.leftOut[q]], quality.Of(0, distances, groups))
	}
	return quality.Mean(scores[false]), quality.Mean(scores[true]), nil
}
