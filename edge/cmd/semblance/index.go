package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/indexer"
	"github.com/semblance/semblance/edge/internal/location"
	"github.com/semblance/semblance/edge/internal/metafile"
	"github.com/semblance/semblance/edge/store/bolt"
)

type indexCommand struct {
	Paths []string       `arg:"" name:"path" help:"Media, folders, or JSON and JSON Lines of items; - is standard input."`
	Where dataFlags      `embed:""`
	Into  collectionFlag `embed:""`
	Flags profileFlags   `embed:""`
	Root  rootFlag       `embed:""`
	Meta  string         `placeholder:"FILE" help:"CSV or JSON Lines of fields, such as a URL, for each id or path."`
}

func (cmd indexCommand) Run(ctx context.Context, c *console.Console) error {
	job := indexer.Job{Paths: cmd.Paths, Collection: cmd.Into.Collection, Flags: cmd.Flags.choice(), Root: cmd.Root.Root}
	if cmd.Meta != "" {
		table, err := metafile.Read(cmd.Meta, append([]string{job.Root}, job.Paths...))
		if err != nil {
			return err
		}
		job.Meta = table
	}
	return cmd.Where.use(ctx, bolt.Write, func(db *location.Database) error {
		began := time.Now()
		done, err := job.Run(ctx, c, db)
		db.Settle(ctx)
		if err != nil && done == (indexer.Summary{}) {
			return err
		}
		moved := ""
		if done.Moved > 0 {
			moved = fmt.Sprintf("; %s had moved", console.Plural(done.Moved, "file"))
		}
		c.Note("indexed %s in %.1f s; %d unchanged, %d removed, %d skipped%s", console.Plural(done.Indexed, "item"),
			time.Since(began).Seconds(), done.Unchanged, done.Removed, done.Skipped, moved)
		return errors.Join(err, c.Print(done, ""))
	})
}
