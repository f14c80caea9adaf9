package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/photos"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/dupes"
	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/refine"
)

type foldersCommand struct {
	Shots     []string `required:"" type:"existingdir" help:"Sets with a folder of separate shots for each scene."`
	Documents []string `required:"" type:"existingdir" help:"Folders where copies' names agree up to a - or a dot."`
}

// verdicts counts some pairs, and those of them that each method calls copies.
type verdicts struct{ pairs, search, match, dupes, same, oldDupes int }

func (v verdicts) cells(name string) []any {
	return []any{name, v.pairs, v.search, v.match, v.dupes, v.same, v.oldDupes}
}

func filesIn(dir string) (paths []string) {
	for _, entry := range must.Get(os.ReadDir(dir)) {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}

// judgePairs adds each pair of a folder's files to the verdicts that choose picks for it.
func judgePairs(dir string, choose func(a, b string) *verdicts) {
	paths := filesIn(dir)
	items := read(paths)
	groups, oldGroups := group(imageCopy, items), group(imageCopy1, must.Get(photos.Whole(paths, imageCopy1)))
	c := collect(imageCopy, items)
	for i, query := range items {
		searched, matched := copiesOf(c, query), copiesOf(c, private(query))
		for _, other := range paths[:i] {
			isOther := func(r refine.Result) bool { return r.ID == other }
			v := choose(query.ID, other)
			v.pairs++
			v.search += count(slices.ContainsFunc(searched, isOther))
			v.match += count(slices.ContainsFunc(matched, isOther))
			v.dupes += count(grouped(groups, query.ID, other) != "")
			v.same += count(grouped(groups, query.ID, other) == fingerprint.Same)
			v.oldDupes += count(grouped(oldGroups, query.ID, other) != "")
		}
	}
}

// grouped is the relation of two files that are in one group, and is empty if they are not.
func grouped(groups [][]dupes.File, a, b string) fingerprint.Relation {
	for _, files := range groups {
		both := slices.DeleteFunc(slices.Clone(files), func(f dupes.File) bool { return f.ID != a && f.ID != b })
		if len(both) < 2 {
			continue
		}
		if both[0].Relation == fingerprint.Edited {
			return fingerprint.Edited
		}
		return both[1].Relation
	}
	return ""
}

func originalOf(path string) string {
	name := filepath.Base(path)
	return name[:strings.IndexAny(name+".", "-.")]
}

func (cmd foldersCommand) Run(o *options) error {
	t := report.NewTable("Pairs of", "Pairs", "`search --radius copy`", "`match`", "`dupes`", "As `same`",
		"`dupes` with version 1")
	for _, set := range cmd.Shots {
		var shots verdicts
		for _, scene := range filesIn(set) {
			judgePairs(scene, func(_, _ string) *verdicts { return &shots })
		}
		t.Row(shots.cells(fmt.Sprintf("Separate shots, `%s`", filepath.Base(set)))...)
	}
	var copies verdicts
	for _, dir := range cmd.Documents {
		var different verdicts
		judgePairs(dir, func(a, b string) *verdicts {
			if originalOf(a) == originalOf(b) {
				return &copies
			}
			return &different
		})
		t.Row(different.cells(fmt.Sprintf("Different documents, `%s`", filepath.Base(dir)))...)
	}
	t.Row(copies.cells("True copies of those documents")...)
	return t.Publish(o.Page, "copies-folders")
}
