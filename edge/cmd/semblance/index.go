package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/indexer"
	"github.com/semblance/semblance/edge/internal/location"
	"github.com/semblance/semblance/edge/internal/metafile"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/bolt"
)

type indexCommand struct {
	Paths []string       `arg:"" name:"path" help:"Media, folders, or JSON of items; - is standard input."`
	Where dataFlags      `embed:""`
	Into  collectionFlag `embed:""`
	Flags profileFlags   `embed:""`
	Root  rootFlag       `embed:""`
	Meta  string         `placeholder:"FILE" help:"CSV or JSON Lines of fields, such as a URL, for each id or path."`

	MetaNumbers []string `placeholder:"COLUMN" help:"The columns of a CSV --meta that hold numbers, and not text."`
}

func (cmd indexCommand) Run(ctx context.Context, c *console.Console) error {
	if cmd.Meta == "" && cmd.MetaNumbers != nil {
		return errors.New("--meta-numbers needs --meta")
	}
	job := indexer.Job{
		Paths: cmd.Paths, Collection: cmd.Into.Collection, Flags: cmd.Flags.choice(), Root: cmd.Root.Root,
	}
	if cmd.Meta != "" {
		table, err := metafile.Read(cmd.Meta, append([]string{job.Root}, job.Paths...), cmd.MetaNumbers)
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

type rebuildCommand struct {
	Paths []string             `arg:"" optional:"" name:"path" help:"The folders, if they have moved or on a server."`
	From  wholeCollectionFlags `embed:""`
	Flags profileFlags         `embed:""`
	Into  string               `placeholder:"C" help:"Put the new items in this collection, and keep the old one."`
}

func (cmd rebuildCommand) Run(ctx context.Context, c *console.Console) error {
	job := indexer.Rebuild{Flags: cmd.Flags.choice(), Paths: cmd.Paths, Into: cmd.Into}
	if !job.Flags.Given() {
		return errors.New("give the new --profile, such as image-copy-2")
	}
	return cmd.From.Where.use(ctx, bolt.Write, func(db *location.Database) (err error) {
		job.Collection, err = cmd.From.name(ctx, db)
		if err != nil {
			return err
		}
		rebuilt, err := job.Run(ctx, c, db)
		if err != nil {
			return err
		}
		db.Settle(ctx)
		d, err := store.Describe(ctx, cmp.Or(job.Into, job.Collection), rebuilt)
		if err != nil {
			return err
		}
		return printCollection(c, d)
	})
}
