package bytecode

import (
	"bytes"
	"encoding/binary"
	"slices"
)

const (
	// flowBudget bounds instructions run plus stack cells copied, and with
	// them time and memory.
	flowBudget = 8_000_000
	stackLimit = 1024
)

var beaconGetter = SelectorOf("implementation()")

// state is what is known on one path through the code.
type state struct {
	pc    int
	stack []value
	// upgrading is set once the path has written an EIP-1967 slot.
	upgrading bool
	// asking is set between pushing the selector of implementation() and the next STATICCALL.
	asking bool
	// reply stands for what that STATICCALL left in memory.
	reply value
	// copied is the word of code that the last CODECOPY put at memory 0. That is
	// how solc's optimiser loads a long constant that it needs several times.
	copied value
}

// flow runs the code on abstract values, down every branch that may be taken.
// Paths that reach a JUMPDEST with the same return addresses on the stack are
// merged, so loops end while each call of an internal function is kept apart.
type flow struct {
	code      []byte
	jumpdests []bool
	words     words
	seen      map[string]*state
	queue     []state
	spent     int

	targets      []Target
	selfdestruct bool
	// lost means that some paths were not followed: after a computed jump, or past the budget.
	lost bool
}

func follow(code []byte) *flow {
	f := &flow{code: code, jumpdests: make([]bool, len(code)), seen: map[string]*state{}, queue: []state{{}}}
	for in := range instructions(code) {
		f.jumpdests[in.pc] = in.op == opJumpdest
	}
	for len(f.queue) > 0 && f.spent < flowBudget {
		s := f.queue[len(f.queue)-1]
		f.queue = f.queue[:len(f.queue)-1]
		f.run(&s)
	}
	f.lost = f.lost || len(f.queue) > 0
	return f
}

// run follows one path until it halts or reaches a JUMPDEST.
func (f *flow) run(s *state) {
	for s.pc < len(f.code) {
		f.spent++
		in := instructionAt(f.code, s.pc)
		if !f.step(s, in) || len(s.stack) > stackLimit {
			return
		}
		s.pc = in.next()
		if s.pc < len(f.code) && f.jumpdests[s.pc] {
			f.arrive(*s)
			return
		}
	}
}

// step applies one instruction and reports whether the next one can run.
func (f *flow) step(s *state, in instruction) bool {
	top := len(s.stack) - 1
	switch {
	case in.op >= opPush0 && in.op <= opPush32:
		s.stack = append(s.stack, f.pushed(in.data))
		s.asking = s.asking || bytes.HasPrefix(in.data, beaconGetter[:])
		return true
	case in.op >= opDup1 && in.op <= opDup16:
		from := top - int(in.op-opDup1)
		if from >= 0 {
			s.stack = append(s.stack, s.stack[from])
		}
		return from >= 0
	case in.op >= opSwap1 && in.op <= opSwap16:
		with := top - 1 - int(in.op-opSwap1)
		if with >= 0 {
			s.stack[top], s.stack[with] = s.stack[with], s.stack[top]
		}
		return with >= 0
	}

	effect := effects[in.op]
	if effect.pops > len(s.stack) {
		return false
	}
	var operands [3]value
	for i := range min(effect.pops, len(operands)) {
		operands[i] = s.stack[top-i]
	}
	s.stack = s.stack[:len(s.stack)-effect.pops]
	result := f.apply(s, in.op, operands[0], operands[1])
	s.copied = f.copied(in.op, operands)
	if isCall(in.op) {
		result = f.fork(s, in)
	}
	if effect.pushes > 0 {
		s.stack = append(s.stack, result)
	}
	alwaysJumps := in.op == opJump || in.op == opJumpi && operands[1].origin == Constant && !f.words.is(operands[1], 0)
	return !halts(in.op) && !alwaysJumps
}

// fork queues the path on which a call failed, and returns success for this one.
// In a try/catch the two have different stacks, told apart only by that flag.
func (f *flow) fork(s *state, call instruction) value {
	f.spent += 16 + len(s.stack)
	failed := *s
	failed.pc, failed.stack = call.next(), append(slices.Clone(s.stack), f.words.constantOf(nil))
	f.queue = append(f.queue, failed)
	return f.words.constantOf([]byte{1})
}

