// Package provider is what the swap providers have in common: their interface,
// their errors, and one careful HTTP client.
package provider

import (
	"context"
	"math/big"
	"time"

	"github.com/hookline/hookline/internal/payments/network"
	"github.com/hookline/hookline/internal/text/units"
)

// Provider swaps what is sent to a deposit address and pays it out on any chain.
// Every error is an *Error.
type Provider interface {
	Name() string
	// Quote prices a request and creates nothing. The addresses may be placeholders.
	Quote(ctx context.Context, r Request) (Quote, error)
	// Create opens one order, in one attempt.
	Create(ctx context.Context, r Request) (Order, error)
	Status(ctx context.Context, id string) (Status, error)
}

// Lister is a Provider with lists of its own.
type Lister interface {
	Provider
	// Chains is cached, and never empty without an error. Callers must not change it.
	Chains(ctx context.Context) ([]Chain, error)
	// Search finds tokens of one of those chains beyond the ones it lists.
	Search(ctx context.Context, c Chain, query string) ([]Token, error)
}

// Chain is a network as one provider serves it.
type Chain struct {
	network.Network
	Send, Receive bool
	Tokens        []Token
}

// Token is a coin on one chain.
type Token struct {
	Address      string // empty for the native coin
	Symbol, Name string // a stranger's text, already sanitized
	Decimals     uint8
	Verified     bool
	Send         bool    // it may be deposited, not only received
	USD          float64 // for one whole token; zero if unknown
	ID           string  // what the provider calls it
}

// Worth is an amount's dollar value at the listed price, or zero without one.
func (t Token) Worth(amount *big.Int) float64 { return units.Float(amount, t.Decimals) * t.USD }

// Asset is a token together with its chain.
type Asset struct {
	Network network.Network
	Token
}

// Request is a swap to price or to create. Its addresses have been checked.
type Request struct {
	From, To            Asset
	Amount              *big.Int // of From, or of To with ExactOutput
	ExactOutput         bool
	Recipient, RefundTo string
	SlippageBps         int
}

// Quote is a provider's price.
type Quote struct {
	AmountIn          *big.Int // what to deposit, any allowance for slippage included
	AmountOut, MinOut *big.Int
	InUSD, OutUSD     float64 // zero if unknown
	Fees              []Fee
	ETA               time.Duration
	AtLeast           bool // the payout floats, and MinOut is a cushion rather than a limit
	Notes             []string
}

// Fee is one cost of a route.
type Fee struct {
	Name     string  `json:"name"`
	Amount   string  `json:"amount,omitempty" jsonschema:"In whole tokens."`
	Symbol   string  `json:"symbol,omitempty"`
	USD      float64 `json:"usd,omitempty"`
	Included bool    `json:"included" jsonschema:"Whether the route's amounts already allow for it."`
}

// Order is a swap that waits for its deposit.
type Order struct {
	Quote
	ID, DepositAddress, Memo string
	Deadline                 time.Time
	RefundNote               string
	Proof                    string // the provider's signed reply, to keep for a dispute
}

// State is how far a swap has come.
type State string

// The states. Whatever a provider says that is not known to be final is Pending.
const (
	Pending  State = "pending"
	Success  State = "success"
	Refunded State = "refunded"
	Failed   State = "failed"
)

// Status is a swap's progress.
type Status struct {
	State             State
	Stage             string // the provider's own word
	Detail            string // what the user should know or do
	InTxs, OutTxs     []string
	Delivered, Refund string // in whole tokens, where the provider says
}

// Find returns the token at an address.
func (c Chain) Find(address string) (Token, bool) {
	for _, t := range c.Tokens {
		if c.Format.Same(t.Address, address) {
			return t, true
		}
	}
	return Token{}, false
}

// ChainOf returns a provider's view of the chain with that key.
func ChainOf(chains []Chain, key string) (Chain, bool) {
	for _, c := range chains {
		if c.Key == key {
			return c, true
		}
	}
	return Chain{}, false
}

// Window is how long an order from this chain should stay open: long enough for
// a person to send the deposit and for the chain to confirm it.
func Window(origin network.Network) time.Duration {
	if origin.VM() == "bvm" {
		return 2 * time.Hour
	}
	return 30 * time.Minute
}
