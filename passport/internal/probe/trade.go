package probe

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/passport/internal/swap"
)

// side is what is known of the swaps that sell one of the currencies.
type side struct {
	// gas is their limit, if a wallet's usual one is too low.
	gas uint64
	// trades holds exact inputs, then exact outputs, by a wallet with no past in the pool.
	trades [2][]*sample
	// exits sell back what each trade of the other side bought, smallest first.
	exits []*sample
	// sized holds the exact inputs that differ from a trade in nothing but size.
	sized []*sample
	// ceiling is the largest trade to try, for a hook whose gas grows with the ticks crossed.
	ceiling *sample
	limit   Limit
}

func (s *side) all() []*sample { return slices.Concat(s.trades[0], s.trades[1], s.exits) }

// sizes runs from a millionth to a tenth of a pool's virtual reserve. A pool
// that shows next to none may still trade, at the edge of its range or on the
// hook's own curve, and gets sizes that span all usual decimals. None is round.
func (p *prober) sizes(side int) (amounts []*big.Int) {
	unit, digits := p.reserve(side), []int{-6, -4, -3, -2, -1}
	if unit.Cmp(big.NewInt(1e9)) < 0 {
		unit, digits = common.Big1, []int{4, 6, 8, 11, 14, 16, 18, 21}
	}
	for i, n := range digits {
		draw := p.draws[8+i]
		amount := scaled(bounded(unit), math.Pow10(n)*(0.8+0.2*float64(draw[0])/math.MaxUint64))
		amounts = append(amounts, new(big.Int).Add(amount, big.NewInt(int64(draw[1]%1000))))
	}
	return amounts
}

// trade makes ordinary trades: both ways, at several sizes, in both swap modes, and back again.
func (p *prober) trade(ctx context.Context) error {
	for _, step := range []func(context.Context, int) error{p.open, p.sellBack, p.tradeAfterOthers} {
		for side := range p.sides {
			if err := step(ctx, side); err != nil {
				return err
			}
		}
	}
	// Exact inputs of both sides come first, in case the bounds on work end the search early.
	a, b := &p.sides[0], &p.sides[1]
	for _, samples := range [][]*sample{a.trades[0], b.trades[0], a.trades[1], b.trades[1], a.exits, b.exits} {
		if s := typical(samples); s != nil {
			p.follow(lead{sample: s, odds: 1, first: true})
		}
	}
	for _, side := range []*side{a, b} {
		for _, s := range side.all() {
			p.follow(lead{sample: s, odds: 1})
			if s.fill.Fault == swap.TokenFault {
				p.seen.tokenFault = cmp.Or(p.seen.tokenFault, &s.fill)
			}
		}
	}
	return nil
}

// typical picks the sample to explore from: a small one that is still precise.
func typical(samples []*sample) *sample {
	for _, fits := range []func(*sample) bool{(*sample).precise, (*sample).priced, (*sample).refused} {
		if fitting := slices.DeleteFunc(slices.Clone(samples), func(s *sample) bool { return !fits(s) }); len(fitting) > 0 {
			return fitting[min(1, len(fitting)-1)]
		}
	}
	return nil
}

// open climbs the sizes until the pool runs dry. If exact inputs work, one exact output is enough.
func (p *prober) open(ctx context.Context, index int) error {
	side := &p.sides[index]
	for mode, amounts := range [][]*big.Int{p.sizes(index), p.sizes(1 - index)} {
		like := typical(side.trades[0])
		one := mode == 1 && like.precise()
		if one {
			amounts = append([]*big.Int{like.fill.Out}, amounts...)
		}
		for _, amount := range amounts {
			s, err := p.tryWithGas(ctx, p.newTrial(index, mode == 1, amount))
			if err != nil {
				return err
			}
			if side.tooHeavy(mode, s) {
				break
			}
			side.trades[mode] = append(side.trades[mode], s)
			if p.seen.addNow(s); s.fill.Fault == swap.LiquidityFault || one && s.priced() {
				break
			}
		}
	}
	side.sized = slices.Clone(side.trades[0])
	return nil
}

// tooHeavy reports whether a trade's gas has run away with its size, and then sets the ceiling.
// Where the hook's work only grows, the ceiling rises with each trade.
func (s *side) tooHeavy(mode int, next *sample) bool {
	const moreSignals, runsAway = 50, 1_500_000
	n := len(s.trades[mode])
	if n == 0 || !s.trades[mode][n-1].precise() || next.trace == nil || next.fill.Fault == swap.LiquidityFault {
		return false
	}
	last := s.trades[mode][n-1]
	if next.fill.Gas > last.fill.Gas+runsAway {
		s.ceiling = last
		return true
	}
	if next.priced() && (s.ceiling != nil || len(next.trace.Signals) > len(last.trace.Signals)+moreSignals) {
		s.ceiling = next
	}
	return false
}

