package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/cores"
)

const originalCount, otherCount, strengths = 100, 1000, 3

// edit is options for ImageMagick, in which $ stands for one of its strengths.
type edit struct {
	name, options string
	strengths     [strengths]string
}

var edits = []edit{
	{"JPEG quality", "-quality $", [...]string{"15", "25", "8"}},
	{"Scale", "-resize $", [...]string{"50%", "33%", "25%"}},
	{"Brightness", "-modulate $", [...]string{"125%", "80%", "140%"}},
	{"Grey", "-colorspace Gray", [strengths]string{}},
	{"Mirror", "-flop", [strengths]string{}},
	{"Turn, in degrees", "-rotate $", [...]string{"90", "270", "180"}},
	{"Tilt, in degrees", "-virtual-pixel black -distort SRT $", [...]string{"5", "-7", "12"}},
	{"Centre crop", "-gravity Center -crop $x$+0+0 +repage", [...]string{"80%", "86%", "67%"}},
	{"Corner crop", "-gravity NorthWest -crop $x$+0+0 +repage", [...]string{"60%", "72%", "53%"}},
	{"Edge crop", "-gravity North -crop $x$+0+0 +repage", [...]string{"88%", "62%", "72%"}},
	{"Bottom cut off, to", "-gravity North -crop 100%x$+0+0 +repage", [...]string{"90%", "80%", "70%"}},
	{"Side cut off, to", "-gravity East -crop $x100%+0+0 +repage", [...]string{"86%", "75%", "66%"}},
	{"Bars", "-bordercolor $ -border 0x20%", [...]string{"black", "white", "grey"}},
	{"Caption, in points", "-gravity South -fill white -stroke black -pointsize $ -annotate +0+12 SOME-LETTERS", [...]string{"40", "28", "52"}},
}

// apply saves a copy of each original in dir, under the same name.
func (e edit) apply(strength int, originals []string, dir string) error {
	options := strings.Fields("-quality 90 " + strings.ReplaceAll(e.options, "$", e.strengths[strength]))
	command := exec.Command("mogrify", slices.Concat([]string{"-path", dir}, options, originals)...)
	command.Stderr = os.Stderr
	must.Do(os.MkdirAll(dir, 0o755))
	return command.Run()
}

type editsCommand struct {
	Sets []string `required:"" type:"existingdir" help:"Other photos, from which the originals are taken."`
}

func (cmd editsCommand) Run(o *options) error {
	work := must.Get(os.MkdirTemp("", "copies"))
	defer os.RemoveAll(work)
	var originals []string
	for i, path := range spread(list(cmd.Sets...), originalCount) {
		originals = append(originals, filepath.Join(work, fmt.Sprintf("original-%d.jpg", i)))
		must.Do(os.WriteFile(originals[i], must.Get(os.ReadFile(path)), 0o644))
	}
	stored := read(slices.Concat(originals, spread(list(o.Photos), otherCount)))
	c := collect(stored)

	rows, totals, mixed := make([][]any, len(edits)), []any{"**All**"}, []any{"Groups that mix files"}
	for strength := range strengths {
		dir := func(edit int) string { return filepath.Join(work, fmt.Sprint(strength), fmt.Sprint(edit)) }
		must.Do(cores.Each(len(edits), func(i int) error { return edits[i].apply(strength, originals, dir(i)) }))
		copies := make([][]signature.Item, len(edits))
		for i := range edits {
			copies[i] = read(list(dir(i)))
		}
		groups := group(slices.Concat(stored, slices.Concat(copies...)))
		var allFirst, allGrouped int
		for i, e := range edits {
			first, grouped := score(c, groups, copies[i], work)
			rows[i] = append(rows[i], e.strengths[strength], fmt.Sprint(first, ", ", grouped))
			allFirst, allGrouped = allFirst+first, allGrouped+grouped
		}
		percent := 100 / float64(len(edits)*len(originals))
		totals = append(totals, "", fmt.Sprintf("**%.1f%%, %.1f%%**", percent*float64(allFirst), percent*float64(allGrouped)))
		mixed = append(mixed, "", fmt.Sprint(countMixed(groups), " of ", len(groups)))
	}
	t := report.NewTable("Edit", "First strength", "", "Second", "", "Third", "")
	for i, row := range rows {
		t.Row(append([]any{edits[i].name}, row...)...)
	}
	t.Row(totals...)
	t.Row(mixed...)
	return t.Publish(o.Page, "copies-edits")
}

// score counts the copies that put their original first, and those in a group with it.
func score(c *collection.Collection, groups [][]string, copies []signature.Item, originals string) (first, grouped int) {
	for _, it := range copies {
		original := filepath.Join(originals, filepath.Base(it.ID))
		if must.Get(c.Search(context.Background(), collection.Query{Item: it, N: 1})).Results[0].ID == original {
			first++
		}
		if slices.ContainsFunc(groups, func(ids []string) bool { return slices.Contains(ids, it.ID) && slices.Contains(ids, original) }) {
			grouped++
		}
	}
	return first, grouped
}

// countMixed names each such group too, since a folder of photos may hold true copies.
func countMixed(groups [][]string) (n int) {
	for _, ids := range groups {
		if slices.ContainsFunc(ids, func(id string) bool { return filepath.Base(id) != filepath.Base(ids[0]) }) {
			fmt.Println("mixed:", ids)
			n++
		}
	}
	return n
}
