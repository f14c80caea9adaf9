package index

// candidate is a row, or a block, with a lower bound.
type candidate struct {
	bound  float32
	number int32
}

// heap keeps the lowest bound first. container/heap's interface calls would cost more than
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
		if child+1 < len(h) && h[child+1].bound < h[child].bound {
			child++
		}
		if h[i].bound <= h[child].bound {
			return
		}
		h[i], h[child] = h[child], h[i]
		i = child
	}
}