// tryWithGas raises the side's gas limit for a hook that really uses more, as eth_estimateGas would.
func (p *prober) tryWithGas(ctx context.Context, t trial) (*sample, error) {
	s, err := p.try(ctx, t)
	if err != nil || !s.refused() || t.gas >= mostGas || t.after == nil && slices.ContainsFunc(p.sides[t.side].trades[0], (*sample).precise) || s.fill.Result.GasUsed < t.gas/2 {
		return s, err
	}
	roomy, err := p.try(ctx, t.with(func(t *trial) { t.gas = mostGas }))
	if err != nil || !roomy.priced() || roomy.fill.Result.GasUsed < t.gas/2 {
		return s, err
	}
	p.sides[t.side].gas = mostGas
	return roomy, nil
}

// purchases returns the trades that got a wallet what a side sells, smallest first.
func (p *prober) purchases(side int) []*sample {
	for _, trades := range p.sides[1-side].trades {
		if paid := slices.DeleteFunc(slices.Clone(trades), func(s *sample) bool { return !s.paid() || s.fill.Out.Sign() == 0 }); len(paid) > 0 {
			return paid
		}
	}
	return nil
}

// exit returns the trial in which a purchase is sold back, in the next block.
func (p *prober) exit(purchase *sample, amount *big.Int) trial {
	t := p.newTrial(1-purchase.side, false, amount)
	t.after, t.ownAfter = purchase, true
	return p.later(t, nextBlock)
}

// sellBack sells each purchase back, by its exact output if the hook takes no exact input.
func (p *prober) sellBack(ctx context.Context, index int) error {
	side, purchases := &p.sides[index], p.purchases(index)
	for _, purchase := range purchases {
		amount, err := p.received(ctx, purchase)
		if err != nil {
			return err
		}
		t := p.exit(purchase, amount)
		s, err := p.tryWithGas(ctx, t)
		if err == nil && s.refused() && !slices.ContainsFunc(side.trades[0], (*sample).priced) {
			t.exactOutput, t.amount = true, scaled(purchase.fill.In, 0.5)
			if other, err := p.try(ctx, t); err != nil {
				return err
			} else if other.priced() {
				s = other
			}
		}
		if err != nil {
			return err
		}
		side.exits = append(side.exits, s)
		if take, ok := roundTripTake(purchase, s); ok {
			p.seen.take.addNow(take, s)
		} else if purchase == typical(purchases) { // after a large one the market has moved
			p.seen.addNow(s)
		}
	}
	return nil
}

// received returns what a purchase left in the wallet, and notes a token that kept some.
func (p *prober) received(ctx context.Context, purchase *sample) (*big.Int, error) {
	bought := p.currency(1 - purchase.side)
	if bought == (common.Address{}) {
		return purchase.fill.Out, nil
	}
	held, err := swap.BalanceOf(ctx, purchase.state, bought, purchase.wallet)
	if errors.Is(err, swap.ErrToken) {
		return purchase.fill.Out, nil
	}
	if err == nil && purchase.precise() && swap.Float(held) < swap.Float(purchase.fill.Out)*(1-leastGap) {
		p.seen.tokenFault = cmp.Or(p.seen.tokenFault, &swap.Fill{Culprit: bought})
	}
	return held, err
}

// roundTripTake serves a hook with a curve of its own, where the pool's maths say
// nothing. Going there and back cancels the price impact and leaves two fees.
func roundTripTake(there, back *sample) (float64, bool) {
	if !there.precise() || !back.precise() || there.measured || back.measured {
		return 0, false
	}
	return max(0, 1-math.Sqrt(there.fill.Rate()*back.fill.Rate())), true
}

// tradeAfterOthers serves a side that has nothing to give until somebody has bought, as at a launch.
func (p *prober) tradeAfterOthers(ctx context.Context, index int) error {
	side, purchases := &p.sides[index], p.purchases(index)
	if len(purchases) == 0 || slices.ContainsFunc(side.trades[0], (*sample).precise) || side.trades[0][len(side.trades[0])-1].fill.Fault != swap.LiquidityFault {
		return nil
	}
	like := typical(purchases).fill
	for mode, amount := range []*big.Int{like.Out, like.PoolIn} {
		t := p.exit(purchases[len(purchases)-1], scaled(amount, 0.3))
		t.exactOutput, t.wallet, t.ownAfter = mode == 1, p.wallet(3), false
		s, err := p.try(ctx, t)
		if err != nil {
			return err
		}
		side.trades[mode] = append(side.trades[mode], s)
	}
	return nil
}
