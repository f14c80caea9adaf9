package refine

import (
	"container/heap"
	"math"
)

// ceiling tracks an upper bound on the n-th best distance among distinct items.
type ceiling struct {
	n      int
	items  []bounded // a max-heap
	places map[string]int
}

type bounded struct {
	id   string
	high float64
}

func (c *ceiling) reset(n int) {
	c.n, c.items, c.places = n, c.items[:0], map[string]int{}
}

func (c *ceiling) value() float64 {
	if len(c.items) < c.n {
		return math.Inf(1)
	}
	return c.items[0].high
}

// of is an upper bound on one item's distance.
func (c *ceiling) of(id string) float64 {
	if at, ok := c.places[id]; ok {
		return c.items[at].high
	}
	return math.Inf(1)
}

// lower notes that an item's distance is at most high.
func (c *ceiling) lower(id string, high float64) {
	if at, ok := c.places[id]; ok {
		c.items[at].high = min(c.items[at].high, high)
		heap.Fix(c, at)
		return
	}
	if heap.Push(c, bounded{id, high}); len(c.items) > c.n {
		heap.Pop(c)
	}
}

func (c *ceiling) Len() int           { return len(c.items) }
func (c *ceiling) Less(i, j int) bool { return c.items[i].high > c.items[j].high }

func (c *ceiling) Swap(i, j int) {
	c.items[i], c.items[j] = c.items[j], c.items[i]
	c.places[c.items[i].id], c.places[c.items[j].id] = i, j
}

func (c *ceiling) Push(x any) {
	item := x.(bounded)
	c.places[item.id], c.items = len(c.items), append(c.items, item)
}

func (c *ceiling) Pop() any {
	last := len(c.items) - 1
	delete(c.places, c.items[last].id)
	c.items = c.items[:last]
	return nil
}
