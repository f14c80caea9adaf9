package index

// A min-heap of candidates. container/heap's interface calls would cost more than
// the bounds that it orders.

func heapify(h []candidate) {
	for i := len(h)/2 - 1; i >= 0; i-- {
		sift(h, i)
	}
}

func pop(h []candidate) (candidate, []candidate) {
	top, last := h[0], len(h)-1
	h[0] = h[last]
	sift(h[:last], 0)
	return top, h[:last]
}

func sift(h []candidate, i int) {
	for child := 2*i + 1; child < len(h); i, child = child, 2*child+1 {
		if child+1 < len(h) && h[child+1].bound < h[child].bound {
			child++
		}
		if h[i].bound <= h[child].bound {
			return
		}
		h[i], h[child] = h[child], h[i]
	}
}
