// Command copies measures the profile image-copy. docs/profiles.md gives its results.
package main

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/semblance/semblance/bench/internal/photos"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/dupes"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/cores"
)

type commands struct {
	Edits     editsCommand     `cmd:"" help:"Find the originals of edited copies."`
	Strangers strangersCommand `cmd:"" help:"Count false matches in a large collection."`
}

func main() {
	p, err := profile.Named("image-copy")
	ctx := kong.Parse(new(commands))
	ctx.FatalIfErrorf(err)
	ctx.FatalIfErrorf(ctx.Run(p))
}

func collect(p profile.Profile, items []signature.Item) (*collection.Collection, error) {
	c, err := collection.New(p, nil)
	if err == nil {
		err = cores.Each(len(items), func(i int) error { return c.Put(collection.Item{Item: items[i]}) })
	}
	if err != nil {
		return nil, err
	}
	return c, c.Maintain(context.Background())
}

type editsCommand struct {
	Originals string   `arg:"" type:"existingdir"`
	Others    string   `arg:"" type:"existingdir" help:"Unrelated photos, of which 1,000 are taken."`
	Copies    []string `arg:"" type:"existingdir" help:"Folders with a folder for each edit, whose files are named as their originals."`
}

func read(dir string, most int, p profile.Profile) ([]signature.Item, error) {
	paths, err := photos.List(dir)
	if err != nil {
		return nil, err
	}
	taken := make([]string, min(most, len(paths)))
	for i := range taken {
		taken[i] = paths[i*len(paths)/len(taken)]
	}
	return photos.Whole(taken, p)
}

func (cmd editsCommand) Run(p profile.Profile) error {
	originals, err := read(cmd.Originals, 1e6, p)
	if err != nil {
		return err
	}
	others, err := read(cmd.Others, 1000, p)
	if err != nil {
		return err
	}
	stored := slices.Concat(originals, others)
	c, err := collect(p, stored)
	for _, dir := range cmd.Copies {
		var copies []signature.Item
		if err == nil {
			copies, err = read(dir, 1e6, p)
		}
		if err == nil {
			err = reportEdits(c, stored, copies, cmd.Originals)
		}
	}
	return err
}

func reportEdits(c *collection.Collection, stored, copies []signature.Item, originals string) error {
	ctx, p := context.Background(), c.Profile()
	groups, err := dupes.Find(ctx, p, slices.Concat(stored, copies), p.CopyDistance, dupes.InOrder)
	if err != nil {
		return err
	}
	groupOf, mixed := map[string]int{}, 0
	for g, ids := range groups {
		for _, id := range ids {
			groupOf[id] = g + 1
		}
		if slices.ContainsFunc(ids, func(id string) bool { return filepath.Base(id) != filepath.Base(ids[0]) }) {
			mixed++
			fmt.Println("mixed:", ids)
		}
	}
	type tally struct{ copies, first, grouped float64 }
	tallies := map[string]*tally{}
	for _, it := range copies {
		answer, err := c.Search(ctx, collection.Query{Item: it, N: 1})
		if err != nil {
			return err
		}
		original := filepath.Join(originals, filepath.Base(it.ID))
		for _, edit := range []string{filepath.Base(filepath.Dir(it.ID)), "(all)"} {
			if tallies[edit] == nil {
				tallies[edit] = new(tally)
			}
			t := tallies[edit]
			if t.copies++; answer.Results[0].ID == original {
				t.first++
			}
			if groupOf[it.ID] > 0 && groupOf[it.ID] == groupOf[original] {
				t.grouped++
			}
		}
	}
	fmt.Printf("| Edit | Original first | Grouped with it |\n|---|---|---|\n")
	for _, edit := range slices.Sorted(maps.Keys(tallies)) {
		t := tallies[edit]
		fmt.Printf("| %s | %.1f%% | %.1f%% |\n", edit, 100*t.first/t.copies, 100*t.grouped/t.copies)
	}
	fmt.Printf("\n%d of %d groups mix different files.\n\n", mixed, len(groups))
	return nil
}
