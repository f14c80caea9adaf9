package main

import (
	"context"
	"runtime"
	"time"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/dupes"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/cores"
)

type speedCommand struct {
	Files int `default:"2000"`
}

func group(items []signature.Item) [][]string {
	return must.Get(dupes.Find(context.Background(), imageCopy, items, imageCopy.CopyDistance, cores.Each))
}

func (cmd speedCommand) Run(o *options) error {
	paths := spread(list(o.Photos), cmd.Files)
	start := time.Now()
	items := read(paths)
	reading := time.Since(start)
	group(items)
	t := report.NewTable("Photos", "Cores", "Files to signatures", "Grouping them")
	t.Row(len(paths), runtime.GOMAXPROCS(0), report.Duration(reading.Seconds()), report.Duration((time.Since(start) - reading).Seconds()))
	return t.Publish(o.Page, "copies-speed")
}
