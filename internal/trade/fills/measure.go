package fills

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/uniswap"
)

var (
	ether common.Address

	topicTransfer = crypto.Keccak256Hash([]byte("Transfer(address,address,uint256)"))
)

func topicOf(a common.Address) common.Hash { return common.BytesToHash(a[:]) }

func hooked(q ledger.Quote) bool {
	return slices.ContainsFunc(q.Route, func(leg ledger.Leg) bool { return leg.Hook != common.Address{} })
}

// evidence is what the chain shows of a transaction that succeeded.
type evidence struct {
	logs        []log
	contracts   *chain.Contracts
	etherGained *big.Int // by the wallet, gas apart; nil: not known
	replayed    []swap   // what the router paid and got, hooks' parts included; nil: not known
	shared      bool     // it carried other trades too, so the wallet's totals are not this one's
}

// measure gives a fill its amounts and its hooks' take.
func (e evidence) measure(t ledger.Trade, f ledger.Fill) ledger.Fill {
	swaps := e.swaps(t.Route)
	moved := swaps
	if e.replayed != nil {
		moved = e.replayed
	}
	poolsIn, poolsOut := new(big.Int).Neg(e.net(moved, t.In.Token)), uniswap.AfterFee(e.net(moved, t.Out.Token), uint16(t.FeeBps))
	paid, got := e.gained(t.Wallet, t.In.Token), e.gained(t.Wallet, t.Out.Token)
	if t.Out.Token == ether {
		got = cmp.Or(e.unwrapped(t.Quote), got)
	}
	if paid != nil {
		paid = new(big.Int).Neg(paid)
	}
	if len(swaps) == 0 && (paid == nil || paid.Sign() == 0) && (got == nil || got.Sign() == 0) && !e.shared {
		f.Status = ledger.Reverted // a smart wallet caught the swap's failure
		return f
	}
	if len(t.Route) == 0 { // wrapping, at one for one
		poolsIn, poolsOut = t.In.Amount, t.Out.Amount
	}

	// Without a hook, or from a replay, the pools' figures are the wallet's. A figure that
	// the calldata rules out includes something else that happened to the wallet.
	mixed := e.shared && len(swaps) != len(t.Route) // another trade crossed the same pool
	exact := !hooked(t.Quote) && !mixed || e.replayed != nil
	switch {
	case paid != nil && paid.Sign() > 0 && (t.In.Token != ether || paid.Cmp(t.MaxIn) <= 0 && paid.Cmp(poolsIn) >= 0):
		f.AmountIn = paid
	case exact:
		f.AmountIn = poolsIn
	default:
		f.AmountIn, f.Estimated = t.In.Amount, t.ExactOutput
	}
	switch {
	case got != nil && got.Sign() > 0 && (t.Out.Token != ether || got.Cmp(t.MinOut) >= 0 && (poolsOut.Sign() == 0 || got.Cmp(poolsOut) <= 0)):
		f.AmountOut = got
	case exact:
		f.AmountOut = poolsOut
	default:
		f.AmountOut, f.Estimated = t.Out.Amount, f.Estimated || !t.ExactOutput
	}
	if !hooked(t.Quote) {
		f.HookTakeBps = new(0.0)
	} else if !f.Estimated {
		f.HookTakeBps = e.take(t.Quote, swaps, f)
	}
	return f
}

// gained is the net of a token's transfers to a wallet, or nil if it is not known.
func (e evidence) gained(wallet, token common.Address) *big.Int {
	switch {
	case e.shared:
		return nil
	case token == ether:
		return e.etherGained
	}
	sum := new(big.Int)
	for _, l := range e.logs {
		if l.Address != token || len(l.Topics) != 3 || l.Topics[0] != topicTransfer {
			continue
		}
		amount := new(big.Int).SetBytes(l.Data)
		if l.Topics[2] == topicOf(wallet) {
			sum.Add(sum, amount)
		}
		if l.Topics[1] == topicOf(wallet) {
			sum.Sub(sum, amount)
		}
	}
	return sum
}

// unwrapped is the ETH that a route through WETH alone paid out, by the WETH that
// reached the router. Unlike a balance, that stays readable. It is nil for any other route.
func (e evidence) unwrapped(q ledger.Quote) *big.Int {
	if e.shared || slices.ContainsFunc(q.Route, func(leg ledger.Leg) bool { return leg.Out == ether }) {
		return nil
	}
	sum, router := new(big.Int), topicOf(e.contracts.UniversalRouter.Address)
	for _, l := range e.logs {
		if l.Address == e.contracts.WETH.Address && len(l.Topics) == 3 && l.Topics[0] == topicTransfer && l.Topics[2] == router {
			sum.Add(sum, new(big.Int).SetBytes(l.Data))
		}
	}
	if sum.Sign() == 0 {
		return nil
	}
	return uniswap.AfterFee(sum, uint16(q.FeeBps))
}
