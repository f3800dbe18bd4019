package signer

import "github.com/hookline/hookline/internal/trade"

// QuoteInput describes a swap.
type QuoteInput struct {
	TokenIn     string `json:"tokenIn" jsonschema:"The token to sell: ETH, WETH, USDG, the ticker of a genuine Stock Token, or a 0x address."`
	TokenOut    string `json:"tokenOut" jsonschema:"The token to buy, written in the same way."`
	AmountIn    string `json:"amountIn" jsonschema:"How much to sell, as a decimal string in whole tokens, such as 12.5."`
	SlippageBps *int   `json:"slippageBps,omitempty" jsonschema:"How far the price may move before the swap reverts, in basis points from 1 to 300. Defaults to the policy's ceiling."`
}

// SwapInput previews a swap, or confirms it.
type SwapInput struct {
	QuoteInput
	Confirm bool `json:"confirm,omitempty" jsonschema:"Leave out to preview. true signs and sends what the same arguments previewed in the last two minutes."`
}

// TransferInput previews a transfer of USDG, or confirms it.
type TransferInput struct {
	To      string `json:"to" jsonschema:"The recipient's 0x address."`
	Amount  string `json:"amount" jsonschema:"How much USDG to send, as a decimal string such as 12.5."`
	Confirm bool   `json:"confirm,omitempty" jsonschema:"Leave out to preview. true signs and sends what the same arguments previewed in the last two minutes."`
}

// Caps is what this process may still spend.
type Caps struct {
	PerCallUSD          float64 `json:"perCallUsd"`
	SessionRemainingUSD float64 `json:"sessionRemainingUsd"`
}

// Outcome says whether anything was sent, and with what result.
type Outcome struct {
	Caps      Caps   `json:"caps"`
	Confirmed bool   `json:"confirmed"`
	Message   string `json:"message,omitempty"`

	Status          string   `json:"status,omitempty"`
	TransactionHash string   `json:"transactionHash,omitempty"`
	BlockNumber     string   `json:"blockNumber,omitempty"`
	GasUsed         string   `json:"gasUsed,omitempty"`
	Explorer        string   `json:"explorer"` // empty on a chain without one
	SessionSpentUSD *float64 `json:"sessionSpentUsd,omitempty"`
}

// Routing is the way that a swap takes.
type Routing struct {
	Route []string     `json:"route" jsonschema:"The addresses of the tokens that the largest share passes. The zero address is ETH."`
	Paths []trade.Path `json:"paths"`
}

// Shares gives a swap's amounts of Stock Tokens in shares, with the shares that one token is.
type Shares struct {
	SharesIn      string `json:"sharesIn,omitempty"`
	MultiplierIn  string `json:"uiMultiplierIn,omitempty"`
	SharesOut     string `json:"sharesOut,omitempty"`
	MultiplierOut string `json:"uiMultiplierOut,omitempty"`
}

// Token is a token as the caller wrote it, and what that resolved to.
type Token struct {
	Ref     string `json:"ref"`
	Symbol  string `json:"symbol"`
	Address string `json:"address"`
}

// SwapTerms is a swap as it was, or would be, signed.
type SwapTerms struct {
	Action          string  `json:"action"`
	Network         string  `json:"network"`
	From            string  `json:"from"`
	Spend           string  `json:"spend"` // such as "10 USDG", like the other two amounts
	SpendValueUSD   float64 `json:"spendValueUsd"`
	ReceiveEstimate string  `json:"receiveEstimate"`
	MinReceived     string  `json:"minReceived"`
	Routing
	Shares
	Cost        trade.Cost `json:"cost"`
	SlippageBps int        `json:"slippageBps"`
	Warnings    []string   `json:"warnings,omitempty"`

	// NeedsApproval tells a preview that approvals will be sent before the swap.
	NeedsApproval bool `json:"needsApproval,omitempty"`

	AmountOutMinimum string   `json:"amountOutMinimum,omitempty"`
	ApprovalHashes   []string `json:"approvalHashes,omitempty"`
}

// SwapResult is the answer of execute_swap.
type SwapResult struct {
	SwapTerms
	Outcome
	// AmountReceived is what arrived, in whole tokens. It is absent if the node cannot say.
	AmountReceived string `json:"amountReceived,omitempty"`
}

// TransferTerms is a transfer as it was, or would be, signed.
type TransferTerms struct {
	Action   string  `json:"action"`
	Network  string  `json:"network"`
	From     string  `json:"from"`
	To       string  `json:"to"`
	Amount   string  `json:"amount"`
	ValueUSD float64 `json:"valueUsd"`
}

// TransferResult is the answer of transfer_usdg.
type TransferResult struct {
	TransferTerms
	Outcome
}

// QuoteResult is the answer of get_swap_quote.
type QuoteResult struct {
	Network       string   `json:"network"`
	TokenIn       Token    `json:"tokenIn"`
	TokenOut      Token    `json:"tokenOut"`
	AmountIn      string   `json:"amountIn"`
	AmountOut     string   `json:"amountOut"`
	MinReceived   string   `json:"minReceived"`
	InputValueUSD *float64 `json:"inputValueUsd"`
	SlippageBps   int      `json:"slippageBps"`
	Routing
	Shares
	Cost        trade.Cost `json:"cost"`
	GasEstimate string     `json:"gasEstimate"`
	AsOf        string     `json:"asOf"`
	Blocked     []string   `json:"blocked"` // why execute_swap would refuse
	Warnings    []string   `json:"warnings,omitempty"`
}
