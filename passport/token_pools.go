package passport

import (
	"cmp"
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/resale"
	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

const (
	testedPools      = 6
	listedTokenPools = 10
	// testUSD is the purchase. It shrinks where a limit or a quota refuses it.
	testUSD = 100
)

// depthPcts are the price impacts within which depth is measured.
var depthPcts = []int{5, 25}

// tokenPool is a pool, and what buying and selling in it showed.
type tokenPool struct {
	store.Pool
	standing PoolStanding
	// against is the other currency, and usd the value of its base unit, or 0.
	against common.Address
	usd     float64

	tested bool
	report resale.Report
	depth  *resale.Depth
}

// poolsOf returns the pools that a router would consider, marked for a test, and then the busiest.
func (ts *Tokens) poolsOf(ctx context.Context, token common.Address) (pools []*tokenPool, total int, err error) {
	const partners, perPair = 4, 3
	index := ts.inspector.store
	others, err := index.Partners(ctx, token, partners)
	if err != nil {
		return nil, 0, err
	}
	var likely []store.Pool
	for _, other := range others {
		pair, err := index.PairPools(ctx, token, other.Token, perPair)
		if err != nil {
			return nil, 0, err
		}
		likely = append(likely, pair...)
	}
	slices.SortStableFunc(likely, func(a, b store.Pool) int {
		return cmp.Or(cmp.Compare(b.RecentSwaps, a.RecentSwaps), cmp.Compare(b.Swaps, a.Swaps), cmp.Compare(b.Liquidity, a.Liquidity))
	})
	busiest, total, err := index.Pools(ctx, store.PoolFilter{Token: &token, Limit: listedTokenPools})
	if err != nil {
		return nil, 0, err
	}
	for _, pool := range slices.Concat(likely[:min(len(likely), testedPools)], busiest) {
		key := pool.Key
		listed := slices.ContainsFunc(pools, func(p *tokenPool) bool { return p.Pool.Pool == pool.Pool })
		if listed || len(pools) == listedTokenPools || key.Currency0 != token && key.Currency1 != token { // a pair takes ETH for WETH
			continue
		}
		p := &tokenPool{Pool: pool, against: resale.Buying(token, pool.Pool).TokenIn}
		p.tested = len(pools) < testedPools && p.against != ts.otherEther(token)
		if p.standing, err = ts.inspector.PoolStanding(ctx, key); err != nil {
			return nil, 0, err
		}
		pools = append(pools, p)
	}
	return pools, total, nil
}

// otherEther returns ETH for WETH, which the router takes for one token, and otherwise the token itself.
func (ts *Tokens) otherEther(token common.Address) common.Address {
	if token == ts.inspector.profile.Contracts.WETH.Address {
		return common.Address{}
	}
	return token
}

// testPool buys the token in one pool, sells it back, and measures the pool's depth.
func (ts *Tokens) testPool(ctx context.Context, state *evm.State, token common.Address, p *tokenPool) (err error) {
	amount := 1e18 // of a currency with no price
	if p.usd > 0 {
		amount = testUSD / p.usd
	}
	wallet, plan := ts.trader(common.Address{}), resale.Buying(token, p.Pool.Pool)
	p.report, err = resale.Run(ctx, state, func(state *evm.State) (r resale.Report, err error) {
		for _, share := range []float64{1, 1e-1, 1e-2, 1e-4} {
			maxIn, _ := big.NewFloat(math.Ceil(amount * share)).Int(nil)
			if r, err = resale.Purchase(ctx, state, wallet, resale.Trade{Plan: plan, MaxIn: maxIn, Direct: true}); r.Bought != nil || err != nil {
				break
			}
		}
		return r, err
	})
	if err != nil || p.report.Verdict != resale.Sellable {
		return err
	}
	impacts := make([]float64, len(depthPcts))
	for i, pct := range depthPcts {
		impacts[i] = float64(pct) / 100
	}
	p.depth, err = evm.Gather(ctx, state, func(state *evm.State) (*resale.Depth, error) {
		return resale.Measure(ctx, state, wallet, plan, p.report, impacts...)
	})
	if evm.CannotRun(err) {
		p.depth, err = nil, nil
	}
	return err
}

// leadPool picks the pool that speaks for the token: the best one to buy in of those that
// take it back. Anyone can open a pool, so one whose hook blocks sales does not make a
// token unsellable. Nor does dust make it sellable where a real purchase failed.
func leadPool(pools []*tokenPool) (lead *tokenPool) {
	bought := func(p *tokenPool) float64 { return swap.Float(cmp.Or(p.report.Bought, common.Big0)) }
	var stuck float64
	for _, p := range pools {
		if p.report.Verdict == resale.Unsellable && !p.Hooked() && p.Protocol != uniswap.V3 {
			stuck = max(stuck, bought(p))
		}
	}
	rank := func(p *tokenPool) int {
		switch {
		case p.report.Verdict == resale.Untested:
			return 0
		case p.report.Verdict == resale.Unsellable:
			return 2
		case bought(p) < stuck/2:
			return 1
		case p.standing.Verdict == Cheats || p.Hooked() && p.report.SaleOnly:
			return 3
		}
		return 4
	}
	worth := func(p *tokenPool) float64 { return bought(p) * (1 - p.report.SellFee) }
	for _, p := range pools {
		if p.tested && (lead == nil || cmp.Or(cmp.Compare(rank(p), rank(lead)), cmp.Compare(worth(p), worth(lead))) > 0) {
			lead = p
		}
	}
	return lead
}

// depthOf adds up the honest pools that pay about the lead's price. It returns nil if the lead's was not measured.
func depthOf(lead *tokenPool, pools []*tokenPool) (amounts []*big.Int) {
	const samePrice = 0.95
	if lead.depth == nil {
		return nil
	}
	for i := range depthPcts {
		total := new(big.Int).Set(lead.depth.Amounts[i])
		for _, p := range pools {
			if p != lead && p.depth != nil && p.standing.Verdict != Cheats && lead.price() > 0 && p.price()*(1-p.report.SellFee) >= samePrice*lead.price()*(1-lead.report.SellFee) {
				total.Add(total, p.depth.Amounts[i])
			}
		}
		amounts = append(amounts, total)
	}
	return amounts
}

// price is the dollar value of a base unit of the token, or 0.
func (p *tokenPool) price() float64 { return p.depth.Price * p.usd }
