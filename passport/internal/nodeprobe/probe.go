// Package nodeprobe measures what a hook does by swapping through its pools inside
// eth_call: as a bare simulation would, and as a paid transaction would.
package nodeprobe

import (
	"cmp"
	"context"
	"errors"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/bytecode"
	"github.com/hookline/hookline/uniswap"
)

const (
	// Candidates is how many of a hook's pools Run can use.
	Candidates = 6
	// wantedPools is how many pools that trade it stops at.
	wantedPools = 3
)

// The outcomes of a probe.
const (
	Clean        = "clean"
	Failed       = "failed"
	Inconclusive = "inconclusive"
)

// Report is the worst that a hook did in one probe. Nil means not measured.
type Report struct {
	Outcome string
	// Detail says what failed, or why nothing could be concluded.
	Detail string
	// Pool is the one that Detail is about, and Pools counts those that traded.
	Pool  common.Hash
	Pools int

	TakeBps, GapBps, DynamicFeeBps *int
	SellBlocked, NeedsHookData     *bool
	SwapGas                        uint64
	// Causes names the inputs that, changed alone, bring the failure about.
	Causes      []string
	NotMeasured []string
}

// prober holds what is the same for all pools of a probe.
type prober struct {
	client    *chain.Client
	contracts chain.Contracts
	features  chain.Features
	block     uint64
	settings  settings
}

// Run probes a hook's pools, in the order given, at one block. An error means
// that the endpoint failed, and says nothing about the hook.
func Run(ctx context.Context, c *chain.Client, contracts chain.Contracts, head chain.Header, pools []uniswap.PoolKey) (Report, error) {
	if len(pools) == 0 {
		return Report{Outcome: Inconclusive, Detail: "no pool of this hook is known"}, nil
	}
	features, err := c.Features(ctx)
	if err != nil {
		return Report{}, err
	}
	p := &prober{client: c, contracts: contracts, features: features, block: head.Number}
	if features.StateOverrides {
		p.settings = overriddenSettings(contracts, head, pools[0].Hooks)
	} else if p.settings, err = quoterSettings(ctx, c, contracts, head); err != nil {
		return Report{}, err
	}
	probes, err := p.readPools(ctx, pools[:min(len(pools), Candidates)])
	if err != nil {
		return Report{}, err
	}

	var total Report
	for _, pool := range probes {
		report, err := pool.measure(ctx)
		if revert, ok := errors.AsType[*chain.RevertError](err); ok {
			report = Report{Outcome: Inconclusive, Pools: 1, Detail: "the probe did not finish: " + revert.Reason()}
		} else if err != nil {
			return Report{}, err
		}
		report.Pool = pool.key.ID()
		if total.add(report); total.Pools == wantedPools || total.Outcome == Failed {
			break
		}
	}
	total.NotMeasured = p.settings.notMeasured
	return total, nil
}

func (p *prober) readPools(ctx context.Context, keys []uniswap.PoolKey) ([]*poolProbe, error) {
	var reads []evm.Read
	for _, key := range keys {
		for _, getter := range []string{"getSlot0(bytes32)", "getLiquidity(bytes32)"} {
			selector := bytecode.SelectorOf(getter)
			reads = append(reads, evm.Read{To: p.contracts.StateView.Address, Data: append(selector[:], key.ID().Bytes()...)})
		}
	}
	replies, _, err := evm.ReadAll(ctx, p.client, p.block, reads)
	if err != nil {
		return nil, err
	}
	probes := make([]*poolProbe, len(keys))
	for i, key := range keys {
		price, liquidity := replies[2*i].Uint(), replies[2*i+1].Uint()
		if price == nil || liquidity == nil {
			return nil, errors.New("the profile's stateView does not answer")
		}
		probes[i] = &poolProbe{prober: p, key: key, price: price, liquidity: liquidity}
	}
	return probes, nil
}

// weight orders reports by which one speaks for the hook. A pool that is closed
// says the least. One that trades but could not be measured outweighs a clean one.
func (r *Report) weight() int {
	if r.Outcome == Inconclusive && r.Pools == 0 {
		return 1
	}
	return map[string]int{Clean: 2, Inconclusive: 3, Failed: 4}[r.Outcome]
}

// add keeps the worse of each figure.
func (r *Report) add(pool Report) {
	if pool.weight() > r.weight() {
		r.Outcome, r.Detail, r.Pool, r.Causes = pool.Outcome, pool.Detail, pool.Pool, pool.Causes
	}
	r.Pools += pool.Pools
	r.TakeBps, r.GapBps = larger(r.TakeBps, pool.TakeBps), larger(r.GapBps, pool.GapBps)
	r.DynamicFeeBps = larger(r.DynamicFeeBps, pool.DynamicFeeBps)
	r.SellBlocked, r.NeedsHookData = either(r.SellBlocked, pool.SellBlocked), either(r.NeedsHookData, pool.NeedsHookData)
	r.SwapGas = max(r.SwapGas, pool.SwapGas)
}

func larger(a, b *int) *int {
	if a != nil && b != nil && *b > *a {
		return b
	}
	return cmp.Or(a, b)
}

func either(a, b *bool) *bool {
	if b != nil && *b {
		return b
	}
	return cmp.Or(a, b)
}

func anyOf(runs []*run, test func(sample) bool) bool {
	return slices.ContainsFunc(runs, func(r *run) bool { return slices.ContainsFunc(r.samples, test) })
}

func toFloat(n *big.Int) float64 {
	f, _ := n.Float64()
	return f
}
