package main

import (
	"encoding/binary"
	"maps"
	"slices"
)

// straighten turns a function's forward jumps into plain branches, and its cycles that hold no
// call into loops of their own. An engine can then keep a loop's values in registers. The
// dispatcher remains for resuming, and for other backward jumps.
func straighten(body []byte) []byte {
	f := parse(body)
	if f == nil {
		return body
	}
	w := writer{
		function:   f,
		out:        slices.Clone(f.before),
		loops:      f.findLoops(),
		dispatched: map[int]bool{0: true},
		wanted:     map[int]bool{},
	}
	w.findEntries()
	w.region(0, len(f.pieces)-1, nil)
	return append(w.out, f.after...)
}

// loop is a run of pieces that a backward jump goes round.
type loop struct {
	first, last int
	// entries holds the PCs, past its first piece, to which jumps come from outside it.
	entries map[int]bool
}

func (l *loop) holds(piece int) bool { return l != nil && l.first <= piece && piece <= l.last }

func (f *function) eachJump(do func(from, to, pc int)) {
	for from, p := range f.pieces {
		for _, s := range p.steps {
			if s.jumps {
				do(from, f.pieceAt[s.pc], s.pc)
			}
		}
	}
}

// findLoops returns loops by their first piece. Where two overlap, the earlier is made to hold the later.
func (f *function) findLoops() []*loop {
	loops := make([]*loop, len(f.pieces))
	f.eachJump(func(from, to, _ int) {
		if to <= from && !slices.ContainsFunc(f.pieces[to:from+1], func(p piece) bool { return p.calls }) {
			loops[to] = &loop{to, from, map[int]bool{}}
		}
	})
	for _, l := range slices.Backward(loops) {
		for i := 0; l != nil && l.first+i <= l.last; i++ {
			if inner := loops[l.first+i]; inner != nil {
				l.last = max(l.last, inner.last)
			}
		}
	}
	return loops
}

type writer struct {
	*function
	out   []byte
	loops []*loop
	// dispatched holds the pieces that the dispatcher can go to, and wanted those that need a label.
	dispatched, wanted map[int]bool
	// labels are those that are open, the innermost last.
	labels []label
}

// label is a block that ends before a piece, or a loop that starts with it.
type label struct {
	piece int
	loop  bool
}

func (w *writer) findEntries() {
	for i, p := range w.pieces {
		// A goroutine resumes after a call, and a recovered panic goes to one.
		if p.calls {
			w.dispatched[i] = true
			w.dispatched[min(i+1, len(w.pieces)-1)] = true
		}
	}
	w.eachJump(func(from, to, pc int) {
		dispatched := to <= from && !w.loops[to].holds(from)
		if dispatched {
			w.dispatched[to] = true
		}
		w.wanted[to] = true
		for _, l := range w.loops[:to] {
			if l.holds(to) && (dispatched || !l.holds(from)) {
				l.entries[pc] = true
			}
		}
	})
	maps.Copy(w.wanted, w.dispatched)
}

// region writes the pieces of a loop, or with nil those of the whole function.
func (w *writer) region(first, last int, in *loop) {
	inner := func(piece int) *loop {
		if w.loops[piece] == in {
			return nil
		}
		return w.loops[piece]
	}
	var starts []int
	for i := first; i <= last; i++ {
		starts = append(starts, i)
		if inner(i) != nil {
			i = inner(i).last
		}
	}
	for _, start := range slices.Backward(starts) {
		if w.wanted[start] && (in == nil || start > first) {
			w.open(opBlock, label{start, false})
		}
	}
	w.enter(in)
	for _, start := range starts {
		l := inner(start)
		if l != nil && start > first && len(l.entries) > 0 {
			w.setPC(0)
		}
		if w.wanted[start] && (in == nil || start > first) {
			w.close()
		}
		if l == nil {
			w.piece(start)
			continue
		}
		w.open(opLoop, label{start, true})
		w.region(start, l.last, l)
		w.close()
	}
}

// enter goes to the piece that PC names. In a loop, any other PC means its first.
func (w *writer) enter(in *loop) {
	if in != nil {
		for _, pc := range slices.Sorted(maps.Keys(in.entries)) {
			w.emit(opGet, 0)
			w.out = append(appendConst(w.out, pc), opEq)
			w.emit(opBrIf, w.ahead(w.pieceAt[pc]))
		}
		return
	}
	w.emit(opGet, 0)
	w.emit(opBrTable, len(w.pieceAt)-1)
	for _, piece := range w.pieceAt {
		if !w.dispatched[piece] {
			piece = 0
		}
		w.out = binary.AppendUvarint(w.out, uint64(w.ahead(piece)))
	}
}

func (w *writer) piece(from int) {
	for _, s := range w.pieces[from].steps {
		switch {
		case s.unwinds:
			w.emit(s.instruction[0], s.depth+len(w.labels)+1)
		case s.jumps:
			w.jump(from, s)
		default:
			w.out = append(w.out, s.instruction...)
		}
	}
}

func (w *writer) jump(from int, s step) {
	to := w.pieceAt[s.pc]
	target := len(w.labels) // the dispatcher
	if to > from {
		target = w.ahead(to)
	} else if w.loops[to].holds(from) {
		target = len(w.labels) - 1 - slices.Index(w.labels, label{to, true})
	}
	// PC matters to the dispatcher, and to a loop with entries that is to be entered at its top.
	if target == len(w.labels) {
		w.setPC(s.pc)
	} else if l := w.loops[w.labels[len(w.labels)-1-target].piece]; l != nil && len(l.entries) > 0 {
		w.setPC(s.pc)
	}
	w.emit(opBr, s.depth+target)
}

// ahead returns the depth of the block that ends before a later piece, or before the loop that holds it.
func (w *writer) ahead(piece int) int {
	for depth := range w.labels {
		if l := w.labels[len(w.labels)-1-depth]; !l.loop && (l.piece == piece || w.loops[l.piece].holds(piece)) {
			return depth
		}
	}
	panic("shrink: a jump has no label")
}

func (w *writer) open(op byte, l label) {
	w.out = append(w.out, op, noResult)
	w.labels = append(w.labels, l)
}

func (w *writer) close() {
	w.out = append(w.out, opEnd)
	w.labels = w.labels[:len(w.labels)-1]
}

func (w *writer) emit(op byte, operand int) {
	w.out = binary.AppendUvarint(append(w.out, op), uint64(operand))
}

func (w *writer) setPC(pc int) { w.out = append(appendConst(w.out, pc), opSet, 0) }

// appendConst writes a signed LEB128, whose last byte must leave the sign bit clear.
func appendConst(b []byte, n int) []byte {
	for b = append(b, opConst); n >= 0x40; n >>= 7 {
		b = append(b, byte(n)|0x80)
	}
	return append(b, byte(n))
}
