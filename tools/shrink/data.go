package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"
)

var le = binary.LittleEndian

// joinData returns a data section of one segment, without what only a stack trace needs.
func joinData(section cursor) ([]byte, error) {
	var memory []byte
	for range section.number() {
		section.take(2) // memory 0, i32.const
		address := section.number()
		section.take(1) // end
		data := section.take(section.number())
		memory = append(memory, make([]byte, max(0, address+len(data)-len(memory)))...)
		copy(memory[address:], data)
	}
	if err := dropTraces(memory); err != nil {
		return nil, err
	}
	return appendSized([]byte{1, 0, opConst, 0, opEnd}, memory), nil
}

// The layouts of the runtime's pcHeader and _func, as byte offsets. Go changes
// pcHeader's magic number whenever it changes them.
const (
	pcHeaderStart = "\xf1\xff\xff\xff\x00\x00\x01\x08"

	headerFuncCount, headerNames, headerTables, headerFuncs = 8, 32, 56, 64

	funcName, funcStackTable, funcFileTable, funcLineTable = 4, 16, 20, 24
	funcTableCount, funcUnit, funcStartLine, funcTables    = 28, 32, 36, 44

	funcDataCount = 43
)

// These numbers of internal/abi's PCDATA and FUNCDATA describe inlined calls, arguments and
// wrappers, and where a signal may preempt, which in WebAssembly none does.
var (
	traceTables = []uint32{0, 2, 3}
	traceData   = []byte{3, 5, 6, 7}
)

// dropTraces gives each function the offset 0 for its name, files and lines, which the runtime
// reads as "unknown", and packs the tables that it does need together.
func dropTraces(memory []byte) error {
	_, header, found := bytes.Cut(memory, []byte(pcHeaderStart))
	if !found {
		return errors.New("this version of Go lays its function table out differently")
	}
	header = memory[len(memory)-len(header)-len(pcHeaderStart):]
	field := func(at int) int { return int(le.Uint64(header[at:])) }
	tables, funcs := header[field(headerTables):field(headerFuncs)], header[field(headerFuncs):]

	kept, moved := []byte{0}, map[uint32]uint32{0: 0}
	keep := func(slot []byte) {
		from := le.Uint32(slot)
		if _, ok := moved[from]; !ok {
			moved[from], kept = uint32(len(kept)), append(kept, tableAt(tables[from:])...)
		}
		le.PutUint32(slot, moved[from])
	}
	for i := range field(headerFuncCount) {
		f := funcs[le.Uint32(funcs[8*i+4:]):]
		for _, at := range []int{funcName, funcFileTable, funcLineTable, funcUnit, funcStartLine} {
			le.PutUint32(f[at:], 0)
		}
		keep(f[funcStackTable:])
		slots := f[funcTables:]
		for j := range le.Uint32(f[funcTableCount:]) {
			if slices.Contains(traceTables, j) {
				le.PutUint32(slots, 0)
			}
			keep(slots)
			slots = slots[4:]
		}
		for _, j := range traceData {
			if j < f[funcDataCount] {
				le.PutUint32(slots[4*j:], math.MaxUint32)
			}
		}
	}
	clear(header[field(headerNames):field(headerFuncs)])
	copy(tables, kept)
	return nil
}

// tableAt returns a table of (value, pc) steps, which ends at a later value step of 0.
func tableAt(start []byte) []byte {
	rest := cursor(start)
	for first := true; rest.number() != 0 || first; first = false {
		rest.number()
	}
	return start[:len(start)-len(rest)]
}
