package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/photos"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/cores"
)

type repostsCommand struct {
	Originals string `required:"" type:"existingdir" help:"JPEG photos."`
	Reposts   string `required:"" type:"existingdir" help:"A folder for each edit, with a file named as each original."`
	Unrelated string `required:"" type:"existingdir" help:"The same edits of other photos."`
}

// peer calls a function of peers.py, and reads what it returns.
func (o *options) peer(function string, arguments map[string]any, result any) {
	python := exec.Command(o.Python, "bench/copies/peers.py", function)
	python.Stdin = bytes.NewReader(must.Get(json.Marshal(arguments)))
	python.Stderr = os.Stderr
	must.Do(json.Unmarshal(must.Get(python.Output()), result))
}

// method gives, for each query, the paths of the stored photos that it calls a copy of.
type method struct {
	name   string
	called [][]string
}

func searchEach(
	c *collection.Collection, queries []signature.Item, prepare func(signature.Item) signature.Item,
) [][]string {
	called := make([][]string, len(queries))
	must.Do(cores.Each(len(queries), func(i int) error {
		for _, r := range copiesOf(c, prepare(queries[i])) {
			called[i] = append(called[i], r.ID)
		}
		return nil
	}))
	return called
}

func asExtracted(it signature.Item) signature.Item { return it }

func (cmd repostsCommand) Run(o *options) error {
	stored := slices.Concat(list(cmd.Originals), spread(list(o.Photos), otherCount))
	reposts, unrelated := list(cmd.Reposts), list(cmd.Unrelated)
	paths := slices.Concat(reposts, unrelated)
	c, queries := collect(imageCopy, read(stored)), read(paths)
	old := collect(imageCopy1, must.Get(photos.Whole(stored, imageCopy1)))
	methods := []method{
		{"`search --radius copy`", searchEach(c, queries, asExtracted)},
		{"`match`", searchEach(c, queries, private)},
		{"`image-copy-1`", searchEach(old, must.Get(photos.Whole(paths, imageCopy1)), asExtracted)},
		{name: "pHash"},
		{name: "OpenCV SIFT"},
	}
	arguments := map[string]any{"stored": stored, "queries": paths, "reposts": len(reposts)}
	o.peer("phash", arguments, &methods[3].called)
	o.peer("sift", arguments, &methods[4].called)
	if err := cmd.table(methods, reposts).Publish(o.Page, "copies-reposts"); err != nil {
		return err
	}
	return amongReposts(queries[:len(reposts)], queries[len(reposts):]).Publish(o.Page, "copies-decorated")
}

func (cmd repostsCommand) table(methods []method, reposts []string) *report.Table {
	byEdit := map[string][]int{}
	for i, path := range reposts {
		edit := filepath.Base(filepath.Dir(path))
		byEdit[edit] = append(byEdit[edit], i)
	}
	headings := []any{"Edit"}
	for _, m := range methods {
		headings = append(headings, m.name)
	}
	t := report.NewTable(headings...)
	row := func(name string, cell func(m method) string) {
		cells := []any{name}
		for _, m := range methods {
			cells = append(cells, cell(m))
		}
		t.Row(cells...)
	}
	found := func(m method, queries []int) string {
		n := 0
		for _, i := range queries {
			n += count(slices.Contains(m.called[i], filepath.Join(cmd.Originals, filepath.Base(reposts[i]))))
		}
		return percent(n, len(queries))
	}
	for _, edit := range slices.Sorted(maps.Keys(byEdit)) {
		row(edit, func(m method) string { return found(m, byEdit[edit]) })
	}
	all := slices.Concat(slices.Collect(maps.Values(byEdit))...)
	row("**All**", func(m method) string { return "**" + found(m, all) + "**" })
	row("Unrelated reposts that match", func(m method) string { return anyCalled(m.called[len(reposts):]) })
	return t
}

func anyCalled(called [][]string) string {
	n := 0
	for _, ids := range called {
		n += count(len(ids) > 0)
	}
	return fmt.Sprint(n, " of ", len(called))
}

// amongReposts stores the reposts, so that both sides have the same kinds of text, stickers and frames.
func amongReposts(reposts, unrelated []signature.Item) *report.Table {
	c := collect(imageCopy, reposts)
	t := report.NewTable("Stored reposts", "Query", "Unrelated reposts that match")
	for _, m := range []method{{"`search --radius copy`", searchEach(c, unrelated, asExtracted)},
		{"`match`", searchEach(c, unrelated, private)}} {
		t.Row(c.Len(), m.name, anyCalled(m.called))
		for i, ids := range m.called {
			if len(ids) > 0 {
				fmt.Println(m.name, unrelated[i].ID, ids)
			}
		}
	}
	return t
}
