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
	if drawn := e.drawn(t); drawn != nil && drawn.Cmp(paid) > 0 {
		paid = drawn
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
		f.HookTakeBps = e.take(t, swaps, f)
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
	sum := e.transferred(token, anyone, among(wallet))
	return sum.Sub(sum, e.transferred(token, among(wallet), anyone))
}

// drawn is what an exact input cost the wallet, by its calldata: a token may leave its tax out
// of its logs. It is nil unless the router drew all of the input at once.
func (e evidence) drawn(t ledger.Trade) *big.Int {
	router, wallet := e.contracts.UniversalRouter.Address, among(t.Wallet)
	if e.shared || t.ExactOutput || e.transferred(t.In.Token, wallet, among(router, e.contracts.PoolManager.Address)).Sign() == 0 {
		return nil
	}
	return new(big.Int).Sub(t.MaxIn, e.transferred(t.In.Token, among(router), wallet))
}

// parties selects the senders or the recipients of transfers, by their topic.
type parties func(common.Hash) bool

func anyone(common.Hash) bool { return true }

func among(accounts ...common.Address) parties {
	return func(topic common.Hash) bool {
		return slices.ContainsFunc(accounts, func(a common.Address) bool { return topicOf(a) == topic })
	}
}

// transferred sums a token's transfers.
func (e evidence) transferred(token common.Address, from, to parties) *big.Int {
	sum := new(big.Int)
	for _, l := range e.logs {
		if l.Address == token && len(l.Topics) == 3 && l.Topics[0] == topicTransfer && from(l.Topics[1]) && to(l.Topics[2]) {
			sum.Add(sum, new(big.Int).SetBytes(l.Data))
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
	sum := e.transferred(e.contracts.WETH.Address, anyone, among(e.contracts.UniversalRouter.Address))
	if sum.Sign() == 0 {
		return nil
	}
	return uniswap.AfterFee(sum, uint16(q.FeeBps))
}
