package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/term"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/input"
	"github.com/semblance/semblance/edge/internal/transfer"
	"github.com/semblance/semblance/edge/store"
)

type exportCommand struct {
	From   wholeCollectionFlags `embed:""`
	Output string               `short:"o" placeholder:"FILE" help:"JSON Lines if .jsonl, and small files if DIR/."`
}

func (cmd exportCommand) Run(ctx context.Context, c *console.Console) error {
	if cmd.Output == "" || cmd.Output == input.Standard {
		if !c.JSON && term.IsTerminal(int(os.Stdout.Fd())) {
			return errors.New("the export is not text: give --output FILE, or --json for JSON Lines")
		}
		return cmd.From.read(ctx, func(from store.Collection) error {
			_, err := export(ctx, c, c.Out, from, c.JSON)
			return err
		})
	}
	if transfer.IsFolder(cmd.Output) {
		return cmd.toFolder(ctx, c)
	}
	file, err := transfer.Exports().Claim(cmd.Output)
	if err != nil {
		return err
	}
	return cmd.From.read(ctx, func(from store.Collection) error {
		if err := os.MkdirAll(filepath.Dir(cmd.Output), 0o777); err != nil {
			return err
		}
		var count int
		err := file.Write(func(w io.Writer) (err error) {
			count, err = export(ctx, c, w, from, c.JSON || input.IsJSON(cmd.Output))
			return err
		})
		if err == nil {
			c.Note("exported %s to %s", console.Plural(count, "item"), cmd.Output)
		}
		return err
	})
}

func (cmd exportCommand) toFolder(ctx context.Context, c *console.Console) error {
	if c.JSON {
		return errors.New("JSON Lines is one file, and --output is a folder")
	}
	folder, err := transfer.ClaimFolder(cmd.Output)
	if err != nil {
		return err
	}
	return cmd.From.read(ctx, func(from store.Collection) error {
		count, err := folder.Write(ctx, from)
		if err == nil {
			c.Note("exported %s to %s", console.Plural(count, "item"), cmd.Output)
		}
		return err
	})
}

func export(ctx context.Context, c *console.Console, w io.Writer, from store.Collection, asLines bool) (int, error) {
	if !asLines {
		return transfer.WriteArchive(ctx, w, from)
	}
	p := from.Profile()
	if builtin, _ := profile.Of(p.SignatureName()); builtin.Name != p.Name {
		c.Note("JSON Lines does not define profile %q: to import it, give --profile as you did to index", p.Name)
	}
	return transfer.WriteLines(ctx, w, from)
}

type importCommand struct {
	File   string         `arg:"" help:"What export or extract wrote, in any form; - is standard input."`
	Where  dataFlags      `embed:""`
	Into   collectionFlag `embed:""`
	Flags  profileFlags   `embed:""`
	Shards int            `placeholder:"N" help:"On a Worker, the number of shards of a new collection."`
}

func (cmd importCommand) Run(ctx context.Context, c *console.Console) error {
	to, err := cmd.Where.location()
	if err != nil {
		return err
	}
	in := c.In
	if transfer.IsFolder(cmd.File) {
		whole, err := transfer.ReadFolder(cmd.File)
		if err != nil {
			return fmt.Errorf("%s: %w", cmd.File, err)
		}
		in = bytes.NewReader(whole)
	} else if cmd.File != input.Standard {
		file, err := os.Open(cmd.File)
		if err != nil {
			return err
		}
		defer file.Close()
		in = file
	}
	job := transfer.Import{
		File: cmd.File, To: to, Collection: cmd.Into.Collection, Flags: cmd.Flags.choice(), Shards: cmd.Shards,
	}
	count, err := job.Run(ctx, c, in)
	if err != nil {
		return fmt.Errorf("%s: %w", cmd.File, err)
	}
	return c.Print(map[string]int{"imported": count}, "imported %s\n", console.Plural(count, "item"))
}

type neighboursCommand struct {
	From   wholeCollectionFlags `embed:""`
	Output string               `short:"o" default:"neighbours" placeholder:"DIR" help:"Default: neighbours."`
	Query  queryFlags           `embed:""`
}

func (cmd neighboursCommand) Run(ctx context.Context, c *console.Console) error {
	request, err := cmd.Query.request()
	if err != nil {
		return err
	}
	folder, err := transfer.ClaimNeighbours(cmd.Output)
	if err != nil {
		return err
	}
	// The store is closed again before the searches, which may take long.
	var p profile.Profile
	var items []signature.Item
	err = cmd.From.read(ctx, func(from store.Collection) (err error) {
		p = from.Profile()
		items, err = transfer.Exported(ctx, from)
		return err
	})
	if err != nil {
		return err
	}
	if err := folder.Write(ctx, p, items, request); err != nil {
		return err
	}
	return c.Print(map[string]int{"lists": len(items)},
		"wrote %s to %s\n", console.Plural(len(items), "list"), cmd.Output)
}
