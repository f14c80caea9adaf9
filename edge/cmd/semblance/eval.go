package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/wire"
	"github.com/semblance/semblance/internal/cores"
	"github.com/semblance/semblance/internal/quality"
)

type evalCommand struct {
	Dir     string       `arg:"" type:"existingdir" help:"A folder with one folder for each group of files that belong together."`
	Recipe  recipeFlags  `embed:""`
	K       []int        `short:"k" placeholder:"N" help:"The most points in a signature; several give a row each."`
	Sweep   bool         `help:"The same as -k 4,8,16,32,64,128."`
	Measure wire.Measure `embed:""`
}

// evaluation is one row of eval.
type evaluation struct {
	Profile       string        `json:"profile"`
	Metric        refine.Metric `json:"metric"`
	K             int           `json:"k"`
	Items         int           `json:"items"`
	Queries       int           `json:"queries"`
	MAP           float64       `json:"map"`
	PrecisionAt10 float64       `json:"precisionAt10"`
	First         float64       `json:"first"`
	Bytes         float64       `json:"bytes"`
	ExtractMillis float64       `json:"extractMillis"`
	CompareMicros float64       `json:"compareMicros"`
}

func (cmd evalCommand) Run(c *console) error {
	if cmd.Sweep {
		cmd.K = []int{4, 8, 16, 32, 64, 128}
	}
	for i := range max(1, len(cmd.K)) {
		flags := profileFlags{Recipe: cmd.Recipe}
		if cmd.K != nil {
			flags.K = &cmd.K[i]
		}
		e, err := cmd.evaluate(c, flags)
		if err != nil {
			return err
		}
		if i == 0 && !c.json {
			fmt.Fprintf(c.out, "%s, %d of them queries, by %s\n    k    mAP   P@10  first   bytes  ms/file  µs/pair  profile\n", plural(e.Items, "item"), e.Queries, e.Metric)
		}
		err = c.print(e, "%5d  %.3f  %.3f  %.3f  %6.0f  %7.2f  %7.2f  %s\n", e.K, e.MAP, e.PrecisionAt10, e.First, e.Bytes, e.ExtractMillis, e.CompareMicros, e.Profile)
		if err := cmp.Or(err, c.out.Flush()); err != nil {
			return err
		}
	}
	return nil
}

func (cmd evalCommand) evaluate(c *console, flags profileFlags) (e evaluation, err error) {
	l := loader{console: c, progress: "extracting"}
	if l.choose, err = flags.chooser(profile.Default); err != nil {
		return e, err
	}
	var items []signature.Item
	var groups []int
	numbers := map[string]int{}
	began := time.Now()
	err = l.load([]string{cmd.Dir}, func(it loaded) error {
		if len(items) > 0 && it.Profile != items[0].Profile {
			return fmt.Errorf("%w; choose one kind with --profile", signature.Mismatch(it.Profile, items[0].Profile))
		}
		// A file directly in the folder is a group of its own: a stranger to every query.
		below, _ := filepath.Rel(cmd.Dir, it.file.path)
		group, _, _ := strings.Cut(filepath.ToSlash(below), "/")
		if _, ok := numbers[group]; !ok {
			numbers[group] = len(numbers)
		}
		it.Item = signature.Item{Profile: it.Profile, Windows: it.Windows}
		e.Bytes += float64(len(signature.AppendItem(nil, it.Item)))
		it.ID = strconv.Itoa(len(items))
		items, groups = append(items, it.Item), append(groups, numbers[group])
		return nil
	})
	if err != nil {
		return e, err
	} else if len(numbers) == len(items) {
		return e, fmt.Errorf("%s has no folder with two or more files of media", cmd.Dir)
	}
	cores, n := float64(runtime.GOMAXPROCS(0)), float64(len(items))
	e.Items, e.Bytes, e.ExtractMillis = len(items), e.Bytes/n, time.Since(began).Seconds()*1e3*cores/n

	p, err := flags.ofSignature(items[0].Profile)
	if err != nil {
		return e, err
	}
	p, e.Metric = cmd.Measure.Apply(p)
	began = time.Now()
	score, err := rank(c, p, e.Metric, items, groups)
	e.Profile, e.K, e.Queries, e.MAP, e.PrecisionAt10, e.First = p.Name, p.K, score.Queries, score.MAP, score.PrecisionAt10, score.First
	e.CompareMicros = time.Since(began).Seconds() * 1e6 * cores / n / float64(score.Queries)
	return e, err
}

// rank has each item that has a group mate rank all the others. An item's ID is its place.
func rank(c *console, p profile.Profile, metric refine.Metric, items []signature.Item, groups []int) (quality.Score, error) {
	all, err := collection.New(p, nil)
	if err == nil {
		err = all.Put(items...)
	}
	if err != nil {
		return quality.Score{}, err
	}
	sizes, scores := map[int]int{}, make([]quality.Score, len(items))
	for _, group := range groups {
		sizes[group]++
	}
	err = cores.Each(len(items), func(i int) error {
		if sizes[groups[i]] == 1 {
			return nil
		}
		answer, err := all.Search(c, collection.Query{Item: items[i], N: len(items), Metric: metric, Scan: true})
		distances := make([]float64, len(items))
		for _, r := range answer.Results {
			at, _ := strconv.Atoi(r.ID) // evaluate wrote it
			distances[at] = r.Distance
		}
		scores[i] = quality.Of(i, distances, groups)
		return err
	})
	return quality.Mean(scores), err
}
