// Package trade turns an order into a quote or a transaction: it asks the
// router for a route, gathers the facts that the policy judges, records the
// spend, and only then returns calldata. It holds no key and sends nothing.
package trade

import (
	"math/big"

	"github.com/hookline/hookline/internal/policy"
)

// Refusal is the error of a request that the policy does not allow.
type Refusal = policy.Refusal

// QuoteResult is a price and what the policy would say to it. It never holds calldata.
type QuoteResult struct {
	Quote   Quote         `json:"quote"`
	MaxIn   string        `json:"maxIn,omitempty"`
	SizeUSD *float64      `json:"sizeUsd"`
	Policy  PolicyVerdict `json:"policy"`
	Next    string        `json:"next"`

	// Unsellable is set when the Sellable check failed, whether or not the policy requires it.
	Unsellable bool `json:"-"`
}

// PolicyVerdict is the policy's view of a quote.
type PolicyVerdict struct {
	Name       string        `json:"name"`
	WouldAllow bool          `json:"wouldAllow"`
	Rules      []policy.Rule `json:"rules"`
}

// Quote is a route and its amounts, in whole tokens.
type Quote struct {
	ChainID           uint64         `json:"chainId"`
	Block             uint64         `json:"block"`
	TokenIn           Token          `json:"tokenIn"`
	TokenOut          Token          `json:"tokenOut"`
	AmountIn          string         `json:"amountIn"`
	AmountOut         string         `json:"amountOut"`
	AmountOutAfterFee string         `json:"amountOutAfterFee"`
	MinOut            string         `json:"minOut"`
	MaxIn             string         `json:"maxIn,omitempty"` // exact output only
	SlippageBps       int            `json:"slippageBps"`
	FeeBps            int            `json:"feeBps"`
	PriceImpactPct    *float64       `json:"priceImpactPct"`
	Cost              Cost           `json:"cost"`
	Kind              string         `json:"kind"` // single, split or multi-hop
	Route             []Path         `json:"route"`
	RouteGas          uint64         `json:"routeGas"` // the search's estimate
	BestUnhookedOut   *string        `json:"bestUnhookedOut"`
	BestUnhookedIn    string         `json:"bestUnhookedIn,omitempty"` // exact output only
	PinsOK            bool           `json:"pinsOk"`
	Hooks             []RouteHook    `json:"hooks"`
	Excluded          []ExcludedHook `json:"excluded"`
	ExclusionCostBps  *float64       `json:"exclusionCostBps,omitempty"` // how much better the barred hooks quoted
	Warnings          []Warning      `json:"warnings"`
	Blocked           []string       `json:"blocked"` // each failed rule, in words
	Candidates        []Candidate    `json:"candidates"`
}

// Token names a token. Its symbol is the token's own claim.
type Token struct {
	Address  string `json:"address"`
	Symbol   string `json:"symbol"`
	Decimals uint8  `json:"decimals"`
	Native   bool   `json:"native,omitempty"`
	IsStock  bool   `json:"isStockToken,omitempty"`

	// For a Stock Token: the shares that one token is, and this trade's amount in shares.
	Multiplier string `json:"uiMultiplier,omitempty"`
	Shares     string `json:"shares,omitempty"`
}

// Path is one share of a trade and the pools it passes.
type Path struct {
	ShareBps int      `json:"shareBps"`
	Hops     []string `json:"hops"`

	// Tokens are the addresses that it passes, from the input to the output.
	Tokens []string `json:"-"`
}

// RouteHook is a hook on the route, as it was at the quote's block.
type RouteHook struct {
	Hook     string   `json:"hook"`
	Codehash *string  `json:"codehash"`
	Pinned   *string  `json:"pinned"` // the pinned codehash
	Status   string   `json:"status"`
	Flags    []string `json:"flags"`
	Proxy    bool     `json:"proxy"`
	Rating   *string  `json:"rating"` // null without a passport
	Score    *int     `json:"score"`
}

// ExcludedHook is a hook that the search left out.
type ExcludedHook struct {
	Hook   string `json:"hook"`
	Reason string `json:"reason"`
}

// Warning is something to weigh that does not refuse by itself.
type Warning struct {
	Level   string `json:"level"` // high, medium or info
	Message string `json:"message"`
}

// Candidate is what one path would give for the whole trade.
type Candidate struct {
	Label     string  `json:"label"`
	Venue     string  `json:"venue"`
	Hooked    bool    `json:"hooked"`
	AmountOut *string `json:"amountOut"`
	AmountIn  string  `json:"amountIn,omitempty"` // exact output only
}

// The statuses of a Result.
const (
	StatusReady         = "ready"
	StatusNeedsApproval = "needs_approval"
)

// Result is a transaction to sign, or the approvals that must come first.
type Result struct {
	Status  string `json:"status"`
	ChainID uint64 `json:"chainId"`

	Tx            *Tx      `json:"tx,omitempty"`
	Deadline      uint64   `json:"deadline,omitempty"` // Unix seconds
	Commands      []string `json:"commands,omitempty"`
	MinOut        string   `json:"minOut,omitempty"`
	MaxIn         string   `json:"maxIn,omitempty"`
	GasEstimate   string   `json:"gasEstimate,omitempty"`
	SizeUSD       float64  `json:"sizeUsd,omitempty"`
	SpentTodayUSD float64  `json:"spentTodayUsd,omitempty"` // with this trade
	DailyCapUSD   float64  `json:"dailyCapUsd,omitempty"`
	LedgerID      int64    `json:"ledgerId,omitempty"`

	Approvals []Approval `json:"approvals,omitempty"`
	Missing   []string   `json:"missing,omitempty"`

	Rules []policy.Rule `json:"rules"`
	Quote Quote         `json:"quote"`
	Next  string        `json:"next"`

	// The same in the chain's units, for a caller that signs. Expected and Minimum
	// are outputs after any fee. Call is set once the spend is recorded.
	Size     policy.USD `json:"-"`
	Expected *big.Int   `json:"-"`
	Minimum  *big.Int   `json:"-"`
	Call     *Call      `json:"-"`
}

// Tx is an unsigned transaction. Its value is in wei.
type Tx struct {
	To    string `json:"to"`
	Data  string `json:"data"`
	Value string `json:"value"`
	From  string `json:"from"`
}

// Approval is an unsigned transaction that lets one swap take its input.
type Approval struct {
	To          string `json:"to"`
	Data        string `json:"data"`
	Value       string `json:"value"`
	Description string `json:"description"`

	Call Call `json:"-"`
}

// PolicyResult is the policy in force and how much of it is used.
type PolicyResult struct {
	Policy            policy.Document  `json:"policy"`
	PolicyOnDisk      *policy.Document `json:"policyOnDisk,omitempty"`
	Paused            bool             `json:"paused"`
	Source            string           `json:"source"`
	SpentTodayUSD     float64          `json:"spentTodayUsd"`
	RemainingTodayUSD float64          `json:"remainingTodayUsd"`
	TradesInWindow    int              `json:"tradesInWindow"`
	Window            string           `json:"window"`
	PaidTodayUSD      *float64         `json:"paidTodayUsd,omitempty"` // with a payments section
	Warnings          []Warning        `json:"warnings,omitempty"`
}
