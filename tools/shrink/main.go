// Command shrink rewrites a module that Go has linked, so that it is smaller and quicker.
//
// It joins the data, which the linker cuts into tens of thousands of segments that compress
// badly. It drops what only a stack trace needs: the names of functions and files, line numbers,
// and the records of inlined calls and arguments. It turns jumps into branches and loops.
//
// To debug a panic, use the module as it was linked, in .cache/.
package main

import (
	"bytes"
	"encoding/binary"
	"log"
	"os"
)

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

func shrink(module cursor) (out []byte, err error) {
	const headerSize, codeSection, dataSection = 8, 10, 11
	out = bytes.Clone(module.take(headerSize))
	for len(module) > 0 && err == nil {
		id := module.take(1)[0]
		section := cursor(module.take(module.number()))
		switch id {
		case codeSection:
			code := binary.AppendUvarint(nil, uint64(section.number()))
			for len(section) > 0 {
				code = appendSized(code, straighten(section.take(section.number())))
			}
			section = code
		case dataSection:
			section, err = joinData(section)
		}
		out = appendSized(append(out, id), section)
	}
	return out, err
}
