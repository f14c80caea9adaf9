package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"math"
	"slices"
)

var le = binary.LittleEndian

// These are byte offsets in structures of runtime/symtab.go and runtime2.go. Go changes
// pcHeader's magic number whenever it changes pcHeader or _func.
const (
	pcHeaderStart = "\xf1\xff\xff\xff\x00\x00\x01\x08"

	// In pcHeader.
	headerFuncCount = 8
	headerNames     = 32
	headerTables    = 56
	headerFuncs     = 64

	// In _func. The offsets of its PCDATA tables start at funcTables, and those of its FUNCDATA follow them.
	funcName       = 4
	funcStackTable = 16
	funcFileTable  = 20
	funcLineTable  = 24
	funcTableCount = 28
	funcUnit       = 32
	funcStartLine  = 36
	funcDataCount  = 43
	funcTables     = 44

	// In moduledata, which no magic number guards, so findFuncTable checks what it reads there.
	moduleBuckets  = 19 * 8
	moduleFuncData = 43 * 8
	moduleTableEnd = 44 * 8

	noFuncData = math.MaxUint32

	// Each function has 2¹⁶ PCs, and findfunctab has a bucket for every 2¹².
	bucketsEach = 16
	bucketBytes = 20
)

// These numbers of internal/abi's PCDATA and FUNCDATA describe inlined calls, arguments and
// wrappers, and where a signal may preempt, which in WebAssembly none does.
var (
	traceTables = []int{0, 2, 3}
	traceData   = []int{3, 5, 6, 7}
)

// funcTable is the runtime's description of every function. Its slices alias the module's memory.
type funcTable struct {
	// text holds the names of functions and files, and then tables.
	text     []byte
	tables   []byte
	records  []record
	funcData []byte
	// buckets is findfunctab. Each starts with the number of the function from which a search for a PC goes forward.
	buckets []byte
}

// record is one _func, with its offsets.
type record []byte

func (r record) tableSlots() [][]byte {
	count := int(le.Uint32(r[funcTableCount:]))
	return slices.Collect(slices.Chunk([]byte(r[funcTables:][:4*count]), 4))
}

func (r record) dataSlots() [][]byte {
	count := int(r[funcDataCount])
	return slices.Collect(slices.Chunk([]byte(r[len(r)-4*count:]), 4))
}

var errLayout = errors.New("this version of Go lays its function table out differently")

func findFuncTable(memory []byte) (*funcTable, error) {
	header := bytes.Index(memory, []byte(pcHeaderStart))
	if header < 0 {
		return nil, errLayout
	}
	word := func(address int) int { return int(le.Uint64(memory[address:])) }
	names := header + word(header+headerNames)
	funcs := header + word(header+headerFuncs)
	t := &funcTable{text: memory[names:funcs], tables: memory[header+word(header+headerTables) : funcs]}

	end := funcs
	for i := range word(header + headerFuncCount) {
		start := funcs + int(le.Uint32(memory[funcs+8*i+4:]))
		slots := int(le.Uint32(memory[start+funcTableCount:])) + int(memory[start+funcDataCount])
		end = start + funcTables + 4*slots
		t.records = append(t.records, memory[start:end])
	}

	// moduledata begins with the addresses of the header and of the names.
	module := bytes.Index(memory, le.AppendUint64(le.AppendUint64(nil, uint64(header)), uint64(names)))
	if module < 0 {
		return nil, errLayout
	}
	data := word(module + moduleFuncData)
	buckets := word(module + moduleBuckets)
	bucketsEnd := buckets + bucketBytes*bucketsEach*(len(t.records)-1) // less those of the last function
	const mostPadding = 64
	if data < end || data > end+mostPadding || buckets < data || bucketsEnd > word(module+moduleTableEnd) {
		return nil, errLayout
	}
	t.funcData = memory[data:buckets]
	t.buckets = memory[buckets:bucketsEnd]
	return t, nil
}

func (t *funcTable) names() (names []string) {
	for _, r := range t.records {
		name, _, _ := bytes.Cut(t.text[le.Uint32(r[funcName:]):], []byte{0})
		names = append(names, string(name))
	}
	return names
}

// dropTraces gives each function the offset 0 for its name, files and lines, which the runtime
// reads as "unknown", and clears all that nothing then points to.
func (t *funcTable) dropTraces() {
	for _, r := range t.records {
		for _, field := range []int{funcName, funcFileTable, funcLineTable, funcUnit, funcStartLine} {
			le.PutUint32(r[field:], 0)
		}
	}
	kept := t.packTables()
	clear(t.text)
	copy(t.tables, kept)
	t.clearTraceData()
}

// coarsenBuckets makes the buckets of eight functions in a row alike, so that they compress. A search
// for a PC then takes a few more steps.
func (t *funcTable) coarsenBuckets() {
	for bucket := range slices.Chunk(t.buckets, bucketBytes) {
		le.PutUint32(bucket, le.Uint32(bucket)&^7)
	}
}

// packTables returns the tables that the runtime needs, end to end, and points the records at them.
func (t *funcTable) packTables() []byte {
	kept := []byte{0}
	offsets := map[string]uint32{}
	keep := func(slot []byte) {
		if le.Uint32(slot) == 0 {
			return
		}
		table := unbounded(t.tables[le.Uint32(slot):])
		if _, ok := offsets[table]; !ok {
			offsets[table] = uint32(len(kept))
			kept = append(kept, table...)
		}
		le.PutUint32(slot, offsets[table])
	}
	for _, r := range t.records {
		keep(r[funcStackTable:])
		for kind, slot := range r.tableSlots() {
			if slices.Contains(traceTables, kind) {
				le.PutUint32(slot, 0)
			}
			keep(slot)
		}
	}
	return kept
}

// unbounded reads a table of (value, PCs) steps, which ends at a later value step of 0. It returns it with
// the last step lasting for all of a function's PCs, so that functions of different lengths can share it.
func unbounded(start []byte) string {
	rest := cursor(start)
	lastLength := 0
	for first := true; rest.number() != 0 || first; first = false {
		lastLength = len(start) - len(rest)
		rest.number()
	}
	return string(start[:lastLength]) + "\x80\x80\x04\x00" // 2¹⁶, and the end
}

// clearTraceData relies on each piece of FUNCDATA lasting until the next. Functions may share a piece.
func (t *funcTable) clearTraceData() {
	needed := map[uint32]bool{}
	for _, r := range t.records {
		for kind, slot := range r.dataSlots() {
			offset := le.Uint32(slot)
			if offset == noFuncData {
				continue
			}
			onlyForTraces := slices.Contains(traceData, kind)
			needed[offset] = needed[offset] || !onlyForTraces
			if onlyForTraces {
				le.PutUint32(slot, noFuncData)
			}
		}
	}
	starts := slices.Sorted(maps.Keys(needed))
	for i, start := range starts[:len(starts)-1] {
		if !needed[start] {
			clear(t.funcData[start:starts[i+1]])
		}
	}
}
