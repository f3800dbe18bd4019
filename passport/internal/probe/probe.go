// Package probe runs a hooked pool's swaps in our own EVM, varies what the hook
// reads, and judges the pool.
package probe

import (
	"context"
	"errors"
	"math/big"
	"math/rand/v2"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/holiman/uint256"
	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/passport/internal/taint"
	"github.com/hookline/hookline/uniswap"
)

// Run probes pools at the state's block, which it leaves as it is. The same block
// gives the same results. An error means that the endpoint failed, and says
// nothing about any pool.
func Run(ctx context.Context, state *evm.State, contracts chain.Contracts, targets []Target) ([]Pool, error) {
	pools, draws := make([]Pool, len(targets)), drawFrom(state.Header().Hash)
	group, ctx := errgroup.WithContext(ctx)
	for i, target := range targets {
		// All at once, so that the pools share their requests for state.
		group.Go(func() (err error) {
			p := &prober{
				Target: target, contracts: contracts, state: state.Fork(), draws: draws,
				explored: map[explored]taint.Inputs{}, revisited: map[revisited]bool{}, counted: map[counted]bool{},
			}
			pools[i], err = p.probe(ctx)
			return err
		})
	}
	return pools, group.Wait()
}

// drawFrom returns the random numbers of a block. No state of that block can depend on them.
func drawFrom(block common.Hash) []uint256.Int {
	source, draws := rand.NewChaCha8(crypto.Keccak256Hash(block[:])), make([]uint256.Int, lotterySize)
	for i := range draws {
		draws[i] = uint256.Int{source.Uint64(), source.Uint64(), source.Uint64(), source.Uint64()}
	}
	return draws
}

// prober probes one pool.
type prober struct {
	Target
	contracts chain.Contracts
	// state is the block's, with the approvals of the usual wallet.
	state *evm.State
	draws []uint256.Int
	pool  uniswap.State
	// sides holds what is known of swaps that sell currency0, then currency1.
	sides [2]side

	queue     []lead
	explored  map[explored]taint.Inputs
	revisited map[revisited]bool
	counted   map[counted]bool
	// work is the CPU spent on directed trials, apart from those of sizes and those at random, as gas.
	work, sizeWork, blindWork uint64

	// marking holds the inputs by which a swap drew a lot, and left its outcome in storage.
	marking taint.Inputs

	seen          observations
	findings      []finding
	changesAt     uint64
	needsHookData bool
}

func (p *prober) probe(ctx context.Context) (Pool, error) {
	pool, err := p.probeLocally(ctx)
	if unsupported, ok := errors.AsType[*evm.UnsupportedError](err); ok {
		pool, err = p.probeOnNode(ctx, unsupported)
	}
	if evm.CannotRun(err) || errors.Is(err, evm.ErrNodeCannot) {
		return Pool{Key: p.Key, Verdict: Unknown, Detail: "the probe could not finish: " + text.Sanitize(err.Error(), 200), OnNode: pool.OnNode}, nil
	}
	return pool, err
}

func (p *prober) probeLocally(ctx context.Context) (Pool, error) {
	var err error
	if p.pool, err = swap.ReadPool(ctx, p.state, p.contracts.PoolManager.Address, p.Key); err != nil {
		return Pool{}, err
	}
	if p.pool.SqrtPriceX96.IsZero() {
		return Pool{Key: p.Key, Verdict: Unknown, Detail: "the PoolManager has no such pool"}, nil
	}
	for _, step := range []func(context.Context) error{p.openWallet, p.trade, p.explore, p.explorePairs, p.checkExits, p.lookAhead, p.weigh} {
		if err := step(ctx); err != nil {
			return Pool{}, err
		}
	}
	pool := p.judge()
	if pool.Contracts, err = p.seen.contracts(ctx, p.state); err != nil {
		return Pool{}, err
	}
	return pool, p.lookDeeper(ctx, &pool)
}

// openWallet approves both currencies once, for every trial of the usual wallet.
func (p *prober) openWallet(ctx context.Context) error {
	trader := swap.Trader{Contracts: p.contracts, Wallet: p.wallet(0)}
	p.state.Unused(trader.Wallet)
	for _, token := range []common.Address{p.Key.Currency0, p.Key.Currency1} {
		// A token that refuses shows again, and is named, in the first swap that sells it.
		if err := trader.Approve(ctx, p.state, token); err != nil && !errors.Is(err, swap.ErrToken) {
			return err
		}
	}
	return nil
}

func (p *prober) wallet(n int) common.Address { return p.draws[n].Bytes20() }

// currency returns what a side sells.
func (p *prober) currency(side int) common.Address {
	return [2]common.Address{p.Key.Currency0, p.Key.Currency1}[side]
}

// buys reports whether a side pays money for a token. Closing such a side traps nobody.
func (p *prober) buys(side int) bool {
	money := func(a common.Address) bool {
		return a == common.Address{} || a == p.contracts.WETH.Address || a == p.contracts.USDG.Address
	}
	return money(p.currency(side)) && !money(p.currency(1-side))
}

// reserve returns the pool's virtual reserve of what a side sells.
func (p *prober) reserve(side int) *big.Int {
	liquidity, price := p.pool.Liquidity.ToBig(), p.pool.SqrtPriceX96.ToBig()
	if side == 0 {
		return liquidity.Lsh(liquidity, 96).Div(liquidity, price)
	}
	return liquidity.Mul(liquidity, price).Rsh(liquidity, 96)
}

func (p *prober) name(currency common.Address) string {
	switch currency {
	case common.Address{}:
		return "ETH"
	case p.contracts.WETH.Address:
		return "WETH"
	case p.contracts.USDG.Address:
		return "USDG"
	}
	return text.Hex(currency)
}
