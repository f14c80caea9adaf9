package archive

import (
	"context"
	"hash/crc32"
	"iter"
	"slices"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
)

// Range is some bytes of a file.
type Range struct{ Offset, Length int64 }

// Fetch returns the bytes of each range, or fewer where the file ends. It may fetch
// them all at once.
type Fetch func(ctx context.Context, ranges []Range) ([][]byte, error)

// InMemory fetches from a file that is at hand.
func InMemory(file []byte) Fetch {
	return func(_ context.Context, ranges []Range) (parts [][]byte, err error) {
		for _, r := range ranges {
			rest := file[min(r.Offset, int64(len(file))):]
			parts = append(parts, rest[:min(r.Length, int64(len(rest)))])
		}
		return parts, nil
	}
}

// bridged is the most unwanted bytes that are fetched to save a request. A browser spends about as long on
// one request as a fair connection takes for these.
const bridged = 32 << 10

func (a *Archive) fetchWhole(ctx context.Context, ranges []Range) ([][]byte, error) {
	parts, err := a.fetch(ctx, ranges)
	if err != nil {
		return nil, err
	}
	for i, r := range ranges {
		if int64(len(parts[i])) != r.Length {
			return nil, damaged("it is cut short")
		}
	}
	return parts, nil
}

func (a *Archive) fetchSection(ctx context.Context, s section) ([]byte, error) {
	if a.lengths[s] == 0 {
		return nil, nil
	}
	parts, err := a.fetchWhole(ctx, []Range{{a.start(s), a.lengths[s]}})
	if err != nil {
		return nil, err
	}
	if crc32.ChecksumIEEE(parts[0]) != a.sums[s] {
		return nil, errChecksum
	}
	return parts[0], nil
}

// need fetches a section, which must have a given size, unless it is here already.
func (a *Archive) need(ctx context.Context, s section, size int) (data []byte, err error) {
	if a.lengths[s] != int64(size) {
		return nil, damaged("section %d has the wrong size", s)
	}
	if a.sections[s] == nil {
		a.sections[s], err = a.fetchSection(ctx, s)
	}
	return a.sections[s], err
}

// run is the items from first up to end.
type run struct{ first, end int }

// runsOver returns few runs that hold some items, which are in order.
func (a *Archive) runsOver(numbers []int) (runs []run) {
	for _, number := range numbers {
		last := len(runs) - 1
		if last >= 0 && a.starts[number]-a.starts[runs[last].end] <= bridged {
			runs[last].end = number + 1
		} else {
			runs = append(runs, run{number, number + 1})
		}
	}
	return runs
}

// records fetches runs of items, and passes on the bytes of each with its number.
func (a *Archive) records(ctx context.Context, runs []run, use func(number int, record []byte)) error {
	ranges := make([]Range, len(runs))
	for i, r := range runs {
		ranges[i] = Range{a.starts[r.first], a.starts[r.end] - a.starts[r.first]}
	}
	parts, err := a.fetchWhole(ctx, ranges)
	if err != nil {
		return err
	}
	for i, r := range runs {
		for number := r.first; number < r.end; number++ {
			start := a.starts[number] - ranges[i].Offset
			end := a.starts[number+1] - ranges[i].Offset
			use(number, parts[i][start:end])
		}
	}
	return nil
}

func (a *Archive) readRecord(number int, record []byte) (signature.Item, error) {
	if len(record) < sumSize || le.Uint32(record) != a.recordSum(number, record[sumSize:]) {
		return signature.Item{}, errChecksum
	}
	r := reader{data: record[sumSize:]}
	it, err := r.item(a.Profile())
	if err != nil {
		return it, damaged("item %d: %v", number, err)
	}
	return it, nil
}

// load fetches items into the collection, by their numbers.
func (a *Archive) load(ctx context.Context, wanted []int) error {
	wanted = slices.DeleteFunc(wanted, func(number int) bool { return a.has[number] })
	slices.Sort(wanted)
	wanted = slices.Compact(wanted)
	missing := slices.DeleteFunc(slices.Clone(wanted), func(number int) bool { return a.unread[number] != nil })
	if len(missing) > 0 {
		err := a.records(ctx, a.runsOver(missing), func(number int, record []byte) {
			if !a.has[number] {
				a.unread[number] = record
			}
		})
		if err != nil {
			return err
		}
	}
	items := make([]signature.Item, len(wanted))
	for i, number := range wanted {
		record := a.unread[number]
		delete(a.unread, number) // so that one which came damaged is fetched again
		var err error
		items[i], err = a.readRecord(number, record)
		if err != nil {
			return err
		}
	}
	if err := a.fetched.Apply(collection.Batch{Put: items, KeepExisting: true}); err != nil {
		return damaged("%v", err)
	}
	for i, number := range wanted {
		a.has[number] = true
		a.ids[number] = items[i].ID
	}
	return nil
}

// Get returns the item with an ID.
func (a *Archive) Get(ctx context.Context, id string) (signature.Item, error) {
	if it, err := a.fetched.Get(id); err == nil {
		return it, nil
	}
	hashes, err := a.need(ctx, idHashes, 4*a.Len())
	if err != nil {
		return signature.Item{}, err
	}
	var sameHash []int
	want := hashOf(id)
	for number := range a.Len() {
		if le.Uint32(hashes[4*number:]) == want {
			sameHash = append(sameHash, number)
		}
	}
	if err := a.load(ctx, sameHash); err != nil {
		return signature.Item{}, err
	}
	return a.fetched.Get(id)
}

// Page returns the items at n places from first, in the file's order, or fewer where it ends.
func (a *Archive) Page(ctx context.Context, first, n int) (items []signature.Item, err error) {
	if first < 0 || first >= a.Len() || n <= 0 {
		return nil, nil
	}
	page := run{first, first + min(n, a.Len()-first)}
	var records [][]byte
	err = a.records(ctx, []run{page}, func(_ int, record []byte) { records = append(records, record) })
	if err != nil {
		return nil, err
	}
	for i, record := range records {
		it, err := a.readRecord(first+i, record)
		if err != nil {
			return nil, err
		}
		items = append(items, it)
	}
	return items, nil
}

// All yields every item, in the file's order. It cannot go on after an error.
func (a *Archive) All(ctx context.Context) iter.Seq2[signature.Item, error] {
	const step = 256
	return func(yield func(signature.Item, error) bool) {
		for first := 0; first < a.Len(); first += step {
			items, err := a.Page(ctx, first, step)
			if err != nil {
				yield(signature.Item{}, err)
				return
			}
			for _, it := range items {
				if !yield(it, nil) {
					return
				}
			}
		}
	}
}
