package evidence

// wordTable has the words that a recording's marks may have become, and the marks that each comes from.
type wordTable struct {
	// Word i of the set comes from the marks numbered sources[firsts[i]:firsts[i+1]].
	wordSet
	firsts, sources []int32
}

// newWordTable takes each word in the high half of a variant, above the number of its mark. It reorders them.
func newWordTable(variants []uint64) wordTable {
	sortByHighHalf(variants)
	words := make([]uint32, 0, len(variants))
	t := wordTable{firsts: make([]int32, 0, len(variants)+1), sources: make([]int32, len(variants))}
	for i, variant := range variants {
		word := uint32(variant >> 32)
		t.sources[i] = int32(variant)
		if i == 0 || word != words[len(words)-1] {
			words = append(words, word)
			t.firsts = append(t.firsts, int32(i))
		}
	}
	t.firsts = append(t.firsts, int32(len(variants)))
	t.wordSet = newWordSet(words)
	return t
}

// sourcesOf returns the numbers of the marks that one of the words comes from, in order.
func (t *wordTable) sourcesOf(place int) []int32 { return t.sources[t.firsts[place]:t.firsts[place+1]] }
