package explorer

import (
	"math/big"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

type poolPage struct {
	poolRow
	Hook    *report.Hook
	Outside string
	Trading store.PoolTrading
	Latest  []swapRow
	Charts  charts
	Prices  prices
	Fills   []fillRow
}

// swapRow has amounts in whole tokens, as the trader saw them.
type swapRow struct {
	store.ValuedSwap
	Whole0, Whole1 amount
	Outside        string
	// HookFilled swaps log 0 and 0.
	HookFilled bool
}

type amount struct{ Rounded, Exact string }

func (v *visit) pool() (page, error) {
	id, err := poolID(v.request.PathValue("id"))
	if err != nil {
		return page{}, notFound("A pool's id is 0x and 64 hex digits, or a v3 pool's address.")
	}
	pool, found, err := v.index.Pool(v.ctx(), id)
	if err != nil {
		return page{}, err
	}
	if !found {
		return page{}, notFound("The index knows no pool with this id.")
	}
	rows, err := v.poolRows(pool)
	if err != nil {
		return page{}, err
	}
	body := poolPage{poolRow: rows[0]}
	if pool.Protocol == uniswap.V3 {
		body.Outside = v.outside("address", pool.String())
	}
	if body.Prices, err = v.poolPrices(body.poolRow); err != nil {
		return page{}, err
	}
	err = v.addTrading(&body)
	return page{Template: "pool", Title: body.Token0.Label() + " / " + body.Token1.Label(), Body: body}, err
}

// poolID reads a v4 pool's id or a v3 pool's address.
func poolID(s string) (common.Hash, error) {
	if address, err := text.Address(s); err == nil {
		return common.BytesToHash(address[:]), nil
	}
	return text.Hash(s)
}

func (v *visit) addTrading(body *poolPage) (err error) {
	if body.Hooked() {
		hook, _, err := v.index.Hook(v.ctx(), body.Key.Hooks)
		if err != nil {
			return err
		}
		described, err := report.Describe(v.ctx(), v.index, hook)
		if err != nil {
			return err
		}
		body.Hook = &described[0]
		if body.Fills, err = v.fills(body.Key.Hooks, new(body.ID())); err != nil {
			return err
		}
	}
	if body.Trading, err = v.index.PoolTrading(v.ctx(), body.ID(), pageSize); err != nil {
		return err
	}
	for _, swap := range body.Trading.Latest {
		body.Latest = append(body.Latest, swapRow{
			swap, newAmount(swap.Amount0, body.Token0), newAmount(swap.Amount1, body.Token1),
			v.outside("tx", swap.TxHash.Hex()), swap.Amount0 == "0" && swap.Amount1 == "0",
		})
	}
	body.Charts, err = v.charts(func(since uint64) ([]store.Hour, error) { return v.index.PoolHours(v.ctx(), body.ID(), since) })
	return err
}

// newAmount keeps every whole digit, and as many decimals as make six digits that count.
func newAmount(raw string, t token) amount {
	const significant = 6
	value, _ := new(big.Int).SetString(raw, 10) // the index wrote it
	if !t.Known {
		return amount{raw + " units", raw}
	}
	exact := units.Format(value, t.Decimals)
	whole, fraction, _ := strings.Cut(exact, ".")
	keep := max(0, significant-len(strings.TrimLeft(whole, "-0")))
	if keep == significant {
		keep += len(fraction) - len(strings.TrimLeft(fraction, "0"))
	}
	if fraction = strings.TrimRight(fraction[:min(keep, len(fraction))], "0"); fraction != "" {
		whole += "." + fraction
	}
	return amount{whole, exact}
}
