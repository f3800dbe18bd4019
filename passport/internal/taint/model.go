package taint

import (
	"math/bits"
	"slices"

	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/holiman/uint256"
)

// Model evaluates a trace again with some of its leaves changed. It knows only
// the path that ran. It is not safe for concurrent use.
type Model struct {
	// Signals are those that depend on the leaves.
	Signals []Signal

	trace   *Trace
	steps   []ref
	values  []uint256.Int
	scratch []byte
	// changed marks the nodes that the last Set changed. A step runs if one of its causes is
	// among them. The last entry is always set, and is the cause of leaves and of words made of parts.
	changed []bool
	causes  [][3]ref
}

// Model returns the part of the trace that leads from the chosen leaves to a signal.
func (t *Trace) Model(varies func(*Leaf) bool) *Model {
	m := t.model(varies, t.signalRefs())
	for _, s := range t.Signals {
		if _, found := slices.BinarySearch(m.steps, s.ref); found {
			m.Signals = append(m.Signals, s)
		}
	}
	return m
}

// Shorten keeps the signals with the shortest expressions, so that a Set takes at most so many steps.
func (m *Model) Shorten(steps int) {
	if len(m.steps) <= steps {
		return
	}
	depths := make([]int32, len(m.steps))
	for i, r := range m.steps {
		depths[i] = m.trace.nodes[r].depth
	}
	slices.Sort(depths)
	tooDeep := func(r ref) bool { return m.trace.nodes[r].depth >= depths[steps] }
	m.steps = slices.DeleteFunc(m.steps, tooDeep)
	m.Signals = slices.DeleteFunc(m.Signals, func(s Signal) bool { return tooDeep(s.ref) })
}

func (t *Trace) model(varies func(*Leaf) bool, roots []ref) *Model {
	m := &Model{trace: t, values: make([]uint256.Int, len(t.nodes)), changed: make([]bool, len(t.nodes)+1), causes: make([][3]ref, len(t.nodes))}
	always := ref(len(t.nodes))
	m.changed[always] = true
	needed, moves := t.needed(roots), make([]bool, len(t.nodes))
	for r := range t.nodes {
		n := &t.nodes[r]
		m.values[r], moves[r] = n.value, n.leaf != nil && varies(n.leaf)
		n.eachArg(func(arg ref) { moves[r] = moves[r] || moves[arg] })
		if moves[r] && needed[r] {
			m.steps, m.causes[r] = append(m.steps, ref(r)), n.args
			if n.leaf != nil || n.bytes != nil {
				m.causes[r][0] = always
			}
		}
	}
	return m
}

// Set gives each chosen leaf a new value, and works out all that follows. It returns its
// work in steps, which is little where a change soon stops: most seconds leave a fee as it was.
func (m *Model) Set(value func(*Leaf) uint256.Int) (steps int) {
	const skipsPerStep = 16
	for _, r := range m.steps {
		if c := &m.causes[r]; !m.changed[c[0]] && !m.changed[c[1]] && !m.changed[c[2]] {
			m.changed[r] = false
			continue
		}
		n, was := &m.trace.nodes[r], m.values[r]
		switch {
		case n.leaf != nil:
			m.values[r] = value(n.leaf)
		case n.bytes != nil:
			m.scratch = append(m.scratch[:0], n.bytes.data...)
			for _, p := range n.bytes.parts {
				word := m.values[p.ref].Bytes32()
				copy(m.scratch[p.at:], word[p.from:p.from+p.size])
			}
			digest(n.op, &m.values[r], m.scratch)
		default:
			compute(n.op, &m.values[r], &m.values[n.args[0]], &m.values[n.args[1]], &m.values[n.args[2]])
		}
		m.changed[r] = m.values[r] != was
		steps++
	}
	return steps + (len(m.steps)-steps)/skipsPerStep
}

// Value returns a signal's value after the last Set.
func (m *Model) Value(s *Signal) *uint256.Int { return &m.values[s.ref] }

// Changed reports whether the last Set changed a signal's value.
func (m *Model) Changed(s *Signal) bool { return m.changed[s.ref] }

// Flipped reports whether a branch or a comparison goes the other way than it did.
func (m *Model) Flipped(s *Signal) bool {
	return m.values[s.ref].IsZero() != m.trace.nodes[s.ref].value.IsZero()
}

