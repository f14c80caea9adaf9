package dupes

import "slices"

// recent keeps what was loaded for the few items that were last asked for.
type recent[T any] struct {
	limit int
	load  func(item int) T
	// entries has the latest last.
	entries []recentEntry[T]
}

type recentEntry[T any] struct {
	item  int
	value T
}

func (r *recent[T]) get(item int) T {
	entry := recentEntry[T]{item: item}
	at := slices.IndexFunc(r.entries, func(e recentEntry[T]) bool { return e.item == item })
	if at >= 0 {
		entry = r.entries[at]
		r.entries = slices.Delete(r.entries, at, at+1)
	} else {
		entry.value = r.load(item)
	}
	if len(r.entries) == r.limit {
		r.entries = slices.Delete(r.entries, 0, 1)
	}
	r.entries = append(r.entries, entry)
	return entry.value
}
