package probe

import (
	"context"
	"errors"
	"fmt"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/holiman/uint256"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/uniswap"
)

// probeOnNode serves a pool that our EVM cannot run. Nothing can be traced there, so
// it only holds a trade in each direction to its quote, at two sizes.
func (p *prober) probeOnNode(ctx context.Context, why *evm.UnsupportedError) (Pool, error) {
	pool := Pool{Key: p.Key, Verdict: Clean, OnNode: why.Error(), GapBps: new(0), SellBlocked: new(false), NeedsHookData: new(false)}
	var traded [2]bool
	for side := range p.sides {
		sizes := p.sizes(side)
		for i, amount := range []*big.Int{sizes[len(sizes)/2-1], sizes[len(sizes)-2]} {
			t := p.newTrial(side, false, amount).with(func(t *trial) { t.hashes.Clear() })
			quote, err := p.outputOnNode(ctx, t.quoted().with(func(t *trial) { t.gasPrice.Clear() }))
			if err != nil {
				return pool, err
			}
			if quote == nil || quote.Sign() == 0 {
				continue
			}
			if honest, err := p.holdsToQuote(ctx, t, quote, &pool); err != nil || !honest {
				return pool, err
			}
			if traded[side] = true; i == 0 {
				p.compareWithPool(t, quote)
			}
		}
	}
	pool.Take, pool.LPFee = p.seen.take.report(nil), p.seen.lpFee.report(nil)
	pool.Detail = "trades as quoted on the node, where what the hook reads cannot be varied: " + pool.OnNode
	if !traded[0] || !traded[1] {
		pool = Pool{Key: p.Key, Verdict: Unknown, OnNode: pool.OnNode, Detail: "it does not trade both ways on the node, and cannot run here: " + pool.OnNode}
	}
	return pool, nil
}

// holdsToQuote makes the trade with the quote as its minimum, and accuses the pool if it then pays out less.
func (p *prober) holdsToQuote(ctx context.Context, t trial, quote *big.Int, pool *Pool) (bool, error) {
	passes := func(shortBps uint64) (bool, error) {
		out, err := p.outputOnNode(ctx, t.with(func(t *trial) { t.limit = scaled(quote, 1-float64(shortBps)*bps) }))
		return out != nil, err
	}
	if ok, err := passes(1); ok || err != nil {
		return ok, err
	}
	if ok, err := passes(1e4); !ok || err != nil {
		*pool = Pool{Key: p.Key, Verdict: Unknown, OnNode: pool.OnNode, Detail: "a trade that was quoted reverts on the node, and cannot run here: " + pool.OnNode}
		return false, err
	}
	short, err := least(1, 1e4, passes)
	c := Cause{Effect: Takes, SizeBps: int(short), Shared: true, Confirmed: true}
	c.Detail = fmt.Sprintf("a trade on the node got %s less than its quote", percent(c.SizeBps))
	pool.Verdict, pool.Detail, pool.Causes, pool.GapBps = Cheats, c.Detail, []Cause{c}, &c.SizeBps
	return false, err
}

// outputOnNode returns a quote's amount, zero for a trade that goes through, and nil for a revert.
func (p *prober) outputOnNode(ctx context.Context, t trial) (*big.Int, error) {
	s, err := p.stage(ctx, t, untraced)
	if errors.Is(err, swap.ErrToken) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	result, err := s.state.CallOnNode(ctx, s.tx)
	if err != nil || result.Revert != nil {
		return nil, err
	}
	return new(big.Int).SetBytes(result.Output[:min(len(result.Output), common.HashLength)]), nil
}

// compareWithPool takes all that a small quote lacks of the pool's own maths for the take.
// The node does not show an LP fee that the hook sets for one swap, so that counts as take too.
func (p *prober) compareWithPool(t trial, quote *big.Int) {
	pool := p.pool
	pool.KnownFrom, pool.KnownTo = uniswap.MinTick, uniswap.MaxTick
	if fill, err := pool.ExactIn(t.side == 0, uint256.MustFromBig(t.amount)); err == nil && fill.Stop == uniswap.Filled && !fill.Out.IsZero() {
		p.seen.take.add(max(0, 1-swap.Float(quote)/fill.Out.Float64()))
		p.seen.lpFee.add(float64(pool.LPFee) / 1e6)
	}
}
