// Package evaluate scores a profile on a folder with one folder for each group of files that belong together.
package evaluate

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/choice"
	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/input"
	"github.com/semblance/semblance/edge/wire"
	"github.com/semblance/semblance/internal/cores"
	"github.com/semblance/semblance/internal/quality"
)

// Result holds a profile's scores and costs. The costs are for one item, or one pair, on one core.
type Result struct {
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

// dataset holds items, whose IDs are their places, and the number of each one's group.
type dataset struct {
	items  []signature.Item
	groups []int
	bytes  int
}

// Folder has each file that has a group mate rank all the others.
func Folder(ctx context.Context, c *console.Console, dir string, flags choice.Flags, m wire.Measure) (Result, error) {
	began := time.Now()
	data, err := read(ctx, c, dir, flags)
	if err != nil {
		return Result{}, err
	}
	extracting := time.Since(began)

	p, err := flags.OfSignature(data.items[0].Profile)
	if err != nil {
		return Result{}, err
	}
	p, metric := m.Apply(p)
	began = time.Now()
	score, err := data.rank(ctx, p, metric)
	comparing := time.Since(began)

	items := float64(len(data.items))
	coresPerItem := float64(runtime.GOMAXPROCS(0)) / items
	return Result{
		Profile: p.Name, Metric: metric, K: p.K, Items: len(data.items),
		Queries: score.Queries, MAP: score.MAP, PrecisionAt10: score.PrecisionAt10, First: score.First,
		Bytes:         float64(data.bytes) / items,
		ExtractMillis: extracting.Seconds() * 1e3 * coresPerItem,
		CompareMicros: comparing.Seconds() * 1e6 * coresPerItem / float64(score.Queries),
	}, err
}

func read(ctx context.Context, c *console.Console, dir string, flags choice.Flags) (data dataset, err error) {
	choose, err := flags.Chooser(profile.Default)
	if err != nil {
		return data, err
	}
	loader := input.Loader{Console: c, Choose: choose, Name: input.Absolute, Progress: "extracting"}
	numbers := map[string]int{}
	err = loader.Load(ctx, []string{dir}, func(it input.Loaded) error {
		if len(data.items) > 0 && it.Profile != data.items[0].Profile {
			mismatch := signature.Mismatch(it.Profile, data.items[0].Profile)
			return fmt.Errorf("%w; choose one kind with --profile", mismatch)
		}
		// A file directly in the folder is a group of its own: a stranger to every query.
		below, _ := filepath.Rel(dir, it.File.Path)
		group, _, _ := strings.Cut(filepath.ToSlash(below), "/")
		if _, ok := numbers[group]; !ok {
			numbers[group] = len(numbers)
		}
		data.add(it.Item, numbers[group])
		return nil
	})
	if err == nil && len(numbers) == len(data.items) {
		return data, fmt.Errorf("%s has no folder with two or more files of media", dir)
	}
	return data, err
}

func (d *dataset) add(it signature.Item, group int) {
	it = it.Anonymous()
	stored, _ := it.Stored() // only a private query fails, and the collection then refuses it
	d.bytes += len(signature.AppendItem(nil, stored))
	it.ID = strconv.Itoa(len(d.items))
	d.items = append(d.items, it)
	d.groups = append(d.groups, group)
}

func (d *dataset) rank(ctx context.Context, p profile.Profile, metric refine.Metric) (quality.Score, error) {
	all, err := collection.New(p, nil)
	if err != nil {
		return quality.Score{}, err
	}
	if err := all.Put(d.items...); err != nil {
		return quality.Score{}, err
	}
	sizes := map[int]int{}
	for _, group := range d.groups {
		sizes[group]++
	}
	scores := make([]quality.Score, len(d.items))
	err = cores.Each(len(d.items), func(i int) error {
		if sizes[d.groups[i]] == 1 {
			return nil
		}
		answer, err := all.Search(ctx, collection.Query{Item: d.items[i], N: len(d.items), Metric: metric, Scan: true})
		// A search among fingerprints leaves out the items that have nothing in common with the query.
		distances := slices.Repeat([]float64{math.MaxFloat64}, len(d.items))
		for _, r := range answer.Results {
			place, _ := strconv.Atoi(r.ID)
			distances[place] = r.Distance
		}
		scores[i] = quality.Of(i, distances, d.groups)
		return err
	})
	return quality.Mean(scores), err
}
