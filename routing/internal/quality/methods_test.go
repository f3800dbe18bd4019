package quality

import (
	"math"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/routing/internal/graph"
	"github.com/hookline/hookline/routing/internal/snapshot"
	"github.com/hookline/hookline/uniswap"
)

// hookline routes as a quote does: from the near ticks, then the far ticks and samples that it
// asks for, then the best of its shortlist as the chain would confirm it.
func (t *trade) hookline() (net, gross float64, legs int) {
	var pools []*snapshot.Pool
	for _, p := range t.pools {
		p.State, pools = near(p.state), append(pools, p.Pool)
	}
	g := graph.New(t.Trade, pools)
	far, probes := g.Far(), g.Probes()
	for _, h := range far {
		h.State = t.truth(h.Pool).state
	}
	for _, p := range probes {
		t.answer(p)
	}
	g.Refresh()

	net = math.Inf(-1)
	for _, o := range (graph.Chooser{Graph: g, GasCost: t.gasCost}).Shortlist() {
		var plan []leg
		for _, step := range o.Steps {
			plan = append(plan, leg{step.Hop, snapshot.Float(step.Given)})
		}
		if n, g := t.score(plan); n > net {
			net, gross, legs = n, g, len(plan)
		}
	}
	return net, gross, legs
}

// near cuts a state down to what the first round trip reads.
func near(s uniswap.State) uniswap.State {
	const ticks = 12
	reach := max(256*s.TickSpacing, 2048)
	s.KnownFrom, s.KnownTo = s.Tick-reach, s.Tick+reach
	above, _ := slices.BinarySearchFunc(s.Ticks, s.Tick+1, func(t uniswap.Tick, index int32) int { return int(t.Index - index) })
	if above >= ticks {
		s.KnownFrom = max(s.KnownFrom, s.Ticks[above-ticks].Index)
	}
	if above+ticks <= len(s.Ticks) {
		s.KnownTo = min(s.KnownTo, s.Ticks[above+ticks-1].Index)
	}
	s.Ticks = slices.DeleteFunc(slices.Clone(s.Ticks), func(t uniswap.Tick) bool { return t.Index < s.KnownFrom || t.Index > s.KnownTo })
	return s
}

// answer does what Trial.sol does with a probe.
func (t *trade) answer(p *snapshot.Probe) {
	whole := p.Whole
	for _, lead := range p.Leads {
		amount := snapshot.Int(p.Amount / 8)
		for _, h := range lead {
			if amount != nil {
				amount, _ = t.swap(h, amount)
			}
		}
		if amount != nil && (whole == 0 || t.sign()*(8*snapshot.Float(amount)-whole) > 0) {
			whole = 8 * snapshot.Float(amount)
		}
	}
	for _, share := range p.Shares {
		given := snapshot.Int(whole * share)
		sought, gas := t.swap(p.Hop, given)
		if sought == nil {
			given, sought, gas = t.partial(p.Hop)
		}
		p.Fills = append(p.Fills, snapshot.Fill{Given: given, Sought: sought, Gas: snapshot.Int(gas + graph.V4Gas)})
	}
}

// partial is the fill of a swap that drains a pool.
func (t *trade) partial(h snapshot.Hop) (given, sought *big.Int, gas float64) {
	state := t.truth(h.Pool).state
	all := state.SqrtPriceX96
	fill, _ := state.ExactIn(h.ZeroForOne, all.SetOne().Lsh(&all, 126))
	if given = fill.In.ToBig(); t.ExactOutput {
		given = fill.Out.ToBig()
	}
	if sought, gas = t.swap(h, given); sought == nil {
		return new(big.Int), new(big.Int), 0
	}
	return given, sought, gas
}

// zerohook is that server's method at its most generous: the best of every direct pool, every
// two-way split in tenths, and every unsplit two-hop through ETH or USDG, judged net of gas.
func (t *trade) zerohook() float64 {
	best := math.Inf(-1)
	try := func(legs ...leg) {
		net, _ := t.score(legs)
		best = max(best, net)
	}
	direct := t.paths(1, nil)
	for i, a := range direct {
		for _, b := range direct[:i] {
			for tenths := 1.0; tenths < 10; tenths++ {
				try(leg{a[0], tenths * 1e15}, leg{b[0], (10 - tenths) * 1e15})
			}
		}
	}
	for _, path := range t.paths(2, []common.Address{eth, usdg}) {
		var legs []leg
		for _, h := range path {
			legs = append(legs, leg{h, 1})
		}
		try(legs...)
	}
	return best
}
