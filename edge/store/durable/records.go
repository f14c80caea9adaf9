package durable

import (
	"encoding/binary"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/semblance/semblance/core/collection"
)

// A record is cut into pieces, a row each, so that no item is too large for a row and a
// page of rows has a known greatest size. A row's place is its record's key, then a bit
// for the projection, then the piece's number. Its data is the place, a length and the piece.
const (
	schema = "CREATE TABLE IF NOT EXISTS pieces (place INTEGER PRIMARY KEY, data BLOB NOT NULL)"

	keyShift      = 16
	projectionBit = 1 << 15
	headerBytes   = 8 + 2
	pieceBytes    = 4000 // with the header, one of SQLite's pages
	// basisKey is no item's.
	basisKey = 0

	// These keep a value well under the limit of 2 MB.
	rowsRead     = 400
	bytesWritten = 128 << 10

	pagesPerGC = 75
)

// Crossing from Go to SQLite costs more than a row does, so rows go in runs: one blob, and a list in JSON.
const (
	insertRows = "INSERT INTO pieces SELECT value->>0, substr(?1, value->>1, value->>2) FROM json_each(?2)"
	deleteRows = "DELETE FROM pieces WHERE place IN (SELECT place FROM json_each(?1) CROSS JOIN pieces ON place BETWEEN value->>0 AND value->>1)"
	selectRows = "SELECT CAST(group_concat(data, '') AS BLOB) FROM (SELECT data FROM pieces WHERE place >= ?1 ORDER BY place LIMIT ?2)"
)

var le = binary.LittleEndian

var errDropped = fmt.Errorf("the collection has been deleted: %w", collection.ErrNotFound)

// records is a [collection.Store].
type records struct {
	storage Storage
	// dropped keeps a late write out of a new collection in the same object.
	dropped atomic.Bool
}

// list is a JSON array of arrays of numbers, without its end.
type list []byte

func (l list) with(numbers ...uint64) list {
	l = append(l, ",["...)
	l[0] = '['
	for _, x := range numbers {
		l = append(strconv.AppendUint(l, x, 10), ',')
	}
	l[len(l)-1] = ']'
	return l
}

func (l list) String() string { return string(l) + "]" }

// Commit implements [collection.Store].
func (r *records) Commit(change collection.Change) error {
	if change.Basis != nil {
		change.Put = append(change.Put, collection.Record{Key: basisKey, Projection: change.Basis})
	}
	var replaced []uint64
	for _, record := range change.Put {
		if record.Item == nil {
			replaced = append(replaced, record.Key)
		}
	}
	return r.commit(change.Delete, replaced, slices.Values(change.Put))
}

// CommitEach implements [collection.Stream].
func (r *records) CommitEach(remove []uint64, put iter.Seq[collection.Record]) error {
	return r.commit(remove, nil, put)
}

func (r *records) commit(items, projections []uint64, put iter.Seq[collection.Record]) error {
	if r.dropped.Load() {
		return errDropped
	}
	return r.storage.Transact(func(yield func(Statement) bool) {
		_ = deletions(items, 0, yield) && deletions(projections, projectionBit, yield) && insertions(put, yield)
	})
}

// deletions removes the rows of each key from a place on.
func deletions(keys []uint64, from uint64, yield func(Statement) bool) bool {
	for some := range slices.Chunk(keys, 4096) {
		var ranges list
		for _, key := range some {
			ranges = ranges.with(key<<keyShift|from, (key+1)<<keyShift-1)
		}
		if !yield(Statement{deleteRows, []any{ranges.String()}}) {
			return false
		}
	}
	return true
}

func insertions(put iter.Seq[collection.Record], yield func(Statement) bool) bool {
	var blob []byte
	var rows list
	flush := func() bool {
		more := len(blob) == 0 || yield(Statement{insertRows, []any{blob, rows.String()}})
		blob, rows = blob[:0], rows[:0]
		return more
	}
	for record := range put {
		for half, data := range [][]byte{record.Item, record.Projection} {
			place := record.Key<<keyShift | uint64(half*projectionBit)
			for piece := range slices.Chunk(data, pieceBytes) {
				rows = rows.with(place, uint64(len(blob)+1), uint64(headerBytes+len(piece)))
				blob = le.AppendUint64(blob, place)
				blob = le.AppendUint16(blob, uint16(len(piece)))
				blob = append(blob, piece...)
				place++
				if len(blob) > bytesWritten && !flush() {
					return false
				}
			}
		}
	}
	return flush()
}

// all yields the records in order of key. Each overwrites the last.
func (r *records) all(yield func(collection.Record, error) bool) {
	var record collection.Record
	var page []byte
	for next, pages := uint64(0), 1; ; pages++ {
		// Left to the end, the garbage would lie among the items, in a memory that never shrinks.
		if pages%pagesPerGC == 0 {
			runtime.GC()
		}
		var err error
		page, err = r.storage.Blob(page[:0], Statement{selectRows, []any{next, rowsRead}})
		if err != nil || len(page) == 0 {
			yield(record, err)
			return
		}
		for rows := page; len(rows) > 0; {
			place, piece, ok := readRow(rows)
			if !ok || place < next {
				yield(record, fmt.Errorf("%w: a row after record %d cannot be read", collection.ErrDamaged, record.Key))
				return
			}
			if key := place >> keyShift; key != record.Key {
				if !yield(record, nil) {
					return
				}
				record = collection.Record{Key: key, Item: record.Item[:0], Projection: record.Projection[:0]}
			}
			if place&projectionBit == 0 {
				record.Item = append(record.Item, piece...)
			} else {
				record.Projection = append(record.Projection, piece...)
			}
			rows = rows[headerBytes+len(piece):]
			next = place + 1
		}
	}
}

func readRow(rows []byte) (place uint64, piece []byte, ok bool) {
	if len(rows) < headerBytes {
		return 0, nil, false
	}
	end := headerBytes + int(le.Uint16(rows[8:]))
	if end > len(rows) {
		return 0, nil, false
	}
	return le.Uint64(rows), rows[headerBytes:end], true
}

// restore fills a new collection. The first record is always that of the basis, if only an empty one.
func (r *records) restore(c *collection.Collection) error {
	next, stop := iter.Pull2(r.all)
	defer stop()
	basis, err, _ := next()
	if err != nil {
		return err
	}
	return c.Restore(basis.Projection, func(yield func(collection.Record, error) bool) {
		for {
			record, err, more := next()
			if !more || !yield(record, err) {
				return
			}
		}
	})
}
