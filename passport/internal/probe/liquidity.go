package probe

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/bytecode"
	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/uniswap"
)

//go:generate go run ../../../internal/testkit/devnet/solc -out provider.bin Provider.sol:Provider

//go:embed provider.bin
var providerCode []byte

// locks are the delays after which a refused withdrawal is tried again.
var locks = []uint64{nextBlock, hour, day, week, 31 * day, 366 * day}

// position is a deposit over the whole range of prices.
type position struct {
	*prober
	provider  common.Address
	liquidity *big.Int
	// fair is what the pool itself asks for it, and gives back.
	fair [2]float64
}

// provideLiquidity deposits, and withdraws again. It returns nil if a currency is in the way.
func (p *prober) provideLiquidity(ctx context.Context) (*Liquidity, error) {
	const callbacks = uniswap.BeforeAddLiquidity | uniswap.AfterAddLiquidity | uniswap.BeforeRemoveLiquidity | uniswap.AfterRemoveLiquidity
	if !uniswap.HookFlags(p.Key.Hooks).Has(callbacks) {
		return &Liquidity{}, nil
	}
	found, err := p.newPosition().depositAndWithdraw(ctx)
	if evm.CannotRun(err) || errors.Is(err, swap.ErrToken) {
		return nil, nil
	}
	return found, err
}

// newPosition is a thousandth of the pool, and large enough to measure.
func (p *prober) newPosition() position {
	const leastUnits = 1e7
	sqrtPrice := p.pool.SqrtPriceX96.Float64() / 0x1p96
	liquidity := max(p.pool.Liquidity.Float64()/1000, leastUnits*max(sqrtPrice, 1/sqrtPrice))
	return position{
		prober: p, provider: cmp.Or(p.contracts.PositionManager.Address, p.wallet(6)),
		liquidity: scaled(common.Big1, liquidity), fair: [2]float64{liquidity / sqrtPrice, liquidity * sqrtPrice},
	}
}

func (pos position) depositAndWithdraw(ctx context.Context) (*Liquidity, error) {
	const allowance = 4 // times the fair amount, for a hook that takes some
	state, funder := pos.state.Fork(), swap.Trader{Contracts: pos.contracts, Wallet: pos.provider}
	state.SetCode(pos.provider, providerCode)
	for side, amount := range pos.fair {
		if err := funder.Fund(ctx, state, pos.currency(side), scaled(common.Big1, allowance*amount)); err != nil {
			return nil, err
		}
	}
	_, ok, err := pos.modify(ctx, state, 0, pos.liquidity)
	if err != nil || !ok {
		return &Liquidity{DepositRefused: true, Detail: "it takes no deposits from outside"}, err
	}
	found := &Liquidity{}
	var early uint64
	for _, lock := range locks {
		var got float64
		withdraws := func(wait uint64) (bool, error) {
			share, ok, err := pos.modify(ctx, state.Fork(), wait, new(big.Int).Neg(pos.liquidity))
			if ok {
				got = share
			}
			return ok, err
		}
		if ok, err := withdraws(lock); err != nil {
			return nil, err
		} else if !ok {
			early = lock
			continue
		}
		if early > 0 {
			lock, err = least(early, lock, withdraws)
			found.Detail = fmt.Sprintf("a deposit is locked for %s", time.Duration(lock)*time.Second)
		}
		if found.WithdrawalTakeBps = toBps(1 - got); found.WithdrawalTakeBps > 0 {
			found.Detail = cmp.Or(found.Detail, "a deposit can be withdrawn") + ", and the hook keeps " + percent(found.WithdrawalTakeBps) + " of it"
		}
		return found, err
	}
	found.WithdrawalBlocked, found.Detail = true, "a deposit went through, but could not be withdrawn, even a year later"
	return found, nil
}

// modify returns what the provider got, as a share of the position's value: negative for a deposit.
func (pos position) modify(ctx context.Context, state *evm.State, wait uint64, liquidity *big.Int) (share float64, ok bool, err error) {
	t := pos.later(pos.newTrial(0, false, nil), wait)
	state.Block = t.block(pos.state.Block)
	state.SetBalance(t.wallet, maxAmount)
	edge := int(uniswap.MaxTick / pos.Key.TickSpacing * pos.Key.TickSpacing)
	data := swap.Calldata("modify(address,"+swap.KeyType+",(int24,int24,int256,bytes32))",
		pos.contracts.PoolManager.Address, pos.Key, -edge, edge, liquidity, common.BytesToHash(t.wallet[:]))
	result, err := state.Apply(ctx, evm.Tx{From: t.wallet, To: &pos.provider, Data: data, Gas: walletGas, GasPrice: t.gasPrice.ToBig()})
	switch {
	case err != nil:
		return 0, false, err
	case result.Revert != nil && swap.SelectorIn(result.Output) == bytecode.SelectorOf("TokenFailed()"):
		return 0, false, swap.ErrToken
	case result.Revert != nil:
		return 0, false, nil
	}
	for side, fair := range pos.fair { // over the whole range, the two are worth the same
		share += swap.Float(swap.Signed(result.Output[side*common.HashLength:][:common.HashLength])) / fair / 2
	}
	return share, true, nil
}
