package transfer

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/semblance/semblance/core/archive"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/choice"
	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/location"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/bolt"
	"github.com/semblance/semblance/edge/wire"
)

// Import says where the items of a file go.
type Import struct {
	// File names the input, for messages.
	File string
	To   location.Location
	// Collection, if empty, is the one for the items' kind of media.
	Collection string
	Flags      choice.Flags
	Shards     int
}

// importer opens the store at the first item, so that a file of something else leaves none behind.
type importer struct {
	Import
	console *console.Console
	db      *location.Database
	into    *location.Writer
}

// Run adds the items, a batch at a time, and returns how many were stored. An error says so too.
func (job Import) Run(ctx context.Context, c *console.Console, in io.Reader) (stored int, err error) {
	m := &importer{Import: job, console: c}
	buffered := bufio.NewReader(in)
	start, _ := buffered.Peek(8) // a shorter file gives what it has
	if archive.Is(start) || signature.IsBinary(start) {
		err = m.readWhole(ctx, buffered)
	} else {
		err = m.readLines(ctx, buffered)
	}
	if m.into != nil {
		if err == nil {
			err = m.into.Flush(ctx)
		}
		stored = m.into.Stored
	}
	if m.db != nil {
		if err == nil {
			m.db.Settle(ctx)
		}
		err = errors.Join(err, m.db.Close())
	}
	if err != nil && stored > 0 {
		const advice = "to finish, import the file again"
		c.Note("the first %s of %s had been stored; %s", console.Plural(stored, "item"), job.File, advice)
	}
	return stored, err
}

// open finds or makes the collection for signatures of a profile. Only an archive defines that.
func (m *importer) open(ctx context.Context, name string, defined *profile.Profile) (err error) {
	m.db, err = m.To.Open(ctx, bolt.Write)
	if err != nil {
		return err
	}
	items, err := m.destination(ctx, name, defined)
	if err != nil {
		return err
	}
	m.into = &location.Writer{Into: items}
	return nil
}

func (m *importer) destination(ctx context.Context, name string, defined *profile.Profile) (store.Collection, error) {
	collections := m.db.ByKind(m.Collection)
	kind := profile.MediaOf(name)
	if defined == nil && !m.Flags.Given() && m.Shards == 0 {
		existing, err := collections.OpenIfExists(ctx, kind)
		if existing != nil || err != nil {
			return existing, err
		}
	}
	p, err := m.profile(name, defined)
	if err != nil {
		return nil, err
	}
	items, _, err := m.db.Create(ctx, collections.Name(p.Media()), p, store.Layout{Shards: m.Shards})
	return items, err
}

func (m *importer) profile(name string, defined *profile.Profile) (profile.Profile, error) {
	if defined == nil {
		return m.Flags.OfSignature(name)
	}
	wanted, err := m.Flags.ForCollection(*defined)
	if err == nil && wanted.Name != defined.Name {
		return wanted, signature.Mismatch(defined.Name, wanted.Name)
	}
	return *defined, err
}

func (m *importer) add(ctx context.Context, it signature.Item) error {
	if m.To.Kind != location.Folder && isPathHere(it.ID) {
		return signature.Invalid("id", "%q is a path on this machine, which is never sent; use index", it.ID)
	}
	if m.into == nil {
		if err := m.open(ctx, it.Profile, nil); err != nil {
			return err
		}
		if err := m.into.Into.Profile().Check(it); err != nil {
			return err
		}
	}
	return m.into.Put(ctx, it)
}

func isPathHere(id string) bool {
	if !filepath.IsAbs(id) {
		return false
	}
	info, err := os.Stat(id)
	return err == nil && !info.IsDir()
}

// readWhole reads an archive, or binary items, to the end first, so that a damaged file changes nothing.
func (m *importer) readWhole(ctx context.Context, in io.Reader) error {
	data, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	items, defined, err := parseWhole(ctx, data)
	if err != nil {
		return err
	}
	if defined != nil {
		if err := m.open(ctx, "", defined); err != nil {
			return err
		}
	}
	for _, it := range items {
		if err := m.add(ctx, it); err != nil {
			return err
		}
	}
	return nil
}

func parseWhole(ctx context.Context, data []byte) (items []signature.Item, defined *profile.Profile, err error) {
	all := wire.BinaryItems(data)
	if archive.Is(data) {
		opened, err := archive.Open(ctx, archive.InMemory(data))
		if err != nil {
			return nil, nil, err
		}
		all = opened.All(ctx)
		defined = new(opened.Profile())
	}
	items, err = collect(all)
	return items, defined, err
}

// mostBadLines at the start of a file show that it is something else.
const mostBadLines = 5

// readLines reports each bad line, and goes on. The file may be larger than memory.
func (m *importer) readLines(ctx context.Context, in io.Reader) error {
	bad := 0
	for line, err := range wire.Lines(in) {
		if err != nil {
			return err
		}
		it, err := m.parseLine(line.Text)
		if err == nil {
			if err := m.add(ctx, it); err != nil {
				return err
			}
			continue
		}
		m.console.Fail(fmt.Errorf("%s:%d: %w", m.File, line.Number, err))
		bad++
		if bad == mostBadLines && m.into == nil || ctx.Err() != nil {
			break
		}
	}
	if m.into == nil {
		return errors.New("it holds no items; import reads what export wrote, and index reads media")
	}
	return ctx.Err()
}

func (m *importer) parseLine(text []byte) (signature.Item, error) {
	it, err := wire.ParseItem(text)
	switch {
	case err != nil:
		return it, err
	case it.ID == "":
		return it, signature.Invalid("id", "is missing")
	case m.into != nil:
		return it, m.into.Into.Profile().Check(it)
	}
	return it, nil
}
