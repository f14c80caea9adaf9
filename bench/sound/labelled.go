//go:build unix

package main

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/semblance/semblance/core/quality"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
)

// clip is a short sound under each profile.
type clip = [len(profiles)]signature.Item

func scoreLabelled(dirs []string) error {
	if len(dirs) > 0 {
		printHead("Set", "Sounds", "`audio` mAP", "Nearest is a mate", "Copies that match", "Other pairs that match")
	}
	for _, dir := range dirs {
		paths, err := filepath.Glob(filepath.Join(dir, "*", "*"))
		if err != nil {
			return err
		}
		clips, groups, found := make([]clip, len(paths)), make([]int, len(paths)), 0
		for i, path := range paths {
			groups[i] = slices.IndexFunc(paths, func(other string) bool { return filepath.Dir(other) == filepath.Dir(path) })
			var copyDistance float64
			if clips[i], copyDistance, err = withCopy(path); err != nil {
				return err
			}
			if copyDistance <= profiles[copies].CopyDistance {
				found++
			}
		}
		var scores []quality.Score
		var matches int
		for i := range clips {
			similar, err := distances(clips[i], clips, alike)
			if err != nil {
				return err
			}
			same, err := distances(clips[i], clips[:i], copies)
			if err != nil {
				return err
			}
			scores = append(scores, quality.Of(i, similar, groups))
			matches += len(slices.DeleteFunc(same, func(d float64) bool { return d > profiles[copies].CopyDistance }))
		}
		score, n := quality.Mean(scores), len(clips)
		printRow(filepath.Base(dir), n, fmt.Sprintf("%.3f", score.MAP), fmt.Sprintf("%.1f%%", 100*score.First), percent(found, n), fmt.Sprint(matches, " of ", n*(n-1)/2))
	}
	return nil
}

// withCopy returns a file's items, and its distance from a quieter MP3 of it at another
// rate, whose encoder delay is left in.
func withCopy(path string) (c clip, distance float64, err error) {
	original, err := read(path)
	if err != nil {
		return c, 0, err
	}
	if c, err = original.items(path); err != nil {
		return c, 0, err
	}
	data, err := ffmpeg(nil, "", path, "-af volume=-6dB -ar 48000 -b:a 64k -write_xing 0 -f mp3", "-")
	if err != nil {
		return c, 0, err
	}
	copied, err := decode(data)
	if err != nil {
		return c, 0, err
	}
	it, err := copied.item(profiles[copies])
	if err != nil {
		return c, 0, err
	}
	result, err := refine.Compare(it, c[copies], profiles[copies], refine.SQFD)
	return c, result.Distance, err
}

func distances(query clip, clips []clip, which int) ([]float64, error) {
	loop, err := refine.NewLoop(profiles[which])
	if err != nil {
		return nil, err
	}
	all, windows := make([]float64, len(clips)), loop.Prepare(query[which])
	for i, c := range clips {
		loop.Start(windows, false, refine.SQFD, 1, math.Inf(1))
		others := loop.Prepare(c[which])
		for turn := range windows {
			loop.Turn(turn)
			for j := range others {
				loop.Offer(refine.Candidate{Window: &others[j]})
			}
		}
		all[i] = loop.Results()[0].Distance
	}
	return all, nil
}
