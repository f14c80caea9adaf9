package postgres

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/index"
)

// key names a window: a hash of its collection and ID, then its number. That of window 0 names the item.
type key [16]byte

const hashBytes = 13

func (c *Collection) keyOf(id string) key {
	hash := sha256.Sum256(append(binary.BigEndian.AppendUint32(nil, uint32(c.number)), id...))
	return key(hash[:16]).window(0)
}

func (k key) window(number int) key {
	k[hashBytes], k[hashBytes+1], k[hashBytes+2] = byte(number>>16), byte(number>>8), byte(number)
	return k
}

func (k key) number() int32 { return int32(binary.BigEndian.Uint32(k[hashBytes-1:]) & 0xffffff) }

// spread chooses the shard, which is the same for all of an item.
func (k key) spread() int32 { return int32(binary.BigEndian.Uint32(k[:])) }

// item stands for the item's ID in the refine loop.
func (k key) item() string { return string(k[:hashBytes]) }

func itemKey(item string) (k key) {
	copy(k[:], item)
	return k
}

// appendWindows appends the keys of the first count windows of k's item.
func (k key) appendWindows(keys []key, count int) []key {
	for i := range count {
		keys = append(keys, k.window(i))
	}
	return keys
}

func (k key) UUIDValue() (pgtype.UUID, error) { return pgtype.UUID{Bytes: k, Valid: true}, nil }

func (k *key) ScanUUID(u pgtype.UUID) error {
	*k = u.Bytes
	return nil
}

// halfvec is pgvector's binary form of numbers that are 0, or normal 16-bit floats once rounded.
// A nil vector is NULL.
func halfvec(v []float32) []byte {
	if v == nil {
		return nil
	}
	b := binary.BigEndian.AppendUint32(make([]byte, 0, 4+2*len(v)), uint32(len(v))<<16)
	for _, x := range v {
		bits := math.Float32bits(x)
		size := max((bits&math.MaxInt32+1<<12)>>13, halfBias) - halfBias
		b = binary.BigEndian.AppendUint16(b, uint16(bits>>16&0x8000|size))
	}
	return b
}

// halfBias is the difference between the exponents of the two sizes of float, in place.
const halfBias = (127 - 15) << 10

func readHalfvec(into []float32, b []byte) []float32 {
	into = into[:0]
	for at := 4; at < len(b); at += 2 {
		half := uint32(binary.BigEndian.Uint16(b[at:]))
		if half&0x7fff != 0 {
			half = half&0x8000<<16 | (half&0x7fff+halfBias)<<13
		}
		into = append(into, math.Float32frombits(half))
	}
	return into
}

// window is a row of the table windows.
type window struct {
	refine.Window
	key  key
	end  float64
	bits int64
}

func (w *window) candidate() refine.Candidate {
	return refine.Candidate{ID: w.key.item(), Timed: w.end > 0, Window: &w.Window}
}

var windowColumns = []string{"key", "spread", "collection", "bits", "self", "part", "mean", "signature"}

func (w *window) row(collection int32) []any {
	// An item of one window, which as a part alone would not be valid.
	alone := signature.AppendItem(nil, signature.Item{Windows: []signature.Window{{Signature: w.Packed, Start: w.Start, End: w.end}}})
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
		w.Packed, w.Start, w.end, w.Number = it.Windows[0].Signature, it.Windows[0].Start, it.Windows[0].End, w.key.number()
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

// nextBatch is how many windows like these to read at once. Batches grow, since a search may end at any.
func nextBatch(last int, like []*window) int {
	bytes := 1
	for _, w := range like {
		bytes += 4 * len(w.Words())
	}
	return max(1, min(2*last, batchRows, batchBytes*max(1, len(like))/bytes))
}

var boundColumns = []string{"key", "spread", "collection", "basis", "bits", "cell", "part", "head", "whole"}

const noCell = -1

// boundRows projects windows on a basis, which may be nil.
func (c *Collection) boundRows(b *basis, windows []*window) [][]any {
	var id int64
	var projector *index.Projector
	var cells *index.Cells
	if b != nil {
		id, projector, cells = int64(b.ID()), b.NewProjector(), index.NewCells(b.centres)
	}
	rows := make([][]any, len(windows))
	for i, w := range windows {
		var v index.Vectors
		cell := noCell
		if b != nil {
			if projection := projector.Project(w.Prepared); projection != nil {
				v = projection.Vectors()
				cell = cells.Of(v.Head)
			}
		}
		rows[i] = []any{w.key, w.key.spread(), c.number, id, w.bits, int16(cell), w.Part, halfvec(v.Head), halfvec(v.Whole)}
	}
	return rows
}

func copyRows(ctx context.Context, tx pgx.Tx, table string, columns []string, rows [][]any) (err error) {
	if len(rows) > 0 {
		_, err = tx.CopyFrom(ctx, pgx.Identifier{"semblance", table}, columns, pgx.CopyFromRows(rows))
	}
	return err
}

// signed is how PostgreSQL holds 64 bits.
func signed(all []uint64) (out []int64) {
	for _, x := range all {
		out = append(out, int64(x))
	}
	return out
}
