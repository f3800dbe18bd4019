package portfolio

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/internal/trade/fills"
)

// lot is what a wallet's fills have left it of one token, at their average cost.
type lot struct {
	amount   big.Int
	costUSD  float64
	realized float64
}

// books is a wallet's account by its fills alone. USDG is the unit, and has no lot.
type books struct {
	lots        map[common.Address]*lot
	realizedUSD float64
	gasUSD      float64
}

// keepBooks replays a wallet's fills in the chain's order.
func keepBooks(trades []ledger.Trade, usdg common.Address) books {
	type entry struct {
		quote ledger.Quote
		ledger.Fill
	}
	var entries []entry
	for _, t := range trades {
		for _, f := range t.Fills {
			entries = append(entries, entry{t.Quote, f})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.Block, b.Block), cmp.Compare(a.Index, b.Index)) })

	b := books{lots: map[common.Address]*lot{}}
	for _, e := range entries {
		if gas := fills.GasUSD(e.GasWei, e.quote.EtherUSD); gas != nil {
			b.gasUSD += *gas
		}
		if e.Status != ledger.Success {
			continue
		}
		usd, priced := worth(e.quote, e.Fill, usdg)
		if sold := b.lots[e.quote.In.Token]; sold != nil {
			covered, cost := sold.take(e.AmountIn)
			if priced {
				gain := usd*ratio(covered, e.AmountIn) - cost
				sold.realized, b.realizedUSD = sold.realized+gain, b.realizedUSD+gain
			}
		}
		if token := e.quote.Out.Token; priced && token != usdg {
			bought := cmp.Or(b.lots[token], new(lot))
			bought.amount.Add(&bought.amount, e.AmountOut)
			bought.costUSD += usd
			b.lots[token] = bought
		}
	}
	return b
}

// worth values a fill by its most dependable side: USDG, then ETH, then what was sold.
func worth(q ledger.Quote, f ledger.Fill, usdg common.Address) (usd float64, priced bool) {
	q.In.Amount, q.Out.Amount = f.AmountIn, f.AmountOut
	sides := []ledger.Side{q.In, q.Out}
	if q.Out.Token == usdg || q.Out.Token == ether && q.In.Token != usdg {
		slices.Reverse(sides)
	}
	for _, side := range sides {
		if side.Token == usdg {
			side.PriceUSD = new(1.0)
		}
		if side.PriceUSD != nil {
			return units.Float(side.Amount, side.Decimals) * *side.PriceUSD, true
		}
	}
	return 0, false
}

// part is as much of an amount as the lot covers, and what that cost.
func (l *lot) part(amount *big.Int) (covered *big.Int, costUSD float64) {
	if amount.Cmp(&l.amount) > 0 {
		amount = &l.amount
	}
	return new(big.Int).Set(amount), l.costUSD * ratio(amount, &l.amount)
}

// take removes a part. Any more that was sold came from elsewhere, at an unknown cost.
func (l *lot) take(amount *big.Int) (covered *big.Int, costUSD float64) {
	covered, costUSD = l.part(amount)
	l.amount.Sub(&l.amount, covered)
	l.costUSD -= costUSD
	return covered, costUSD
}

func ratio(part, whole *big.Int) float64 {
	if whole.Sign() == 0 {
		return 0
	}
	r, _ := new(big.Rat).SetFrac(part, whole).Float64()
	return r
}
