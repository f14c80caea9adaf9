package postgres

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/copysearch"
	"github.com/semblance/semblance/internal/evidence"
)

type keyedFingerprint struct {
	key key
	fingerprint.Fingerprint
}

var fingerprintColumns = []string{"item", "key", "spread", "collection", "fingerprint"}

// posting is a row of the table postings.
type posting struct {
	item         int64
	word, second int32
}

// postingsPerInsert bounds the size of one statement.
const postingsPerInsert = 1 << 16

func insertFingerprints(ctx context.Context, tx pgx.Tx, collection int32, all []keyedFingerprint) error {
	rows := make([][]any, len(all))
	var postings []posting
	for i, f := range all {
		rows[i] = []any{f.key.short(), f.key, f.key.spread(), collection, f.Append(nil)}
		for _, entry := range evidence.Entries(f.Fingerprint) {
			postings = append(postings, posting{f.key.short(), int32(entry.Word), int32(entry.Second)})
		}
	}
	if err := copyRows(ctx, tx, "fingerprints", fingerprintColumns, rows); err != nil {
		return err
	}
	// In the index's order, a batch visits each of its pages once.
	slices.SortFunc(postings, func(a, b posting) int { return cmp.Compare(a.word, b.word) })
	for some := range slices.Chunk(postings, postingsPerInsert) {
		if err := insertPostings(ctx, tx, collection, some); err != nil {
			return err
		}
	}
	return nil
}

// insertPostings does not use COPY, which PostgreSQL 15 passes to a shard a row at a time.
func insertPostings(ctx context.Context, tx pgx.Tx, collection int32, postings []posting) error {
	var items []int64
	var words, seconds []int32
	for _, p := range postings {
		items = append(items, p.item)
		words = append(words, p.word)
		seconds = append(seconds, p.second)
	}
	// The high half of an item is its key's spread.
	_, err := tx.Exec(ctx, `INSERT INTO semblance.postings (item, spread, collection, word, second)
		SELECT item, item >> 32, $1, word, second
		FROM unnest($2::bigint[], $3::integer[], $4::integer[]) AS added (item, word, second)`,
		collection, items, words, seconds)
	return err
}

// eachFingerprint visits the fingerprints of some items, in any order. Every one must be there.
func eachFingerprint(ctx context.Context, tx pgx.Tx, items []int64, visit func(int64, fingerprint.Fingerprint)) error {
	if len(items) == 0 {
		return nil
	}
	var item int64
	var data pgtype.DriverBytes
	found := 0
	const sql = "SELECT item, fingerprint FROM semblance.fingerprints WHERE item = ANY($1)"
	err := each(ctx, tx, sql, []any{items}, []any{&item, &data}, func() error {
		f, err := fingerprint.Parse(data)
		if err != nil {
			return fmt.Errorf("%w: fingerprint %d %s", collection.ErrDamaged, item, err.Error())
		}
		found++
		visit(item, f)
		return nil
	})
	if err == nil && found != len(items) {
		return fmt.Errorf("%w: %d of %d fingerprints are there", collection.ErrDamaged, found, len(items))
	}
	return err
}

// wordsPerQuery bounds the size of one statement.
const wordsPerQuery = 1 << 15

// Postings implements [copysearch.Store].
func (s snapshot) Postings(ctx context.Context, words []uint32, visit func(int, []evidence.Posting)) error {
	// A pass over even a small table would try each row against every word.
	if _, err := s.tx.Exec(ctx, "SET LOCAL enable_seqscan = off"); err != nil {
		return err
	}
	// Behind a subquery, the planner spends no time on the words, and takes them to be few.
	const sql = `SELECT word, item, second FROM semblance.postings
		WHERE collection = $1 AND word = ANY((SELECT $2::integer[])::integer[])`
	var word, second int32
	var item int64
	one := make([]evidence.Posting, 1)
	for some := range slices.Chunk(words, wordsPerQuery) {
		signedWords := make([]int32, len(some))
		for i, word := range some {
			signedWords[i] = int32(word)
		}
		err := each(ctx, s.tx, sql, []any{s.number, signedWords}, []any{&word, &item, &second}, func() error {
			place, _ := slices.BinarySearch(words, uint32(word))
			one[0] = evidence.Posting{Key: uint64(item), Second: uint32(second)}
			visit(place, one)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Items implements [copysearch.Store].
func (s snapshot) Items(ctx context.Context, items []uint64, visit func(uint64, copysearch.Item)) error {
	keys, err := list[key](ctx, s.tx, "SELECT key FROM semblance.fingerprints WHERE item = ANY($1)", signed(items))
	if err != nil {
		return err
	}
	listings, err := s.listingsByKey(ctx, s.tx, keys...)
	if err != nil {
		return err
	}
	byItem := listingsByItem(listings)
	return eachFingerprint(ctx, s.tx, slices.Collect(maps.Keys(byItem)), func(item int64, f fingerprint.Fingerprint) {
		visit(uint64(item), copysearch.Item{ID: byItem[item].ID, Meta: byItem[item].Meta, Fingerprint: f})
	})
}

// Keys implements [copysearch.Store].
func (s snapshot) Keys(ctx context.Context) (keys []uint64, err error) {
	items, err := list[int64](ctx, s.tx, "SELECT item FROM semblance.fingerprints WHERE collection = $1", s.number)
	for _, item := range items {
		keys = append(keys, uint64(item))
	}
	return keys, err
}

func listingsByItem(all []listing) map[int64]*listing {
	byItem := make(map[int64]*listing, len(all))
	for i, l := range all {
		byItem[l.key.short()] = &all[i]
	}
	return byItem
}

func fillFingerprints(ctx context.Context, tx pgx.Tx, all []listing) error {
	byItem := listingsByItem(all)
	return eachFingerprint(ctx, tx, slices.Collect(maps.Keys(byItem)), func(item int64, f fingerprint.Fingerprint) {
		byItem[item].Fingerprint = f
	})
}
