package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"golang.org/x/term"

	"github.com/semblance/semblance/core/archive"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/bolt"
	"github.com/semblance/semblance/edge/wire"
)

type transferCommands struct {
	Export     exportCommand     `cmd:"" help:"Write a collection as one file, which a page can search from any static host."`
	Import     importCommand     `cmd:"" help:"Add the items of an exported file to a collection."`
	Neighbours neighboursCommand `cmd:"" help:"Write each item's nearest others as a small JSON file."`
	Reveal     revealCommand     `cmd:"" help:"Draw what can be rebuilt of a file from its signature alone."`
}

// exportFlags choose one whole collection.
type exportFlags struct {
	Where      dataFlags `embed:""`
	Collection string    `short:"c" placeholder:"C" help:"Default: the only one."`
}

// read returns the collection as it may leave the machine.
func (f exportFlags) read(ctx context.Context) (p profile.Profile, items []collection.Item, err error) {
	db, err := f.Where.open(bolt.Read)
	if err != nil {
		return p, nil, err
	}
	defer db.Close()
	if f.Collection == "" {
		names, err := db.Names(ctx)
		if err != nil {
			return p, nil, err
		} else if len(names) != 1 {
			return p, nil, fmt.Errorf("choose a --collection: there are %d %v", len(names), names)
		}
		f.Collection = names[0]
	}
	c, err := db.Open(ctx, f.Collection)
	if err != nil {
		return p, nil, err
	}
	if _, remote := c.(store.Exporter); !remote {
		c = withFiles{c}
	}
	for it, err := range store.Exported(ctx, c) {
		var item collection.Item
		if err == nil {
			item, err = wire.WithFields(it)
		}
		if items = append(items, item); err != nil {
			return p, nil, err
		}
	}
	slices.SortFunc(items, func(a, b collection.Item) int { return cmp.Compare(a.ID, b.ID) })
	return c.Profile(), items, nil
}

// withFiles gives a Source to the items that came as JSON but are named by a file on this
// machine, as extract names them, so that their IDs are made relative too.
type withFiles struct{ store.Collection }

// lineSuffix follows the path of a JSON file in the IDs of its items that had none.
var lineSuffix = regexp.MustCompile(`:\d+$`)

func (c withFiles) After(ctx context.Context, id string, n int) iter.Seq2[collection.Item, error] {
	return func(yield func(collection.Item, error) bool) {
		for it, err := range c.Collection.After(ctx, id, n) {
			if it.Source == "" && filepath.IsAbs(it.ID) {
				if info, err := os.Stat(lineSuffix.ReplaceAllString(it.ID, "")); err == nil && !info.IsDir() {
					it.Source = it.ID
				}
			}
			if !yield(it, err) {
				return
			}
		}
	}
}

type exportCommand struct {
	From   exportFlags `embed:""`
	Output string      `short:"o" placeholder:"FILE" help:"A name that ends in .jsonl gets JSON Lines, as --json does. Default: standard output."`
}

func (cmd exportCommand) Run(c *console) error {
	asLines, piped := c.json || cmd.Output != standardInput && isJSON(cmd.Output), cmd.Output == "" || cmd.Output == standardInput
	if piped && !asLines && term.IsTerminal(int(os.Stdout.Fd())) {
		return errors.New("the export is not text: give --output FILE, or --json for JSON Lines")
	}
	p, items, err := cmd.From.read(c)
	if err != nil {
		return err
	}
	write := func(w io.Writer) error { return archive.Write(w, p, items) }
	if asLines {
		if known, _ := profile.Of(p.SignatureName()); known.Name != p.Name {
			c.note("JSON Lines does not define profile %q: to import it, give --profile as you did to index", p.Name)
		}
		write = func(w io.Writer) (err error) {
			for i := 0; i < len(items) && err == nil; i++ {
				err = errors.Join(c.Err(), wire.WriteItem(w, items[i].Item, false))
			}
			return err
		}
	}
	if piped {
		return write(c.out)
	}
	if err := replaceFile(cmd.Output, write); err != nil {
		return err
	}
	c.note("exported %s to %s", plural(len(items), "item"), cmd.Output)
	return nil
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