// apply returns the result of an opcode whose top two operands are a and b.
func (f *flow) apply(s *state, op byte, a, b value) value {
	switch op {
	case opJump, opJumpi:
		if !f.words.is(b, 0) {
			f.jump(*s, a)
		}
	case opAddress:
		return value{origin: Self}
	case opSload:
		if a.origin == Constant {
			return value{origin: Stored, word: a.word}
		}
	case opSstore:
		slot := f.words.hash(a)
		s.upgrading = s.upgrading || a.origin == Constant && (slot == SlotImplementation || slot == SlotBeacon)
	case opStaticcall:
		s.reply = value{}
		if s.asking {
			s.reply = b.asBeacon()
		}
		s.asking = false
	case opMload:
		const freeMemoryPointer = 0x40
		if f.words.is(a, 0) && s.copied.origin == Constant {
			return s.copied
		}
		if !f.words.is(a, freeMemoryPointer) {
			return s.reply
		}
	case opDelegatecall, opCallcode:
		f.delegate(s, b)
	case opSelfdestruct:
		f.selfdestruct = true
	default:
		return f.words.compute(op, a, b)
	}
	return value{}
}

func (f *flow) copied(op byte, operands [3]value) value {
	const wordSize = 32
	if op != opCodecopy || !f.words.is(operands[0], 0) || operands[1].origin != Constant || !f.words.is(operands[2], wordSize) {
		return value{}
	}
	offset := f.words.of(operands[1])
	if !offset.LtUint64(uint64(max(len(f.code)-wordSize+1, 0))) {
		return value{}
	}
	return f.words.constantOf(f.code[offset.Uint64():][:wordSize])
}

func (f *flow) pushed(data []byte) value {
	v := f.words.constantOf(data)
	_, v.label = f.destination(v)
	return v
}

func (f *flow) destination(v value) (pc int, ok bool) {
	word := f.words.of(v)
	if !word.LtUint64(uint64(len(f.code))) {
		return 0, false
	}
	return int(word.Uint64()), f.jumpdests[word.Uint64()]
}

func (f *flow) jump(s state, to value) {
	if to.origin != Constant {
		f.lost = true
	} else if pc, ok := f.destination(to); ok {
		s.pc = pc
		f.arrive(s)
	}
}

func (f *flow) delegate(s *state, to value) {
	target := Target{to.origin, f.words.hash(to)}
	if to.origin == Unknown && s.upgrading {
		target.Origin = Upgrade
	}
	if !slices.Contains(f.targets, target) {
		f.targets = append(f.targets, target)
	}
}

// arrive queues a path at a JUMPDEST, unless an earlier one already covers it.
func (f *flow) arrive(s state) {
	f.spent += 16 + 2*len(s.stack)
	if f.spent >= flowBudget {
		f.lost = true
		return
	}
	key := s.context()
	known, ok := f.seen[key]
	if !ok {
		s.stack = slices.Clone(s.stack)
		known = &s
		f.seen[key] = known
	} else if !known.merge(s) {
		return
	}
	next := *known
	next.stack = slices.Clone(known.stack)
	f.queue = append(f.queue, next)
}

// context is equal for the states that may be merged.
func (s *state) context() string {
	key := binary.AppendUvarint(make([]byte, 0, 64), uint64(s.pc))
	key = binary.AppendUvarint(key, uint64(len(s.stack)))
	for depth, v := range s.stack {
		if v.label {
			key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(depth)), uint64(v.word))
		}
	}
	if s.upgrading {
		key = append(key, 0)
	}
	return string(key)
}

// merge forgets whatever the two states disagree on, and reports whether that was anything.
func (s *state) merge(other state) (changed bool) {
	forget := func(v *value, w value) {
		if *v != w && *v != (value{}) {
			*v, changed = value{}, true
		}
	}
	for i := range s.stack {
		forget(&s.stack[i], other.stack[i])
	}
	forget(&s.reply, other.reply)
	if s.asking && !other.asking {
		s.asking, changed = false, true
	}
	return changed
}
