//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/quality"
)

// halfOf lists the folders in odd or in even places of a labelled set, as the seed is.
func halfOf(set string, seed uint64) (folders []string) {
	for i, folder := range must.Get(filepath.Glob(filepath.Join(set, "*"))) {
		if uint64(i)%2 == seed%2 {
			folders = append(folders, folder)
		}
	}
	return folders
}

// labelledPans makes a clip of one window from each photo in half of a set.
func labelledPans(set string, seed uint64) (clips []clip, groups []int) {
	random := rand.New(rand.NewPCG(seed, 2))
	for group, folder := range halfOf(set, seed) {
		for _, photo := range must.Get(filepath.Glob(filepath.Join(folder, "*.jpg"))) {
			clips = append(clips, smallPan(photo, 2, random))
			groups = append(groups, group)
		}
	}
	return clips, groups
}

func meanAveragePrecision(p profile.Profile, clips []clip, groups []int) float64 {
	workspace := must.Get(sqfd.NewWorkspace(p.Kernel))
	var windows []sqfd.Prepared
	for _, it := range items(p, clips) {
		windows = append(windows, workspace.Prepare(it.Windows[0].Signature))
	}
	scores, distances := make([]quality.Score, len(clips)), make([]float64, len(clips))
	for i, query := range windows {
		workspace.SetQuery(query)
		for j, w := range windows {
			_, distances[j] = workspace.Estimate(w)
		}
		scores[i] = quality.Of(i, distances, groups)
	}
	return quality.Mean(scores).MAP
}

func scoreLabelled(sets []string, seed uint64) *report.Table {
	t := report.NewTable("Pans over labelled photos, mAP", "`video`", "`video-classic`")
	for _, set := range sets {
		clips, groups := labelledPans(set, seed)
		row := []any{fmt.Sprintf("%s (%d clips)", filepath.Base(set), len(clips))}
		for _, p := range likenessProfiles {
			row = append(row, fmt.Sprintf("%.3f", meanAveragePrecision(p, clips, groups)))
		}
		t.Row(row...)
	}
	return t
}
