package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/indexer"
	"github.com/semblance/semblance/edge/internal/location"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/bolt"
	"github.com/semblance/semblance/edge/wire"
)

type infoCommand struct {
	Where dataFlags `embed:""`
}

// Run goes on after a collection that is damaged.
func (cmd infoCommand) Run(ctx context.Context, c *console.Console) error {
	return cmd.Where.use(ctx, bolt.Read, func(db *location.Database) error {
		names, err := db.Names(ctx)
		if err != nil {
			return err
		}
		for _, name := range names {
			d, err := describe(ctx, db, name)
			if err == nil {
				err = printCollection(c, d)
			}
			if err != nil && !errors.Is(err, collection.ErrNotFound) { // it may just have been dropped
				c.Fail(err)
			}
		}
		return nil
	})
}

func describe(ctx context.Context, db *location.Database, name string) (wire.Collection, error) {
	items, err := db.Open(ctx, name)
	if err != nil {
		return wire.Collection{}, err
	}
	return store.Describe(ctx, name, items)
}

type checkCommand struct {
	Data   *string `placeholder:"DIR" help:"The store's folder ($$SEMBLANCE_DATA). Default: in the user's data."`
	Output string  `short:"o" placeholder:"DIR" help:"Write a new store here, with all that is not damaged."`
}

func (cmd checkCommand) Run(ctx context.Context, c *console.Console) error {
	where, err := dataFlags{Store: storeFlags{Data: cmd.Data}}.location()
	if err != nil {
		return err
	}
	if where.Kind != location.Folder {
		return fmt.Errorf("check reads a store's own file, but the environment chooses --%s: give --data", where.Kind)
	}
	var report bolt.Report
	if cmd.Output == "" {
		report, err = bolt.Check(ctx, where.Address)
	} else {
		report, err = bolt.Salvage(ctx, where.Address, cmd.Output)
	}
	if err != nil {
		return where.Explain(err)
	}
	if err := c.Print(report, "%s", reportText(report)); err != nil {
		return err
	}
	faults := console.Plural(len(report.Damage), "fault")
	switch {
	case cmd.Output != "":
		c.Note("found %s, and wrote all that is intact to %s; the old store is as it was", faults, cmd.Output)
	case len(report.Damage) > 0:
		return fmt.Errorf("the store has %s; semblance check -o DIR writes a new one with all the rest", faults)
	default:
		c.Note("the store is intact")
	}
	return nil
}

func reportText(report bolt.Report) string {
	var text strings.Builder
	for _, c := range report.Collections {
		fmt.Fprintf(&text, "%s\t%s\n", console.Printable(c.Name), console.Plural(c.Items, "intact item"))
	}
	for _, damage := range report.Damage {
		fmt.Fprintf(&text, "damaged: %s\n", console.Printable(damage.String()))
	}
	return text.String()
}

type removeCommand struct {
	IDs   []string       `arg:"" optional:"" name:"id" help:"IDs, or the paths of indexed files or folders."`
	Where dataFlags      `embed:""`
	From  collectionFlag `embed:""`
	All   bool           `help:"Remove the whole --collection."`
}

func (cmd removeCommand) Run(ctx context.Context, c *console.Console) error {
	if cmd.All == (len(cmd.IDs) > 0) || cmd.All && cmd.From.Collection == "" {
		return errors.New("give the IDs to remove, or --collection with --all")
	}
	var removed int
	// A store erases what was removed as it closes, so nothing is printed until then.
	err := cmd.Where.use(ctx, bolt.Write, func(db *location.Database) (err error) {
		if cmd.All {
			return db.Drop(ctx, cmd.From.Collection)
		}
		removed, err = indexer.Remove(ctx, c, db, cmd.From.Collection, cmd.IDs)
		db.Settle(ctx)
		return err
	})
	if err != nil || cmd.All {
		return err
	}
	return c.Print(map[string]int{"removed": removed}, "removed %s\n", console.Plural(removed, "item"))
}

func printCollection(c *console.Console, d wire.Collection) error {
	return c.Print(d, "%s\t%s\t%s\n", d.Name, d.Profile.Name, console.Plural(d.Items, "item"))
}
