package trade

import (
	"math"
	"math/big"

	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/routing"
)

// record is what the ledger keeps of a trade, to find its fills and judge them by.
func (t *priced) record(calldata []byte) *ledger.Trade {
	q := t.quote
	side := func(token erc20.Token, amount *big.Int, price routing.Price) ledger.Side {
		return ledger.Side{Token: token.Address, Symbol: label(token), Decimals: token.Decimals, Amount: amount, PriceUSD: perToken(price, token.Decimals)}
	}
	record := &ledger.Trade{Wallet: t.wallet, Calldata: calldata, Quote: ledger.Quote{
		Block: q.Block, Deadline: t.deadline, In: side(t.in, q.AmountIn, q.PriceIn), Out: side(t.out, t.net, q.PriceOut),
		ExactOutput: q.Plan.ExactOutput, MaxIn: t.maxIn, MinOut: t.minOut,
		SlippageBps: *t.SlippageBps, FeeBps: int(t.policy.FeeBps), EtherUSD: perToken(q.PriceEther, 18),
	}}
	for _, leg := range q.Plan.Legs {
		record.Route = append(record.Route, ledger.Leg{Pool: leg.Pool.ID(), Hook: leg.Pool.Key.Hooks, In: leg.CurrencyIn(), Out: leg.CurrencyOut()})
	}
	return record
}

// perToken is the dollar price of one whole token, or nil.
func perToken(price routing.Price, decimals uint8) *float64 {
	if usd := price.USD * math.Pow10(int(decimals)); usd > 0 && !math.IsInf(usd, 0) {
		return &usd
	}
	return nil
}
