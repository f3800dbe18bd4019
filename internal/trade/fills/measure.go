package fills

import (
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
	topicV3Swap   = crypto.Keccak256Hash([]byte("Swap(address,address,int256,int256,uint160,uint128,int24)"))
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
	shared      bool     // it carried other trades too, so the wallet's totals are not this one's
}

// measure gives a fill its amounts and its hooks' take.
func (e evidence) measure(t ledger.Trade, f ledger.Fill) ledger.Fill {
	swaps := e.swaps(t.Route)
	poolsIn, poolsOut := new(big.Int).Neg(e.net(swaps, t.In.Token)), uniswap.AfterFee(e.net(swaps, t.Out.Token), uint16(t.FeeBps))
	paid, got := e.gained(t.Wallet, t.In.Token), e.gained(t.Wallet, t.Out.Token)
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

	// Without a hook the pools' figures are the wallet's. A figure that the calldata
	// rules out includes something else that happened to the wallet.
	exact := !hooked(t.Quote)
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
	if exact {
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

// swap is what one pool took and gave, by its own log. A swap against the leg's
// direction has negative amounts.
type swap struct {
	ledger.Leg
	in, out *big.Int
}

// swaps reads the router's swaps in the route's pools, in the route's order. Those
// that a hook made itself have another sender.
func (e evidence) swaps(route []ledger.Leg) (swaps []swap) {
	router := topicOf(e.contracts.UniversalRouter.Address)
	for _, leg := range route {
		for _, l := range e.logs {
			if len(l.Topics) != 3 || len(l.Data) < 64 {
				continue
			}
			gain0, gain1 := signed(l.Data[:32]), signed(l.Data[32:64]) // the swapper's
			switch {
			case l.Address == e.contracts.PoolManager.Address && [3]common.Hash(l.Topics) == [3]common.Hash{uniswap.TopicSwap, leg.Pool, router}:
			case topicOf(l.Address) == leg.Pool && l.Topics[0] == topicV3Swap && l.Topics[1] == router:
				gain0, gain1 = gain0.Neg(gain0), gain1.Neg(gain1) // v3 logs the pool's
			default:
				continue
			}
			if leg.In.Cmp(leg.Out) > 0 {
				gain0, gain1 = gain1, gain0
			}
			swaps = append(swaps, swap{leg, gain0.Neg(gain0), gain1})
		}
	}
	return swaps
}

func signed(word []byte) *big.Int {
	n := new(big.Int).SetBytes(word)
	if n.Bit(255) == 1 {
		n.Sub(n, new(big.Int).Lsh(common.Big1, 256))
	}
	return n
}

// asset counts WETH as ETH, as a route does.
func (e evidence) asset(token common.Address) common.Address {
	if token == e.contracts.WETH.Address {
		return ether
	}
	return token
}

// net is how much of a token the pools gave, less what they took.
func (e evidence) net(swaps []swap, token common.Address) *big.Int {
	sum := new(big.Int)
	for _, s := range swaps {
		if e.asset(s.Out) == e.asset(token) {
			sum.Add(sum, s.out)
		}
		if e.asset(s.In) == e.asset(token) {
			sum.Sub(sum, s.in)
		}
	}
	return sum
}
