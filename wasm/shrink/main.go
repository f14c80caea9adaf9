// Command shrink rewrites a module that Go has linked, so that a page downloads less.
//
// It joins the data, which the linker cuts into tens of thousands of segments that compress
// badly, and drops what only a stack trace needs: the names of functions and files, line numbers,
// and the records of inlined calls and arguments.
//
// To debug a panic, use the module as it was linked, in .cache/.
package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"log"
	"math"
	"os"
	"slices"
)

var le = binary.LittleEndian

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: shrink IN.wasm OUT.wasm")
	}
	module, err := os.ReadFile(os.Args[1])
	if err == nil {
		module, err = shrink(module)
	}
	if err == nil {
		err = os.WriteFile(os.Args[2], module, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

type cursor []byte

func (c *cursor) take(n int) (b []byte) {
	b, *c = (*c)[:n], (*c)[n:]
	return b
}

// number reads a LEB128 that is not negative.
func (c *cursor) number() int {
	x, n := binary.Uvarint(*c)
	c.take(n)
	return int(x)
}

func appendSized(b, content []byte) []byte {
	return append(binary.AppendUvarint(b, uint64(len(content))), content...)
}

func shrink(module cursor) ([]byte, error) {
	const headerSize, dataSection, i32Const, end = 8, 11, 0x41, 0x0b
	out := bytes.Clone(module.take(headerSize))
	for len(module) > 0 {
		id := module.take(1)[0]
		section := cursor(module.take(module.number()))
		if id == dataSection {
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
			section = appendSized([]byte{1, 0, i32Const, 0, end}, memory)
		}
		out = appendSized(append(out, id), section)
	}
	return out, nil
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
