package main

import (
	"bufio"
	"cmp"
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
	File   string         `arg:"" help:"What export or extract wrote, in any form; - is standard input."`
	Where  dataFlags      `embed:""`
	Into   collectionFlag `embed:""`
	Flags  profileFlags   `embed:""`
	Shards int            `placeholder:"N" help:"On a Worker, the number of shards of a new collection."`
}

// importer is one run of import. It opens the store at the first item, so that a file of
// something else leaves none behind.
type importer struct {
	importCommand
	*console
	db   database
	into store.Collection

	batch                 collection.Batch
	windows, bytes, count int
}

// commitBytes of IDs and metadata keep a batch within every server's limit.
const commitBytes = 1 << 20

func (cmd importCommand) Run(c *console) (err error) {
	in := c.in
	if cmd.File != standardInput {
		opened, err := os.Open(cmd.File)
		if err != nil {
			return err
		}
		defer opened.Close()
		in = opened
	}
	x, buffered := &importer{importCommand: cmd, console: c}, bufio.NewReader(in)
	if start, _ := buffered.Peek(8); archive.Is(start) || signature.IsBinary(start) {
		err = x.readWhole(buffered)
	} else {
		err = x.readLines(buffered)
	}
	if x.db != nil {
		if err = cmp.Or(err, x.commit()); err == nil {
			x.db.Settle(c)
		}
		err = errors.Join(err, x.db.Close())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", cmd.File, err)
	}
	return c.print(map[string]int{"imported": x.count}, "imported %s\n", plural(x.count, "item"))
}

// open finds or makes the collection for signatures of a profile. Only an archive defines that.
func (x *importer) open(name string, defined *profile.Profile) error {
	db, err := x.Where.open(bolt.Write)
	if err != nil {
		return err
	}
	x.db = db
	s := newShelves(db, x.Into)
	if defined == nil {
		if x.into, err = s.findOrNil(x, profile.MediaOf(name)); err != nil || x.into != nil && !x.Flags.given() && x.Shards == 0 {
			return err
		}
		p, err := x.Flags.ofSignature(name)
		if defined = &p; err != nil {
			return err
		}
	} else if wanted, err := x.Flags.resolve(*defined); err != nil || wanted.Name != defined.Name {
		return cmp.Or(err, signature.Mismatch(defined.Name, wanted.Name))
	}
	x.into, _, err = db.Create(x, s.name(defined.Media()), *defined, store.Layout{Shards: x.Shards})
	return err
}

func (x *importer) add(it signature.Item) error {
	if x.into == nil {
		if err := x.open(it.Profile, nil); err != nil {
			return err
		} else if err := x.into.Profile().Check(it); err != nil {
			return err
		}
	}
	x.batch.Put, x.windows, x.bytes = append(x.batch.Put, it), x.windows+len(it.Windows), x.bytes+len(it.ID)+len(it.Meta)
	if x.windows < commitWindows && x.bytes < commitBytes {
		return nil
	}
	return x.commit()
}

func (x *importer) commit() error {
	batch := x.batch
	if x.batch, x.windows, x.bytes = (collection.Batch{}), 0, 0; len(batch.Put) == 0 {
		return nil
	}
	x.count += len(batch.Put)
	return cmp.Or(x.Err(), x.into.Apply(x, batch))
}

// readWhole reads an archive, or binary items, to the end first, so that a damaged file changes nothing.
func (x *importer) readWhole(in io.Reader) error {
	data, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	all, defined := wire.BinaryItems(data), (*profile.Profile)(nil)
	if archive.Is(data) {
		a, err := archive.Open(x, archive.InMemory(data))
		if err != nil {
			return err
		}
		all, defined = a.All(x), new(a.Profile())
	}
	var items []signature.Item
	for it, err := range all {
		if err == nil {
			it, err = wire.Clean(it)
		}
		if items = append(items, it); err != nil {
			return err
		}
	}
	if defined != nil {
		err = x.open("", defined)
	}
	for i := 0; i < len(items) && err == nil; i++ {
		err = x.add(items[i])
	}
	return err
}

// mostBadLines at the start of a file show that it is something else.
const mostBadLines = 5

// readLines reports each bad line, and goes on. The file may be larger than memory.
func (x *importer) readLines(in io.Reader) error {
	bad := 0
	for line, err := range wire.Lines(in) {
		if err := cmp.Or(err, x.Err()); err != nil {
			return err
		}
		it, err := wire.ParseItem(line.Text)
		if err == nil && it.ID == "" {
			err = signature.Invalid("id", "is missing")
		} else if err == nil && x.into != nil {
			err = x.into.Profile().Check(it)
		}
		if err != nil {
			x.fail(fmt.Errorf("%s:%d: %w", x.File, line.Number, err))
			if bad++; bad == mostBadLines && x.into == nil {
				break
			}
		} else if err := x.add(it); err != nil {
			return err
		}
	}
	if x.into == nil {
		return errors.New("it holds no items; import reads what export wrote, and index reads media")
	}
	return nil
}
