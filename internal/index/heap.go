package index

// candidate is a row, or a block, with a lower bound. Those of a lower rank are likelier to be wanted.
type candidate struct {
	bound, rank float32
	number      int32
}

// heap keeps the lowest rank first. container/heap's interface calls would cost more than
// the bounds that it orders.
type heap []candidate

// init puts any list in the order of a heap.
func (h heap) init() {
	for i := len(h)/2 - 1; i >= 0; i-- {
		h.siftDown(i)
	}
}

func (h *heap) pop() candidate {
	all := *h
	lowest := all[0]
	all[0] = all[len(all)-1]
	*h = all[:len(all)-1]
	h.siftDown(0)
	return lowest
}

func (h heap) siftDown(i int) {
	for child := 2*i + 1; child < len(h); child = 2*i + 1 {
		if child+1 < len(h) && h[child+1].rank < h[child].rank {
			child++
		}
		if h[i].rank <= h[child].rank {
			return
		}
		h[i], h[child] = h[child], h[i]
		i = child
	}
}

// lowest returns the count candidates that have the lowest bounds, with the highest of them last. It
// reorders the list, by Hoare's selection.
func lowest(all []candidate, count int) []candidate {
	if count >= len(all) || count == 0 {
		return all[:min(count, len(all))]
	}
	target := count - 1
	for left, right := 0, len(all)-1; left < right; {
		pivot := all[(left+right)/2].bound
		i, j := left, right
		for i <= j {
			for all[i].bound < pivot {
				i++
			}
			for all[j].bound > pivot {
				j--
			}
			if i <= j {
				all[i], all[j] = all[j], all[i]
				i++
				j--
			}
		}
		if j < target {
			left = i
		}
		if target < i {
			right = j
		}
	}
	return all[:count]
}
