// Package transfer moves whole collections to and from files: exports, imports and lists of neighbours.
package transfer

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"iter"

	"github.com/semblance/semblance/core/archive"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/output"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
)

// Exports is the kind of file that [WriteArchive] and [WriteLines] make.
func Exports() output.Kind { return output.Kind{Command: "export", Wrote: isExport} }

// isExport knows JSON Lines by its first item, which must be spelt exactly as an export spells it.
func isExport(r *bufio.Reader) bool {
	start, _ := r.Peek(8) // a shorter file gives what it has
	if !bytes.HasPrefix(start, []byte(`{"id":`)) {
		return archive.Is(start)
	}
	line, _ := r.ReadBytes('\n')
	it, err := wire.ParseItem(line)
	var again bytes.Buffer
	return err == nil && wire.WriteItem(&again, it, false) == nil && bytes.Equal(again.Bytes(), line)
}

// WriteArchive writes a collection as one file that can be searched, and returns the number of items.
func WriteArchive(ctx context.Context, w io.Writer, from store.Collection) (int, error) {
	items, err := Exported(ctx, from)
	if err != nil {
		return 0, err
	}
	return len(items), archive.Write(w, from.Profile(), items)
}

// WriteLines writes a collection as JSON Lines. It holds no item itself, so a database may be larger than memory.
func WriteLines(ctx context.Context, w io.Writer, from store.Collection) (count int, err error) {
	for it, err := range from.Export(ctx) {
		if err != nil {
			return count, err
		}
		if err := ctx.Err(); err != nil {
			return count, err
		}
		if err := wire.WriteItem(w, it, false); err != nil {
			return count, err
		}
		count++
	}
	return count, nil
}

// Exported returns a collection as it may leave the machine, in order of ID.
func Exported(ctx context.Context, from store.Collection) ([]signature.Item, error) {
	return collect(from.Export(ctx))
}

func collect(all iter.Seq2[signature.Item, error]) (items []signature.Item, err error) {
	for it, err := range all {
		if err == nil {
			it, err = wire.Clean(it)
		}
		if err != nil {
			return nil, err
		}
		items = append(items, it)
	}
	return items, nil
}
