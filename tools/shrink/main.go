// Command shrink rewrites a module that Go has linked, so that it is smaller and quicker.
//
//   - It joins the data, which the linker cuts into tens of thousands of segments that compress badly.
//   - It drops what only a stack trace needs: names, line numbers, and the records of inlined calls and arguments.
//   - It empties the kernels that emulate vectors, since a host without vectors cannot load the module at all.
//   - It turns jumps into branches and loops, with which extraction takes a quarter less time.
//
// To debug a panic, use the module as it was linked, in .cache/.
package main

import (
	"encoding/binary"
	"errors"
	"log"
	"os"
	"strings"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: shrink IN.wasm OUT.wasm")
	}
	linked, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	shrunk, err := shrink(linked)
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Args[2], shrunk, 0o644); err != nil {
		log.Fatal(err)
	}
}

// cursor is the part of a module that is still to be read.
type cursor []byte

func (c *cursor) take(n int) []byte {
	taken := (*c)[:n]
	*c = (*c)[n:]
	return taken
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

const (
	headerSize  = 8
	codeSection = 10
	dataSection = 11
)

func shrink(module cursor) ([]byte, error) {
	header := module.take(headerSize)
	var ids []byte
	var sections [][]byte
	var code, data int
	for len(module) > 0 {
		id := module.take(1)[0]
		switch id {
		case codeSection:
			code = len(sections)
		case dataSection:
			data = len(sections)
		}
		ids = append(ids, id)
		sections = append(sections, module.take(module.number()))
	}

	memory := initialMemory(sections[data])
	table, err := findFuncTable(memory)
	if err != nil {
		return nil, err
	}
	sections[code], err = rewriteCode(sections[code], table.names())
	if err != nil {
		return nil, err
	}
	table.dropTraces()
	table.coarsenBuckets()
	sections[data] = appendSized([]byte{1, 0, opConst, 0, opEnd}, memory) // one segment, at address 0

	out := append([]byte(nil), header...)
	for i, section := range sections {
		out = appendSized(append(out, ids[i]), section)
	}
	return out, nil
}

// initialMemory lays a data section's segments out.
func initialMemory(section cursor) (memory []byte) {
	for range section.number() {
		section.take(2) // memory 0, i32.const
		address := section.number()
		section.take(1) // end
		segment := section.take(section.number())
		memory = append(memory, make([]byte, max(0, address+len(segment)-len(memory)))...)
		copy(memory[address:], segment)
	}
	return memory
}

// rewriteCode takes the name of each function of the section, in order.
func rewriteCode(section cursor, names []string) ([]byte, error) {
	count := section.number()
	if count != len(names) {
		return nil, errors.New("the function table does not list the module's functions")
	}
	code := binary.AppendUvarint(nil, uint64(count))
	for _, name := range names {
		body := section.take(section.number())
		// The compiler makes a copy of each kernel for every width of vector, and 0 is emulation.
		if strings.Contains(name, "@simd0") {
			body = []byte{0, opUnreachable, opEnd} // no locals
		}
		code = appendSized(code, straighten(body))
	}
	return code, nil
}
