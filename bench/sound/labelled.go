//go:build unix

package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/evidence"
	"github.com/semblance/semblance/internal/quality"
)

type labelledCommand struct {
	Sounds []string `required:"" type:"existingdir" help:"Folders of group folders of short sounds."`
}

func (c labelledCommand) Run(o *options) error {
	t := report.NewTable("Set", "Sounds", "`audio` mAP", "8 kHz copy finds its original",
		"`audio-copy`: MP3 copies that match", "Other pairs that match")
	for _, dir := range c.Sounds {
		paths := must.Get(filepath.Glob(filepath.Join(dir, "*", "*")))
		n := len(paths)
		meanPrecision, first := scoreLikeness(paths)
		found, others := scoreCopies(paths)
		t.Row(filepath.Base(dir), n, fmt.Sprintf("%.3f", meanPrecision), percent(first, n),
			percent(found, n), fmt.Sprint(others, " of ", n*(n-1)/2))
	}
	return t.Publish(o.Page, "labelled")
}

// scoreLikeness returns the mean average precision, and how many 8 kHz copies are nearest to their original.
func scoreLikeness(paths []string) (meanPrecision float64, first int) {
	var items []signature.Item
	var groups []int
	for _, path := range paths {
		items = append(items, read(path, "").item(alike, path))
		inGroup := func(other string) bool { return filepath.Dir(other) == filepath.Dir(path) }
		groups = append(groups, slices.IndexFunc(paths, inGroup))
	}
	distances := func(query signature.Item) (all []float64) {
		for _, it := range items {
			all = append(all, must.Get(refine.Compare(query, it, alike, refine.SQFD)).Distance)
		}
		return all
	}
	var scores []quality.Score
	for i, path := range paths {
		scores = append(scores, quality.Of(i, distances(items[i]), groups))
		narrow := distances(read(path, "-ar 8000 -f wav").item(alike, path))
		if narrow[i] == slices.Min(narrow) {
			first++
		}
	}
	return quality.Mean(scores).MAP, first
}

// scoreCopies returns how many MP3 copies are called copies, and how many pairs of different sounds are.
func scoreCopies(paths []string) (found, others int) {
	var stored []signature.Item
	for _, path := range paths {
		it := read(path, "").item(copies, path)
		query := evidence.Prepare(it.Fingerprint)
		for _, other := range stored {
			if query.Compare(other.Fingerprint).Relation.IsCopy() {
				fmt.Println("called copies:", path, other.ID)
				others++
			}
		}
		stored = append(stored, must.Get(it.Stored()))

		// With no Xing frame, the encoder's delay stays in.
		copied := read(path, "-af volume=-6dB -ar 48000 -b:a 64k -write_xing 0 -f mp3").item(copies, "")
		if must.Get(refine.Compare(copied, it, copies, refine.SQFD)).Evidence.Relation.IsCopy() {
			found++
		}
	}
	return found, others
}
