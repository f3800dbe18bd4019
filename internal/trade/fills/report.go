package fills

import (
	"math/big"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/text/units"
)

// Report is a transaction beside the quote that it came from. Amounts are whole tokens.
type Report struct {
	Status   ledger.FillStatus `json:"status" jsonschema:"pending, success, reverted or unknown. A history also has unsent and expired, for calldata that has no transaction."`
	LedgerID *int64            `json:"ledgerId" jsonschema:"Null for a transaction that is none of this ledger's swaps."`
	TxHash   *common.Hash      `json:"txHash,omitempty"`
	Time     time.Time         `json:"time,omitzero"`
	Block    uint64            `json:"block,omitzero"`
	Wallet   string            `json:"wallet,omitempty"`

	TokenIn   *Token  `json:"tokenIn,omitempty"`
	TokenOut  *Token  `json:"tokenOut,omitempty"`
	AmountIn  *string `json:"amountIn" jsonschema:"What left the wallet."`
	AmountOut *string `json:"amountOut" jsonschema:"What reached it."`
	QuotedIn  string  `json:"quotedIn,omitempty"`
	QuotedOut string  `json:"quotedOut,omitempty"`

	GasUSD       *float64 `json:"gasUsd"`
	ShortfallBps *float64 `json:"shortfallBps" jsonschema:"How much worse the price was than quoted. Negative is better."`
	HookTakeBps  *float64 `json:"hookTakeBps" jsonschema:"What the route's hooks kept beyond the LP fee. Null if it cannot be told."`
	Hooks        []string `json:"hooks,omitempty"`
	Estimated    bool     `json:"estimated,omitempty" jsonschema:"An amount is the quote's, because the wallet's own could not be read."`
}

// Token names a token. Its symbol is the token's own claim.
type Token struct {
	Address string `json:"address"`
	Symbol  string `json:"symbol"`
}

// Describe reports one transaction. The trade may be nil.
func Describe(t *ledger.Trade, f ledger.Fill) Report {
	r := Report{Status: f.Status, Time: f.Time, Block: f.Block, Estimated: f.Estimated}
	if f.TxHash != (common.Hash{}) {
		r.TxHash = &f.TxHash
	}
	if t == nil {
		return r
	}
	r.LedgerID, r.Wallet = &t.ID, t.Wallet.Hex()
	r.TokenIn, r.TokenOut = &Token{t.In.Token.Hex(), t.In.Symbol}, &Token{t.Out.Token.Hex(), t.Out.Symbol}
	r.QuotedIn, r.QuotedOut = units.Format(t.In.Amount, t.In.Decimals), units.Format(t.Out.Amount, t.Out.Decimals)
	r.GasUSD = GasUSD(f.GasWei, t.EtherUSD)
	for _, leg := range t.Route {
		if leg.Hook != (common.Address{}) {
			r.Hooks = with(r.Hooks, leg.Hook.Hex())
		}
	}
	if f.Status != ledger.Success {
		return r
	}
	r.AmountIn, r.AmountOut = new(units.Format(f.AmountIn, t.In.Decimals)), new(units.Format(f.AmountOut, t.Out.Decimals))
	if !f.Estimated {
		r.ShortfallBps = new(units.Round(t.ShortfallBps(f), 2))
	}
	if f.HookTakeBps != nil {
		r.HookTakeBps = new(units.Round(*f.HookTakeBps, 2))
	}
	return r
}

// DescribeAll reports each fill of a trade, newest first, or else that it has none.
func DescribeAll(t ledger.Trade) (reports []Report) {
	for _, f := range slices.Backward(t.Fills) {
		reports = append(reports, Describe(&t, f))
	}
	switch {
	case reports != nil:
		return reports
	case t.Open:
		return []Report{Describe(&t, ledger.Fill{Status: "unsent", Time: t.At})}
	}
	return []Report{Describe(&t, ledger.Fill{Status: "expired", Time: t.At})}
}

// GasUSD values gas, or is nil if either figure is.
func GasUSD(wei *big.Int, etherUSD *float64) *float64 {
	if wei == nil || etherUSD == nil {
		return nil
	}
	return new(units.Round(units.Float(wei, 18)**etherUSD, 8))
}
