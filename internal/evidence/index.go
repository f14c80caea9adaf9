package evidence

import (
	"context"
	"slices"
	"sort"

	"github.com/semblance/semblance/core/fingerprint"
)

// Entry is a word that an item is listed under.
type Entry struct {
	Word uint32
	// Second is when a recording holds the word. It is 0 for a picture.
	Second uint32
}

// Entries returns the distinct entries of a stored fingerprint, in order of second and then of word.
func Entries(f fingerprint.Fingerprint) []Entry {
	entries := make([]Entry, 0, f.Len())
	eachSecond(f, new([]uint32), func(second uint32, words []uint32) {
		for _, word := range words {
			entries = append(entries, Entry{word, second})
		}
	})
	return entries
}

// eachSecond visits the distinct words of each second that has any. They are held in buffer.
func eachSecond(f fingerprint.Fingerprint, buffer *[]uint32, visit func(second uint32, words []uint32)) {
	marks, count := f.Reader(), f.Len()
	for i := 0; i < count; {
		second := marks.Time(i) / fingerprint.TicksPerSecond
		end := sort.Search(count, func(j int) bool { return marks.Time(j)/fingerprint.TicksPerSecond > second })
		words := (*buffer)[:0]
		for ; i < end; i++ {
			words = append(words, f.Word(i))
		}
		if f.Kind() != fingerprint.Picture {
			slices.Sort(words)
		}
		*buffer = words
		if f.Kind() == fingerprint.Sound {
			words = listedSoundWords(words)
		}
		visit(second, slices.Compact(words))
	}
}

// Index is an inverted index in memory, of a little over four bytes an entry. It is immutable, so
// any number of searches may read one while a writer makes the next. The zero value is empty.
//
// It is a list of tables, the smallest last. Adding items adds a table, and tables of like size are
// merged, since a search looks every word up in each.
type Index struct{ tables []*table }

const (
	// mergeRatio is how much larger than the next a table must be, to be left as it is.
	mergeRatio = 4
	// A merge holds its result beside its sources. Beyond smallMerge entries, that may be no more
	// than half of the index.
	smallMerge = 1 << 18
	// largestTable keeps a table's offsets within 32 bits.
	largestTable = 1 << 30
)

// Build returns the index of n items, which is much quicker than adding them one by one. It asks
// for each item more than once. An item with the zero fingerprint is left out.
func Build(n int, item func(i int) (key uint64, f fingerprint.Fingerprint)) Index {
	var ix Index
	for first := 0; first < n; {
		end := first
		for marks := 0; end < n && marks < largestTable; end++ {
			_, f := item(end)
			marks += f.Len()
		}
		ix = ix.withTable(tableOfItems(first, end, item))
		first = end
	}
	return ix
}

// Joined returns the index with the items of another, whose keys must be new to it.
func (ix Index) Joined(other Index) Index {
	for _, t := range other.tables {
		ix = ix.withTable(t)
	}
	first, end := ix.dueToMerge()
	if first == end {
		return ix
	}
	merged := mergeTables(ix.tables[first:end], func(uint64) bool { return false })
	return Index{slices.Concat(ix.tables[:first], ix.tables[end:])}.withTable(merged)
}

// dueToMerge returns the last run of two or more tables of like size, or an empty one. It looks past
// a table that is too small to join the others, which would otherwise keep them all apart.
func (ix Index) dueToMerge() (first, end int) {
	largest := min(max(smallMerge, ix.Len()/2), largestTable)
	for end = len(ix.tables); end > 1; end-- {
		size := len(ix.tables[end-1].entries)
		for first = end - 1; first > 0; first-- {
			next := len(ix.tables[first-1].entries)
			if next > mergeRatio*size || size+next > largest {
				break
			}
			size += next
		}
		if end-first > 1 {
			return first, end
		}
	}
	return 0, 0
}

func (ix Index) withTable(t *table) Index {
	if len(t.entries) == 0 {
		return ix
	}
	at := len(ix.tables)
	for at > 0 && len(ix.tables[at-1].entries) < len(t.entries) {
		at--
	}
	return Index{slices.Insert(slices.Clip(ix.tables), at, t)}
}

// Without returns the index without the items that removed reports. It shares the tables that
// hold none of them.
func (ix Index) Without(removed func(key uint64) bool) Index {
	var kept Index
	for _, t := range ix.tables {
		if slices.ContainsFunc(t.owners, func(p Posting) bool { return removed(p.Key) }) {
			t = mergeTables([]*table{t}, removed)
		}
		kept = kept.withTable(t)
	}
	return kept
}

// Len is the number of entries.
func (ix Index) Len() (n int) {
	for _, t := range ix.tables {
		n += len(t.entries)
	}
	return n
}

// Postings is that of a [Source].
func (ix Index) Postings(ctx context.Context, words []uint32, visit func(word int, postings []Posting)) error {
	buffer := make([]Posting, 0, postingsPerVisit)
	for _, t := range ix.tables {
		for first := 0; first < len(words); first += wordsPerLookup {
			if err := ctx.Err(); err != nil {
				return err
			}
			t.lookUp(words[:min(len(words), first+wordsPerLookup)], first, buffer, visit)
		}
	}
	return nil
}
