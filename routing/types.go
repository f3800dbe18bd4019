package routing

import (
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/uniswap"
)

// Request describes a swap. Native ETH is the zero address.
type Request struct {
	TokenIn, TokenOut common.Address
	// Amount is what is sold, or with ExactOutput what is bought, in the token's base units.
	Amount      *big.Int
	ExactOutput bool
	// Slippage is the fraction by which the price may move, and MinOut, if set, the least output
	// that will do. They matter only if the trade must change its mode: see [Quote.Plan].
	Slippage float64
	MinOut   *big.Int
	// From is the wallet, if known. Hooks see it as the origin of the transaction.
	From common.Address

	// Bar returns why a pool must not be on the route, or "" to allow it.
	// It is asked before any RPC call. Nil allows every pool.
	Bar func(uniswap.Pool) (reason string)
	// MaxFee is the most that the route may pay in fees, as a fraction. Nil allows any.
	MaxFee *float64
	// BarHookFee returns why a hook may not keep this fraction of a swap, or "". Nil allows any.
	BarHookFee func(fee float64) (reason string)
	// LastResort quotes through barred pools, or beyond the limits on fees, if nothing
	// else leads anywhere, so that the caller can show what it refuses.
	LastResort bool
	// Taxed quotes a token that taxes transfers as if it did not, for a caller that heeds [Quote.TaxIn] and TaxOut.
	Taxed bool
	// Via reports whether a route may pass through token. Hubs are ETH, USDG and the
	// genuine Stock Tokens. Nil allows hubs only.
	Via func(token common.Address, hub bool) bool
	// ExtraVia lists more tokens to try as intermediates. Via is not asked about them.
	ExtraVia []common.Address
}

// Findings is what the caller learnt from the chain while a [Survey] sampled its pools.
type Findings struct {
	// Bar bars more pools, as [Request.Bar] does.
	Bar func(uniswap.Pool) (reason string)
	// Cheats reports the pools that are known to cheat. Nil reports none.
	Cheats func(uniswap.Pool) bool
	// Feeds gives the dollar value of a base unit of the tokens that have a price feed.
	// OldFeeds count only for a token whose price nothing else checks.
	Feeds, OldFeeds map[common.Address]float64
	// NoV3Sale leaves out the v3 pools of the token sold, for good.
	NoV3Sale bool
	// Tax is the fraction that the tokens keep of the trade. It counts against [Request.MaxFee].
	Tax float64
}

// Fees is what a route charges now, as fractions of the trade. The protocol's fee counts as LP's.
type Fees struct {
	// Total is all of them, one after the other. LP and Hook are what each kind would take alone.
	Total, LP, Hook float64
	// HookByLeg is what the hook keeps of each leg of the plan.
	HookByLeg []float64
}

// Quote is a plan that ran on the chain at Block, with the amounts it gave.
type Quote struct {
	Block     uint64
	BlockTime uint64   // Unix seconds
	GasPrice  *big.Int // wei; what the plan was run and costed at

	// Plan has no legs when the swap only wraps or unwraps ETH. If the best pools take only
	// the other swap mode, so does the plan, and the request's Amount is its limit: it then buys
	// an exact output for at most that much, or sells an exact input for at least that much.
	Plan                uniswap.Plan
	AmountIn, AmountOut *big.Int
	// OtherModeBetter says that such pools offered more, but that no such plan ran.
	OtherModeBetter bool
	// RoundingIn and RoundingOut bound the units that a transfer of each token may lose to
	// rounding. An exact output buys twice RoundingOut more than was asked.
	RoundingIn, RoundingOut *big.Int
	// TaxIn and TaxOut are the fractions that a test transfer of each token lost, which the amounts
	// leave out. A tax may lie on purchases or sales alone. They are zero without [Request.Taxed].
	TaxIn, TaxOut float64
	// Fees is nil when a leg's fee cannot be measured.
	Fees *Fees
	// Gas estimates the whole transaction. [Router.Simulate] measures it.
	Gas    uint64
	GasUSD float64 // zero if ETH has no price
	// Impact is how far the trade's own size worsens its price, as a fraction (0.01 is 1%),
	// against the marginal price before it, LP and hook fees apart. Nil when it cannot be measured.
	Impact *float64
	// HookShift is the largest fraction by which a hook's own swaps worsen a leg's price before
	// it is filled. That is in the amounts, and is neither a fee nor impact.
	HookShift float64
	// Paths is the plan seen as end-to-end paths, largest share first.
	Paths []Path

	// BestUnhooked is the output of the best plan without hooks (with ExactOutput, its input).
	// Nil when there is none.
	BestUnhooked *big.Int
	// Candidates are the best unsplit paths, best first.
	Candidates []Candidate
	// Excluded lists the hooked pools that were left out of the search.
	Excluded []Exclusion
	// Forgone estimates how much more output the excluded hooks offered (with ExactOutput,
	// how much less input). Zero when leaving them out cost nothing.
	Forgone *big.Int

	// PriceIn and PriceOut are the prices of the two tokens at Block. No excluded hook sets them.
	PriceIn, PriceOut Price
	// ReferenceIn and ReferenceOut are their values apart from the route. PriceChecked says that
	// some part of the route runs between two checked tokens, so that a wrong price there would show.
	ReferenceIn, ReferenceOut Reference
	PriceChecked              bool
	// PriceEther values the gas.
	PriceEther Price
}

// Hop is one pool, crossed in one direction.
type Hop struct {
	Pool              uniswap.Pool
	TokenIn, TokenOut common.Address // as the pool names them, so ETH and WETH differ
}

// Path is the part of a trade that follows one sequence of pools.
type Path struct {
	ShareBps int // of the input; the shares of a quote add up to 10,000
	Hops     []Hop
}

// Candidate is what one path would give if it took the whole trade.
// Amounts through hooked pools are estimates.
type Candidate struct {
	Hops                []Hop
	AmountIn, AmountOut *big.Int
}

// Exclusion is a hooked pool that was left out of the search.
type Exclusion struct {
	Pool   uniswap.Pool
	Reason string
}

// RouteError is the error of a quote that found no plan.
// It wraps [ErrNoRoute] or [ErrTooLarge].
type RouteError struct {
	Err error
	// Excluded lists the hooked pools that were left out of the search.
	Excluded []Exclusion
	// OtherMode says that pools which take only the other swap mode join the tokens.
	OtherMode bool

	barred bool // a plan exists through the excluded hooks
}

// Error names the cause and the first excluded hook, if that hook stood in the way.
func (e *RouteError) Error() string {
	if e.barred && len(e.Excluded) > 0 {
		first := e.Excluded[0]
		return e.Err.Error() + " without hook " + text.Hex(first.Pool.Key.Hooks) + ": " + first.Reason
	}
	return e.Err.Error()
}

// Unwrap returns the cause.
func (e *RouteError) Unwrap() error { return e.Err }

// Price is the marginal price of a token, fees apart, with USDG taken as one dollar.
type Price struct {
	Token common.Address
	// USD is the value of the token's base units. Zero means unpriced.
	USD float64
	// Hops leads from the token to USDG. It is empty for USDG itself and for an unpriced token.
	// A hooked pool appears only where no path without one is deep enough to set a price.
	Hops      []Hop
	Block     uint64
	BlockTime uint64 // Unix seconds
}
