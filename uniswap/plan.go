package uniswap

import (
	"math/big"

	"github.com/ethereum/go-ethereum/common"
)

// Leg is one swap in one pool, with the amounts that it was quoted.
type Leg struct {
	Pool Pool
	// ZeroForOne is true when the leg sells the pool's Currency0.
	ZeroForOne          bool
	AmountIn, AmountOut *big.Int
}

// CurrencyIn returns what the leg sells.
func (l Leg) CurrencyIn() common.Address {
	if l.ZeroForOne {
		return l.Pool.Key.Currency0
	}
	return l.Pool.Key.Currency1
}

// CurrencyOut returns what the leg buys.
func (l Leg) CurrencyOut() common.Address {
	if l.ZeroForOne {
		return l.Pool.Key.Currency1
	}
	return l.Pool.Key.Currency0
}

// Plan is a trade: legs that form a directed acyclic graph of tokens, in which
// ETH and WETH are one node. It uses each pool once, and every leg into a token
// comes before any leg out of it. A plan between ETH and WETH has no legs.
type Plan struct {
	TokenIn, TokenOut common.Address
	// ExactOutput fixes what the legs buy. Otherwise what they sell is fixed.
	ExactOutput bool
	Legs        []Leg
}

// Terms are the limits and the parties of a trade.
type Terms struct {
	// Recipient gets the output and every refund.
	Recipient common.Address
	// WETH is the chain's wrapped ETH.
	WETH common.Address
	// FeeRecipient gets FeeBps of the output.
	FeeRecipient common.Address
	// MaxIn is taken from the sender: the exact input of an exact-input plan.
	MaxIn *big.Int
	// MinOut is the least that the recipient gets, after the fee.
	MinOut *big.Int
	// Rounding is how much more than MinOut an exact output may buy, of a token whose transfers round. Nil is none.
	Rounding *big.Int
	FeeBps   uint16
	// Deadline is the Unix time after which the trade reverts.
	Deadline uint64
}

// Calldata is a call to the Universal Router.
type Calldata struct {
	Data []byte
	// Value is the wei to send with the call.
	Value *big.Int
	// Commands names the router commands in Data, in order.
	Commands []string
}