// Scrambled reports whether the last Set changed a hash, or the few low digits that are taken of a large value.
func (m *Model) Scrambled() bool {
	const few = 16
	cuts := func(by, value ref) bool {
		return m.values[by] == m.trace.nodes[by].value && m.values[by].BitLen() <= few && m.values[value].BitLen() > 2*few
	}
	return slices.ContainsFunc(m.steps, func(r ref) bool {
		n := &m.trace.nodes[r]
		a, b := n.args[0], n.args[1]
		scrambles := n.op == vm.KECCAK256 || n.op == opSHA256 || (n.op == vm.MOD || n.op == vm.SMOD) && cuts(b, a) || n.op == vm.AND && (cuts(a, b) || cuts(b, a))
		return scrambles && m.values[r] != n.value
	})
}

// Steps is the most work that one Set can be.
func (m *Model) Steps() int { return len(m.steps) }

// Constants returns the fixed values that the leaves, or values made of them, are
// compared with, and those by which a remainder is taken.
func (m *Model) Constants() (compared, moduli []uint256.Int) {
	for _, r := range m.steps {
		n := &m.trace.nodes[r]
		for _, arg := range n.args {
			if _, moves := slices.BinarySearch(m.steps, arg); moves || arg == 0 {
				continue
			}
			switch value := m.trace.nodes[arg].value; {
			case n.boolean, n.op == vm.SUB, n.op == vm.XOR: // compilers test equality with these too
				compared = append(compared, value)
			case n.op == vm.MOD, n.op == vm.SMOD:
				moduli = append(moduli, value)
			case n.op == vm.AND && !isHighBit(&value):
				moduli = append(moduli, *value.AddUint64(&value, 1))
			}
		}
	}
	return compared, moduli
}

// isHighBit reports whether a mask tests one bit that holds for hundreds of values in a row, as
// the maths of ticks does. A coarse series sees that turn, so its cycle need not be followed.
func isHighBit(mask *uint256.Int) bool {
	return mask.IsUint64() && mask.Uint64() > 256 && bits.OnesCount64(mask.Uint64()) == 1
}

// Counter is a slot that steers the hook, and that a swap rewrites from its own value.
type Counter struct {
	Leaf *Leaf
	// Pure is true if nothing but storage goes into the new value, as for a count or a seed.
	Pure bool

	next  ref
	trace *Trace
}

// Remembers reports whether the swap wrote a slot that steers the hook.
func (t *Trace) Remembers() bool {
	return slices.ContainsFunc(t.Slots(), func(leaf *Leaf) bool { return t.nodes[t.stored[leaf.Slot]].leaf != leaf })
}

// Counters returns the trace's counters.
func (t *Trace) Counters() []Counter { return t.countersAmong(t.Slots()) }

// Tallies returns the slots that are Pure counters, whether or not they steer this swap.
func (t *Trace) Tallies() []Counter {
	leaves := make([]*Leaf, len(t.loaded))
	for i, r := range t.loaded {
		leaves[i] = t.nodes[r].leaf
	}
	return slices.DeleteFunc(t.countersAmong(leaves), func(c Counter) bool { return !c.Pure })
}

func (t *Trace) countersAmong(leaves []*Leaf) (counters []Counter) {
	for _, leaf := range leaves {
		next := t.stored[leaf.Slot]
		if n := &t.nodes[next]; n.leaf == leaf || !n.inputs.Has(Storage) {
			continue
		}
		if c := (Counter{leaf, !t.nodes[next].inputs.Has(^(Storage | Pool | rounding)), next, t}); c.model().Steps() > 0 {
			counters = append(counters, c)
		}
	}
	return counters
}

func (c Counter) model() *Model {
	return c.trace.model(func(leaf *Leaf) bool { return leaf == c.Leaf }, []ref{c.next})
}

// Values returns what the slot would hold after 0 to n-1 more swaps like the traced one.
func (c Counter) Values(n int) []uint256.Int {
	m, values := c.model(), []uint256.Int{c.Leaf.Value}
	for len(values) < n {
		m.Set(func(*Leaf) uint256.Int { return values[len(values)-1] })
		values = append(values, m.values[c.next])
	}
	return values
}
