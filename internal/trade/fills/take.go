package fills

import (
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/uniswap"
)

// take is the share of a trade that its hooks kept, in basis points. A pool's log
// leaves its hook's part out, so that is whatever went missing between the wallet
// and the pools: it compares the output with what the pools' own rates would have
// given had everything reached them. It is nil if a hook filled a swap itself, since
// there is then no rate to compare with.
func (e evidence) take(t ledger.Trade, swaps []swap, f ledger.Fill) *float64 {
	q := t.Quote
	swaps = slices.DeleteFunc(slices.Clone(swaps), swap.empty)
	if len(swaps) != len(q.Route) {
		return nil
	}
	if swaps = netOfRefunds(swaps); slices.ContainsFunc(swaps, swap.empty) {
		return nil
	}
	taken := map[common.Address]*big.Rat{}
	add := func(to map[common.Address]*big.Rat, token common.Address, amount *big.Rat) {
		if before := to[e.asset(token)]; before != nil {
			amount.Add(amount, before)
		}
		to[e.asset(token)] = amount
	}
	for _, s := range swaps {
		add(taken, s.In, new(big.Rat).SetInt(s.in))
	}
	whole := map[common.Address]*big.Rat{e.asset(q.In.Token): new(big.Rat).SetInt(e.afterTax(t, f.AmountIn))}
	for _, s := range swaps { // every leg into a token comes before any leg out of it
		scale := new(big.Rat).Quo(whole[e.asset(s.In)], taken[e.asset(s.In)])
		add(whole, s.Out, scale.Mul(scale, new(big.Rat).SetInt(s.out)))
	}
	got := new(big.Rat).SetInt(uniswap.BeforeFee(f.AmountOut, uint16(q.FeeBps)))
	share, _ := got.Quo(got, whole[e.asset(q.Out.Token)]).Float64()
	return new((1 - share) * 10_000)
}

// netOfRefunds deducts each swap that sells an exact output's slack back from the one that
// bought it. What that round trip lost went to the pool, and to no hook.
func netOfRefunds(swaps []swap) (net []swap) {
	for _, s := range swaps {
		i := slices.IndexFunc(net, func(bought swap) bool { return bought.Pool == s.Pool && bought.Out == s.In })
		if i < 0 {
			net = append(net, s)
			continue
		}
		net[i].in, net[i].out = new(big.Int).Sub(net[i].in, s.out), new(big.Int).Sub(net[i].out, s.in)
	}
	return net
}

// afterTax is what reached the PoolManager of an input that the wallet paid straight to it.
// The token kept the rest, and no hook.
func (e evidence) afterTax(t ledger.Trade, paid *big.Int) *big.Int {
	reached := e.transferred(t.In.Token, among(t.Wallet), among(e.contracts.PoolManager.Address))
	if reached.Sign() > 0 && reached.Cmp(paid) < 0 {
		return reached
	}
	return paid
}
