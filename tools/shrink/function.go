package main

import "slices"

// Go gives a function one dispatcher, so that a goroutine can resume inside it:
//
//	block loop  block … block  local.get PC  br_table  end  piece 0  end  piece 1 …  end end
//
// and makes every jump, even a kernel's innermost, by setting PC and going round that loop.

// The opcodes that matter here. PC is local 0.
const (
	opUnreachable = 0x00
	opBlock       = 0x02
	opLoop        = 0x03
	opIf          = 0x04
	opEnd         = 0x0b
	opBr          = 0x0c
	opBrIf        = 0x0d
	opBrTable     = 0x0e
	opCall        = 0x10
	opCallTable   = 0x11
	opGet         = 0x20
	opSet         = 0x21
	opConst       = 0x41
	opF32Const    = 0x43
	opF64Const    = 0x44
	opEq          = 0x46
	opBulk        = 0xfc
	opVector      = 0xfd

	noResult = 0x40
)

// instruction is an opcode and its immediates.
type instruction []byte

func (in instruction) opens() bool { return in[0] == opBlock || in[0] == opLoop || in[0] == opIf }

func (in instruction) operand() int {
	immediates := cursor(in[1:])
	return immediates.number()
}

func (c *cursor) instruction() instruction {
	start := *c
	skip := func(numbers int) {
		for ; numbers > 0; numbers-- {
			c.take(1 + slices.IndexFunc(*c, func(b byte) bool { return b < 0x80 }))
		}
	}
	op := c.take(1)[0]
	switch {
	case instruction(start).opens(), op == opBr, op == opBrIf, op == opCall:
		skip(1) // a type, label or function
	case op >= opGet && op <= 0x24, op >= 0x3f && op <= 0x42:
		skip(1) // a variable, memory or integer
	case op == opCallTable, op >= 0x28 && op <= 0x3e:
		skip(2) // loads and stores
	case op == opBrTable:
		skip(c.number() + 1)
	case op == opF32Const:
		c.take(4)
	case op == opF64Const:
		c.take(8)
	case op == opBulk:
		skip(map[int]int{10: 2, 11: 1}[c.number()]) // copy and fill name their memories
	case op == opVector:
		op := c.number()
		switch {
		case op <= 11, op == 92, op == 93:
			skip(2) // loads and stores
		case op <= 13:
			c.take(16) // constants and shuffles
		case op >= 21 && op <= 34:
			skip(1) // a lane
		case op >= 84 && op <= 91:
			skip(3) // loads and stores of a lane
		}
	}
	return instruction(start[:len(start)-len(*c)])
}

// function is a body that has a dispatcher.
type function struct {
	// before ends with the opening of the dispatcher's loop, and after begins with its end.
	before, after []byte
	// pieceAt is the dispatcher's table, by PC.
	pieceAt []int
	pieces  []piece
}

type piece struct {
	steps []step
	// calls says that it ends with a call in which the goroutine may be put aside.
	calls bool
}

// step is an instruction, a jump, or a branch out of the function that unwinds the stack.
type step struct {
	instruction
	// depth is how many of the piece's own blocks it is in.
	depth          int
	jumps, unwinds bool
	// pc is where a jump goes.
	pc int
}

// parse returns nil for a function with no jumps.
func parse(body cursor) *function {
	whole := body
	f := new(function)
	for range body.number() {
		body.number()
		body.take(1) // a count of locals, and their type
	}
	for in := body.instruction(); in[0] != opLoop; in = body.instruction() {
		if len(body) == 0 {
			return nil
		}
	}
	f.before = whole[:len(whole)-len(body)]
	blocks := 0
	in := body.instruction()
	for ; in[0] == opBlock; in = body.instruction() {
		blocks++
	}
	table := cursor(body.instruction())
	if !slices.Equal(in, instruction{opGet, 0}) || table.take(1)[0] != opBrTable {
		return nil // a loop that was written in assembly
	}
	for range table.number() + 1 {
		f.pieceAt = append(f.pieceAt, table.number())
	}
	for left := blocks - 1; left >= 0; left-- {
		body.take(1) // end
		f.pieces = append(f.pieces, parsePiece(&body, left))
	}
	f.after = body
	return f
}

// parsePiece reads up to the end of a piece, which lies in some of the dispatcher's blocks.
func parsePiece(body *cursor, blocks int) (p piece) {
	for depth := 0; depth > 0 || (*body)[0] != opEnd; {
		s := step{instruction: body.instruction(), depth: depth}
		switch op := s.instruction[0]; {
		case s.opens():
			depth++
		case op == opEnd:
			depth--
		case op == opBr && s.operand() == depth+blocks:
			last := len(p.steps) - 2 // i32.const pc, local.set PC
			s.jumps = true
			s.pc = p.steps[last].operand()
			p.steps = p.steps[:last]
		case (op == opBr || op == opBrIf) && s.operand() >= depth:
			s.unwinds = true
			p.calls = p.calls || depth == 0
		}
		p.steps = append(p.steps, s)
	}
	return p
}
