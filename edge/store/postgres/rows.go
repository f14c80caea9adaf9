package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/index"
)

// window is a row of the table windows.
type window struct {
	refine.Window
	key  key
	bits int64
}

func (w *window) candidate() refine.Candidate {
	return refine.Candidate{ID: w.key.item(), Timed: w.End > 0, Window: &w.Window}
}

var windowColumns = []string{"key", "spread", "collection", "bits", "self", "part", "mean", "signature"}

func (w *window) row(collection int32) []any {
	// An item of one window, which as a part alone would not be valid.
	only := signature.Window{Signature: w.Packed, Start: w.Start, End: w.End}
	alone := signature.AppendItem(nil, signature.Item{Windows: []signature.Window{only}})
	return []any{w.key, w.key.spread(), collection, w.bits, w.Self, w.Part, halfvec(meanOf(w.Packed)), alone}
}

const selectWindows = "SELECT key, bits, self, part, signature FROM semblance.windows WHERE "

// readWindows runs a query for the columns of selectWindows.
func readWindows(ctx context.Context, tx pgx.Tx, sql string, args ...any) (all []*window, err error) {
	var w window
	var alone pgtype.DriverBytes
	err = each(ctx, tx, sql, args, []any{&w.key, &w.bits, &w.Self, &w.Part, &alone}, func() error {
		it, _, err := signature.ReadItem(alone)
		if err != nil {
			return fmt.Errorf("%w: window %x: %s", collection.ErrDamaged, w.key, err.Error())
		}
		only := it.Windows[0]
		w.Packed = only.Signature
		w.Start, w.End = only.Start, only.End
		w.Number = w.key.number()
		all = append(all, new(w))
		return nil
	})
	return all, err
}

func windowsByKey(ctx context.Context, tx pgx.Tx, keys []key) ([]*window, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	return readWindows(ctx, tx, selectWindows+"key = ANY($1)", keys)
}

// A batch of windows has about this many bytes, and at most this many rows.
const (
	batchBytes = 8 << 20
	batchRows  = 2048
	firstBatch = 64
)

// nextBatch is how many windows like these to read at once.
func nextBatch(last int, like []*window) int {
	bytes := 0
	for _, w := range like {
		bytes += 4 * len(w.Words())
	}
	return grow(last, len(like), bytes)
}

// grow is the size of the batch after one that gave so many rows and bytes. Batches start small and
// double, since a search may end at any.
func grow(last, rows, bytes int) int {
	fitting := batchBytes * max(1, rows) / (1 + bytes)
	return max(1, min(2*last, batchRows, fitting))
}

var boundColumns = []string{"key", "spread", "collection", "basis", "bits", "cell", "part", "head", "whole"}

const noCell = -1

// boundRows projects windows on a basis, which may be nil.
func (c *Collection) boundRows(b *basis, windows []*window) [][]any {
	var id int64
	var projector *index.Projector
	var cells *index.Cells
	if b != nil {
		id = int64(b.ID())
		projector = b.NewProjector()
		cells = index.NewCells(b.centres)
	}
	rows := make([][]any, len(windows))
	for i, w := range windows {
		var v index.Vectors
		cell := noCell
		if b != nil {
			v = projector.Vectors(w.Prepared)
			if v.Head != nil {
				cell = cells.Of(v.Head)
			}
		}
		rows[i] = []any{
			w.key, w.key.spread(), c.number, id, w.bits, int16(cell), w.Part, halfvec(v.Head), halfvec(v.Whole),
		}
	}
	return rows
}

// signed is how PostgreSQL holds 64 bits.
func signed(all []uint64) (out []int64) {
	for _, x := range all {
		out = append(out, int64(x))
	}
	return out
}
