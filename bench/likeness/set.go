package main

import (
	"context"
	"math/rand/v2"
	"path/filepath"
	"slices"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/internal/cores"
)

const (
	mostUngrouped = 500
	mostPairs     = 5000
	// mostWindows keeps the EMD between two videos quick.
	mostWindows = 8
)

// file is an item and its group. Files of different groups are taken to be unrelated.
type file struct {
	group int
	item  signature.Item
}

// set is the files of a folder, whose groups are dealt in turn to two halves.
type set struct {
	profile           profile.Profile
	measured, heldOut []file
}

// groupsIn returns the files of each folder in a folder or, if it has none, some of its files one by one.
func groupsIn(folder string) (groups [][]string) {
	entries := must.Get(filepath.Glob(filepath.Join(folder, "*")))
	for _, entry := range entries {
		if paths := must.Get(filepath.Glob(filepath.Join(entry, "*"))); len(paths) > 0 {
			groups = append(groups, paths)
		}
	}
	if len(groups) > 0 {
		return groups
	}
	for i := 0; i < len(entries); i += 1 + len(entries)/mostUngrouped {
		groups = append(groups, entries[i:i+1])
	}
	return groups
}

func readSet(folder string, p profile.Profile) set {
	groups := groupsIn(folder)
	files := make([][]file, len(groups))
	must.Do(cores.EachWith(len(groups), func(e *media.Extractor, group int) error {
		for _, path := range groups[group] {
			it, err := e.File(context.Background(), path, p)
			if err != nil {
				return err
			}
			it.Windows = it.Windows[:min(len(it.Windows), mostWindows)]
			files[group] = append(files[group], file{group, it})
		}
		return nil
	}))
	s := set{profile: p}
	for group, members := range files {
		if group%2 == 0 {
			s.measured = append(s.measured, members...)
		} else {
			s.heldOut = append(s.heldOut, members...)
		}
	}
	return s
}

func (s set) distance(a, b file, metric refine.Metric) float64 {
	return must.Get(refine.Compare(a.item, b.item, s.profile, metric)).Distance
}

// strangers returns the distances of some pairs of files from different groups.
func (s set) strangers(files []file, metric refine.Metric) (distances []float64) {
	var pairs [][2]int
	for i, a := range files {
		for j, b := range files[:i] {
			if a.group != b.group {
				pairs = append(pairs, [2]int{i, j})
			}
		}
	}
	order := rand.New(rand.NewPCG(1, 1)).Perm(len(pairs))
	for _, at := range order[:min(len(order), mostPairs)] {
		distances = append(distances, s.distance(files[pairs[at][0]], files[pairs[at][1]], metric))
	}
	return distances
}

// nearestMates returns the distance from each file to the nearest other of its group, if there is one.
func (s set) nearestMates(files []file, metric refine.Metric) (distances []float64) {
	for i, a := range files {
		var toMates []float64
		for j, b := range files {
			if i != j && a.group == b.group {
				toMates = append(toMates, s.distance(a, b, metric))
			}
		}
		if len(toMates) > 0 {
			distances = append(distances, slices.Min(toMates))
		}
	}
	return distances
}
