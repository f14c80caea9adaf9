package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/semblance/semblance/core/archive"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/bolt"
	"github.com/semblance/semblance/edge/wire"
)

type importCommand struct {
	File   string         `arg:"" help:"What export wrote, in either form; - is standard input."`
	Where  dataFlags      `embed:""`
	Into   collectionFlag `embed:""`
	Flags  profileFlags   `embed:""`
	Shards int            `placeholder:"N" help:"On a Worker, the number of shards of a new collection."`
}

// imported is what a file holds. Only an archive defines its profile.
type imported struct {
	items   []collection.Item
	profile *profile.Profile
}

func (cmd importCommand) Run(c *console) (err error) {
	file, err := cmd.read(c)
	if err != nil {
		return err
	}
	db, err := cmd.Where.open(bolt.Write)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	into, err := cmd.destination(c, newShelves(db, cmd.Into), file)
	if err != nil {
		return err
	}
	var batch collection.Batch
	windows := 0
	for i, it := range file.items {
		if batch.Put, windows = append(batch.Put, it), windows+len(it.Windows); windows >= commitWindows || i == len(file.items)-1 {
			if err := cmp.Or(c.Err(), into.Apply(c, batch)); err != nil {
				return err
			}
			batch.Put, windows = nil, 0
		}
	}
	db.Settle(c)
	return c.print(map[string]int{"imported": len(file.items)}, "imported %s\n", plural(len(file.items), "item"))
}

func (cmd importCommand) destination(c *console, s *shelves, file imported) (store.Collection, error) {
	if file.profile == nil {
		name := file.items[0].Profile
		existing, err := s.findOrNil(c, profile.MediaOf(name))
		if err != nil || existing != nil && !cmd.Flags.given() && cmd.Shards == 0 {
			return existing, err
		}
		p, err := cmd.Flags.ofSignature(name)
		if file.profile = &p; err != nil {
			return nil, err
		}
	} else if wanted, err := cmd.Flags.resolve(*file.profile); err != nil || wanted.Name != file.profile.Name {
		return nil, cmp.Or(err, signature.Mismatch(file.profile.Name, wanted.Name))
	}
	into, _, err := store.CreateSharded(c, s.catalog, s.name(file.profile.Media()), *file.profile, cmd.Shards)
	return into, err
}

// read takes in the whole file, so that a damaged archive changes nothing.
func (cmd importCommand) read(c *console) (file imported, err error) {
	in := c.in
	if cmd.File != standardInput {
		opened, err := os.Open(cmd.File)
		if err != nil {
			return file, err
		}
		defer opened.Close()
		in = opened
	}
	buffered := bufio.NewReader(in)
	if start, _ := buffered.Peek(8); archive.Is(start) {
		file, err = readArchive(c, buffered)
	} else {
		file, err = cmd.readLines(c, buffered)
	}
	if err != nil {
		return file, fmt.Errorf("%s: %w", cmd.File, err)
	}
	return file, nil
}

func readArchive(c *console, in io.Reader) (file imported, err error) {
	data, err := io.ReadAll(in)
	if err != nil {
		return file, err
	}
	a, err := archive.Open(c, archive.InMemory(data))
	if err != nil {
		return file, err
	}
	for it, err := range a.All(c) {
		if err == nil {
			it, err = wire.WithFields(it.Item)
		}
		if file.items = append(file.items, it); err != nil {
			return file, err
		}
	}
	return imported{file.items, new(a.Profile())}, nil
}

// mostBadLines at the start of a file show that it is something else.
const mostBadLines = 5

// readLines reports each bad line, and goes on.
func (cmd importCommand) readLines(c *console, in io.Reader) (file imported, err error) {
	bad := 0
	for line, err := range wire.Lines(in) {
		if err := cmp.Or(err, c.Err()); err != nil {
			return file, err
		}
		it, err := wire.ParseItem(line.Text)
		if err == nil && it.ID == "" {
			err = signature.Invalid("id", "is missing")
		} else if err == nil && len(file.items) > 0 && it.Profile != file.items[0].Profile {
			err = signature.Mismatch(it.Profile, file.items[0].Profile)
		}
		if err == nil {
			file.items = append(file.items, it)
			continue
		}
		c.fail(fmt.Errorf("%s:%d: %w", cmd.File, line.Number, err))
		if bad++; bad == mostBadLines && len(file.items) == 0 {
			break
		}
	}
	if len(file.items) == 0 {
		return file, errors.New("it holds no items; import reads what export wrote, and index reads media")
	}
	return file, nil
}

func (d remoteDatabase) CreateSharded(ctx context.Context, name string, p profile.Profile, shards int) (store.Collection, bool, error) {
	c, created, err := store.CreateSharded(ctx, d.database, name, p, shards)
	return guarded(c), created, err
}
