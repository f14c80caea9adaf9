package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/dupes"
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
	{"Caption, in points", "-gravity South -fill white -stroke black -pointsize $ -annotate +0+12 SOME-LETTERS",
		[...]string{"40", "28", "52"}},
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
	c := collect(imageCopy, stored)

	rows := make([][]any, len(edits))
	totals, mixed, kept := []any{"**All**"}, []any{"Groups that mix files"}, []any{"Groups that keep the original"}
	for strength := range strengths {
		dir := func(edit int) string { return filepath.Join(work, fmt.Sprint(strength), fmt.Sprint(edit)) }
		must.Do(cores.Each(len(edits), func(i int) error { return edits[i].apply(strength, originals, dir(i)) }))
		copies := make([][]signature.Item, len(edits))
		for i := range edits {
			copies[i] = read(list(dir(i)))
		}
		groups := group(imageCopy, slices.Concat(stored, slices.Concat(copies...)))
		var allFirst, allGrouped int
		for i, e := range edits {
			first, grouped := score(c, groups, copies[i], work)
			rows[i] = append(rows[i], e.strengths[strength], fmt.Sprint(first, ", ", grouped))
			allFirst += first
			allGrouped += grouped
		}
		all := len(edits) * len(originals)
		totals = append(totals, "", fmt.Sprintf("**%s, %s**", percent(allFirst, all), percent(allGrouped, all)))
		keepers := 0
		for _, files := range groups {
			keepers += count(filepath.Dir(files[0].ID) == work)
		}
		kept = append(kept, "", fmt.Sprint(keepers, " of ", len(originals)))
		mixed = append(mixed, "", fmt.Sprint(countMixed(groups), " of ", len(groups)))
	}
	t := report.NewTable("Edit", "First strength", "", "Second", "", "Third", "")
	for i, row := range rows {
		t.Row(append([]any{edits[i].name}, row...)...)
	}
	t.Row(totals...)
	t.Row(mixed...)
	t.Row(kept...)
	return t.Publish(o.Page, "copies-edits")
}

// score counts the copies that find their original first, and those in a group with it.
func score(
	c *collection.Collection, groups [][]dupes.File, copies []signature.Item, originals string,
) (first, together int) {
	for _, it := range copies {
		original := filepath.Join(originals, filepath.Base(it.ID))
		results := copiesOf(c, it)
		first += count(len(results) > 0 && results[0].ID == original)
		together += count(grouped(groups, it.ID, original) != "")
	}
	return first, together
}

// countMixed names each such group too, since a folder of photos may hold true copies.
func countMixed(groups [][]dupes.File) (n int) {
	for _, files := range groups {
		isOther := func(f dupes.File) bool { return filepath.Base(f.ID) != filepath.Base(files[0].ID) }
		if slices.ContainsFunc(files, isOther) {
			fmt.Println("mixed:", files)
			n++
		}
	}
	return n
}
