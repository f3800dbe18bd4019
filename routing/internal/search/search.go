// Package search decides how much of a trade goes through each pool. It does no I/O.
//
// Without gas the problem is convex, and spread solves it for any set of edges. Gas makes
// each edge a fixed charge, so a local search decides which edges belong in the set.
package search

import (
	"math"

	"github.com/hookline/hookline/routing/internal/curve"
)

// A trade runs from the token whose amount is fixed to the token whose amount is sought:
// forwards for an exact input, backwards for an exact output. Other nodes are intermediates.
const (
	Fixed = iota
	Sought
)

// Limits of a problem and of its answer.
const (
	MaxNodes = 16
	MaxEdges = 512
	// MaxLegs keeps a plan far below the gas limit of a transaction.
	MaxLegs = 32
	maxHops = 3
)

// Form is a set of the forms in which a plan holds tokens. Changing between two costs gas.
type Form uint8

// The forms of ETH, and the two protocols.
const (
	Native Form = 1 << iota
	Wrapped
	V3
	V4
)

// Edge is one pool in one direction.
type Edge struct {
	From, To int
	Curve    *curve.Curve
	Gas      float64
	Form     Form
}

// Problem is a trade and the edges that it may use.
type Problem struct {
	Edges  []Edge
	Amount float64
	// ExactOutput says that the sought amount is paid, so less is better.
	ExactOutput bool
	// GasCost is the price of one gas in the sought token.
	GasCost float64
	// Form is that of ETH if the trade sells or buys it.
	Form Form
	// WrapGas is paid once by a plan with both forms of ETH, and MixGas by one with both protocols.
	WrapGas, MixGas float64
}

// Leg is the amount that enters an edge.
type Leg struct {
	Edge int
	Load float64
}

// Flow is an answer. No path through its legs is longer than three hops, and every
// leg into a node comes before any leg out of it.
type Flow struct {
	Legs []Leg
	// Result is the sought amount.
	Result float64
	Gas    float64
	// Net is Result after gas, negated for an exact output, so more is always better.
	Net float64
}

var noFlow = Flow{Net: math.Inf(-1)}

// Found reports whether the flow carries the whole amount.
func (f Flow) Found() bool { return len(f.Legs) > 0 }

// Best returns the flow with the best result net of gas.
func Best(p Problem) Flow {
	s := newSolver(p)
	gasless := s.solve(s.all)
	ceiling := math.Inf(1)
	if gasless.Found() {
		ceiling = s.sign * gasless.Result
	}

	// The starts err in opposite ways: a path or a pair has too few edges, the gasless flow too many.
	simple := s.bestPair()
	if singles := s.singles(1); len(singles) > 0 {
		simple = better(simple, singles[0])
	}
	best := better(s.improve(s.prune(gasless, set{}), ceiling), s.improve(simple, ceiling))
	return s.polish(s.restart(best, ceiling))
}

// Singles returns up to n unsplit paths that carry the whole amount, best first.
func Singles(p Problem, n int) []Flow { return newSolver(p).singles(n) }

// Pair returns the best split, in tenths, between two pools that join the ends directly.
func Pair(p Problem) Flow { return newSolver(p).bestPair() }

// Connected reports whether any path joins the two tokens, whatever it can carry.
func Connected(p Problem) bool {
	s := newSolver(p)
	return len(s.routesOf(s.all)) > 0
}

func better(a, b Flow) Flow {
	if b.Net > a.Net {
		return b
	}
	return a
}
