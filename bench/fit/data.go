package main

import (
	"math/rand/v2"
	"path/filepath"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/feature"
	"github.com/semblance/semblance/internal/fit"
	"github.com/semblance/semblance/internal/quality"
	"github.com/semblance/semblance/internal/recipe"
)

// labelled is a folder of group folders.
type labelled struct {
	examples []fit.Example
	groups   []int
	leftOut  []bool
	// themes says that the groups are few and large, so that each is cut in two.
	// Otherwise whole groups are left out.
	themes bool
}

func loadLabelled(dir string, fold, variants int) (set labelled) {
	paths := must.Get(filepath.Glob(filepath.Join(dir, "*", "*")))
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
		half := set.groups[i] % 2
		if set.themes {
			half = i % 2
		}
		count := variants
		if half == fold {
			count = 1
		}
		set.examples = append(set.examples, sample(path, count, r))
		set.leftOut = append(set.leftOut, half == fold)
	}
	return set
}

func (l labelled) training() fit.Set {
	set := fit.Set{Weight: 1}
	last := -1
	for i, example := range l.examples {
		if l.leftOut[i] {
			continue
		}
		if l.groups[i] != last {
			set.Groups = append(set.Groups, nil)
			last = l.groups[i]
		}
		set.Groups[len(set.Groups)-1] = append(set.Groups[len(set.Groups)-1], example)
	}
	return set
}

const unlabelledFiles = 600

func loadUnlabelled(dir string) fit.Set {
	set := fit.Set{Weight: 1}
	r := rand.New(rand.NewPCG(2, 2))
	paths := must.Get(filepath.Glob(filepath.Join(dir, "*")))
	for _, i := range r.Perm(len(paths))[:min(len(paths), unlabelledFiles)] {
		variants := sample(paths[i], 2, r)
		set.Groups = append(set.Groups, []fit.Example{variants[:1], variants[1:]})
	}
	return set
}

// score ranks with real signatures, and gives the mAP of the queries that were left out. Their
// mates were too, and where whole groups were, the other half still serves as strangers.
func (l labelled) score(m *feature.Map, p profile.Profile) float64 {
	w := must.Get(sqfd.NewWorkspace(p.Kernel))
	var workspace recipe.Workspace
	var all []sqfd.Prepared
	for _, example := range l.examples {
		s := workspace.Signature(m.Apply(&workspace.Samples, example[0]), p)
		all = append(all, w.Prepare(must.Get(signature.Pack(s))))
	}
	var scores []quality.Score
	for q := range all {
		if !l.leftOut[q] {
			continue
		}
		w.SetQuery(all[q])
		distances, groups := []float64{0}, []int{l.groups[q]}
		for i := range all {
			if i != q && (!l.themes || l.leftOut[i]) {
				_, high := w.Estimate(all[i])
				distances = append(distances, high)
				groups = append(groups, l.groups[i])
			}
		}
		scores = append(scores, quality.Of(0, distances, groups))
	}
	return quality.Mean(scores).MAP
}
