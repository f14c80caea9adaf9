package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/term"

	"github.com/semblance/semblance/core/archive"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/bolt"
	"github.com/semblance/semblance/edge/wire"
)

// exportFlags choose one whole collection.
type exportFlags struct {
	Where      dataFlags `embed:""`
	Collection string    `short:"c" placeholder:"C" help:"Default: the only one."`
}

// use passes the chosen collection to do.
func (f exportFlags) use(ctx context.Context, do func(store.Collection) error) error {
	db, err := f.Where.open(bolt.Read)
	if err != nil {
		return err
	}
	defer db.Close()
	if f.Collection == "" {
		names, err := db.Names(ctx)
		if err != nil {
			return err
		} else if len(names) != 1 {
			return fmt.Errorf("choose a --collection: there are %d %v", len(names), names)
		}
		f.Collection = names[0]
	}
	c, err := db.Open(ctx, f.Collection)
	if err != nil {
		return err
	}
	return do(c)
}

// exportedItems returns a collection as it may leave the machine, in order of ID.
func exportedItems(ctx context.Context, c store.Collection) (items []signature.Item, err error) {
	for it, err := range c.Export(ctx) {
		var item signature.Item
		if err == nil {
			item, err = wire.Clean(it)
		}
		if items = append(items, item); err != nil {
			return nil, err
		}
	}
	return items, nil
}

type exportCommand struct {
	From   exportFlags `embed:""`
	Output string      `short:"o" placeholder:"FILE" help:"A name that ends in .jsonl gets JSON Lines, as --json does. Default: standard output."`
}

func (cmd exportCommand) Run(c *console) error {
	piped, format := cmd.Output == "" || cmd.Output == standardInput, writeArchive
	if c.json || !piped && isJSON(cmd.Output) {
		format = writeLines
	} else if piped && term.IsTerminal(int(os.Stdout.Fd())) {
		return errors.New("the export is not text: give --output FILE, or --json for JSON Lines")
	}
	return cmd.From.use(c, func(from store.Collection) error {
		var count int
		write := func(w io.Writer) (err error) {
			count, err = format(c, w, from)
			return err
		}
		if piped {
			return write(c.out)
		} else if err := os.MkdirAll(filepath.Dir(cmd.Output), 0o777); err != nil {
			return err
		} else if err := replaceFile(cmd.Output, write); err != nil {
			return err
		}
		c.note("exported %s to %s", plural(count, "item"), cmd.Output)
		return nil
	})
}

func writeArchive(c *console, w io.Writer, from store.Collection) (count int, err error) {
	items, err := exportedItems(c, from)
	if err != nil {
		return 0, err
	}
	return len(items), archive.Write(w, from.Profile(), items)
}

// writeLines holds no item itself, so a database may be larger than memory.
func writeLines(c *console, w io.Writer, from store.Collection) (count int, err error) {
	p := from.Profile()
	if known, _ := profile.Of(p.SignatureName()); known.Name != p.Name {
		c.note("JSON Lines does not define profile %q: to import it, give --profile as you did to index", p.Name)
	}
	for it, err := range from.Export(c) {
		if err := cmp.Or(err, c.Err()); err != nil {
			return count, err
		} else if err := wire.WriteItem(w, it, false); err != nil {
			return count, err
		}
		count++
	}
	return count, nil
}

// replaceFile keeps the old file, which may be a backup or be being served, until the new one is whole.
func replaceFile(path string, write func(io.Writer) error) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return writeFile(path, write) // a link, pipe or device must stay what it is
	}
	partial := filepath.Join(filepath.Dir(path), fmt.Sprintf(".%s.%d", filepath.Base(path), os.Getpid()))
	defer os.Remove(partial)
	if err := writeFile(partial, write); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return os.Rename(partial, path)
}

func writeFile(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	return errors.Join(write(out), out.Flush(), file.Close())
}
