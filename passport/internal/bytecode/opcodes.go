package bytecode

import "iter"

const (
	opStop         = 0x00
	opAdd          = 0x01
	opSub          = 0x03
	opDiv          = 0x04
	opExp          = 0x0a
	opEq           = 0x14
	opIszero       = 0x15
	opAnd          = 0x16
	opOr           = 0x17
	opXor          = 0x18
	opNot          = 0x19
	opShl          = 0x1b
	opShr          = 0x1c
	opAddress      = 0x30
	opCodecopy     = 0x39
	opMload        = 0x51
	opSload        = 0x54
	opSstore       = 0x55
	opJump         = 0x56
	opJumpi        = 0x57
	opJumpdest     = 0x5b
	opPush0        = 0x5f
	opPush32       = 0x7f
	opDup1         = 0x80
	opDup16        = 0x8f
	opSwap1        = 0x90
	opSwap16       = 0x9f
	opCall         = 0xf1
	opCallcode     = 0xf2
	opReturn       = 0xf3
	opDelegatecall = 0xf4
	opStaticcall   = 0xfa
	opRevert       = 0xfd
	opInvalid      = 0xfe
	opSelfdestruct = 0xff
)

// effect is what an opcode does to the stack.
type effect struct {
	defined      bool
	pops, pushes int
}

// effects covers every opcode up to the Osaka fork. DUP and SWAP are only marked as defined.
var effects = func() (table [256]effect) {
	for _, row := range []struct{ first, last, pops, pushes int }{
		{0x00, 0x00, 0, 0}, {0x01, 0x07, 2, 1}, {0x08, 0x09, 3, 1}, {0x0a, 0x0b, 2, 1}, // arithmetic
		{0x10, 0x14, 2, 1}, {0x15, 0x15, 1, 1}, {0x16, 0x18, 2, 1}, {0x19, 0x19, 1, 1}, // logic
		{0x1a, 0x1d, 2, 1}, {0x1e, 0x1e, 1, 1}, {0x20, 0x20, 2, 1}, // bits, KECCAK256
		{0x30, 0x30, 0, 1}, {0x31, 0x31, 1, 1}, {0x32, 0x34, 0, 1}, {0x35, 0x35, 1, 1}, // the call
		{0x36, 0x36, 0, 1}, {0x37, 0x37, 3, 0}, {0x38, 0x38, 0, 1}, {0x39, 0x39, 3, 0},
		{0x3a, 0x3a, 0, 1}, {0x3b, 0x3b, 1, 1}, {0x3c, 0x3c, 4, 0}, {0x3d, 0x3d, 0, 1},
		{0x3e, 0x3e, 3, 0}, {0x3f, 0x3f, 1, 1},
		{0x40, 0x40, 1, 1}, {0x41, 0x48, 0, 1}, {0x49, 0x49, 1, 1}, {0x4a, 0x4a, 0, 1}, // the block
		{0x50, 0x50, 1, 0}, {0x51, 0x51, 1, 1}, {0x52, 0x53, 2, 0}, {0x54, 0x54, 1, 1}, // memory, storage, flow
		{0x55, 0x55, 2, 0}, {0x56, 0x56, 1, 0}, {0x57, 0x57, 2, 0}, {0x58, 0x5a, 0, 1},
		{0x5b, 0x5b, 0, 0}, {0x5c, 0x5c, 1, 1}, {0x5d, 0x5d, 2, 0}, {0x5e, 0x5e, 3, 0},
		{0x5f, 0x7f, 0, 1}, {0x80, 0x9f, 0, 0}, // PUSH, DUP, SWAP
		{0xa0, 0xa0, 2, 0}, {0xa1, 0xa1, 3, 0}, {0xa2, 0xa2, 4, 0}, {0xa3, 0xa3, 5, 0}, {0xa4, 0xa4, 6, 0}, // LOG
		{0xf0, 0xf0, 3, 1}, {0xf1, 0xf2, 7, 1}, {0xf3, 0xf3, 2, 0}, {0xf4, 0xf4, 6, 1}, // calls
		{0xf5, 0xf5, 4, 1}, {0xfa, 0xfa, 6, 1}, {0xfd, 0xfd, 2, 0}, {0xff, 0xff, 1, 0},
	} {
		for op := row.first; op <= row.last; op++ {
			table[op] = effect{true, row.pops, row.pushes}
		}
	}
	return table
}()

func halts(op byte) bool {
	return !effects[op].defined || op == opStop || op == opReturn || op == opRevert || op == opSelfdestruct
}

func isCall(op byte) bool {
	return op == opCall || op == opCallcode || op == opDelegatecall || op == opStaticcall
}

type instruction struct {
	pc   int
	op   byte
	data []byte // a push's operand, within the code
}

func (in instruction) next() int { return in.pc + 1 + len(in.data) }

func instructionAt(code []byte, pc int) instruction {
	in := instruction{pc: pc, op: code[pc]}
	if in.op > opPush0 && in.op <= opPush32 {
		in.data = code[pc+1 : min(pc+1+int(in.op-opPush0), len(code))]
	}
	return in
}

func instructions(code []byte) iter.Seq[instruction] {
	return func(yield func(instruction) bool) {
		for pc := 0; pc < len(code); {
			in := instructionAt(code, pc)
			if !yield(in) {
				return
			}
			pc = in.next()
		}
	}
}
