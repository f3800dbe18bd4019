package export

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/parquet-go/parquet-go"
)

type pool struct {
	PoolID       string   `parquet:"pool_id"`
	Protocol     string   `parquet:"protocol,dict"`
	Currency0    *string  `parquet:"currency0"`
	Currency1    *string  `parquet:"currency1"`
	Fee          *int64   `parquet:"fee"`
	TickSpacing  *int64   `parquet:"tick_spacing"`
	Hook         *string  `parquet:"hook,dict"`
	CreatedBlock *int64   `parquet:"created_block"`
	Swaps        int64    `parquet:"swaps"`
	FewAccounts  bool     `parquet:"few_accounts"`
	TVLUSD       *float64 `parquet:"tvl_usd"`
	Earnings
}

// Earnings are the columns that pools and hooks share. They sum all that is indexed.
type Earnings struct {
	TakeUSD        *float64 `parquet:"take_usd"`
	LPFeesUSD      *float64 `parquet:"lp_fees_usd"`
	AuditedTakeUSD *float64 `parquet:"audited_take_usd"`
}

func earningsOf(v []any) Earnings {
	return Earnings{optional[float64](v[0]), optional[float64](v[1]), optional[float64](v[2])}
}

// writePools sums the hours in one pass, since they are not in the order of their pools.
func (e *exporter) writePools(ctx context.Context) error {
	sums, err := e.query(ctx, `
		SELECT (SELECT pool_id FROM pools WHERE id = pool), sum(take_micro_usd) / 1e6, sum(lp_micro_usd) / 1e6, sum(audited_micro_usd) / 1e6
		FROM valued_earnings GROUP BY +pool`)
	if err != nil {
		return err
	}
	earned := make(map[string]Earnings, len(sums))
	for _, v := range sums {
		earned[as[string](v[0])] = earningsOf(v[1:])
	}
	return writeTable(ctx, e, "pools", poolsQuery, func(v []any) pool {
		p := poolOf(v)
		if p.Earnings = earned[p.PoolID]; p.Swaps == 0 {
			p.Earnings = Earnings{new(0.0), new(0.0), new(0.0)}
		}
		return p
	})
}

const poolsQuery = `
	SELECT pool_id, protocol, currency0, currency1, fee, tick_spacing, hook, created_block, swaps, few_accounts, tvl_usd
	FROM v_pools WHERE pool_id`

func poolOf(v []any) pool {
	return pool{
		as[string](v[0]), as[string](v[1]), optional[string](v[2]), optional[string](v[3]), optional[int64](v[4]),
		optional[int64](v[5]), optional[string](v[6]), optional[int64](v[7]), as[int64](v[8]), as[int64](v[9]) != 0, optional[float64](v[10]),
		Earnings{},
	}
}

type hook struct {
	Hook       string  `parquet:"hook"`
	Flags      int64   `parquet:"flags"`
	Pools      int64   `parquet:"pools"`
	Swaps      int64   `parquet:"swaps"`
	FirstBlock *int64  `parquet:"first_block"`
	PinStatus  string  `parquet:"pin_status,dict"`
	Score      *int64  `parquet:"score"`
	Rating     *string `parquet:"rating,dict"`
	Earnings
}

const hooksQuery = `
	SELECT '0x' || lower(hex(h.address)), h.flags, h.pools, coalesce(r.swaps, 0), h.first_block, coalesce(pin.status, 'new'), pass.score, pass.rating,
		iif(r.swaps, r.take_micro_usd / 1e6, 0.0), iif(r.swaps, r.lp_micro_usd / 1e6, 0.0), iif(r.swaps, r.audited_micro_usd / 1e6, 0.0)
	FROM hooks h LEFT JOIN hook_ranks r ON r.span = 'all' AND r.hook = h.id
	LEFT JOIN pins pin ON pin.address = h.address LEFT JOIN passports pass ON pass.address = h.address
	WHERE '0x' || lower(hex(h.address))`

func hookOf(v []any) hook {
	return hook{
		as[string](v[0]), as[int64](v[1]), as[int64](v[2]), as[int64](v[3]), optional[int64](v[4]),
		as[string](v[5]), optional[int64](v[6]), optional[string](v[7]), earningsOf(v[8:]),
	}
}

type token struct {
	Address      string  `parquet:"address"`
	Symbol       *string `parquet:"symbol"`
	Name         *string `parquet:"name"`
	Decimals     *int64  `parquet:"decimals"`
	IsStockToken bool    `parquet:"is_stock_token"`
}

const tokensQuery = `SELECT address, symbol, name, decimals, is_stock_token FROM v_tokens WHERE address`

func tokenOf(v []any) token {
	return token{as[string](v[0]), optional[string](v[1]), optional[string](v[2]), optional[int64](v[3]), as[int64](v[4]) != 0}
}

const pageSize = 20_000

// writeTable replaces a table's one file. The query ends in the name of its first
// column, a hex key by which it is read in pages.
func writeTable[T any](ctx context.Context, e *exporter, name, query string, convert func([]any) T) error {
	err := writeParquet(filepath.Join(e.dir, name+".parquet"), func(w *parquet.GenericWriter[T]) error {
		for after := ""; ; {
			values, err := e.query(ctx, "%s > '%s' ORDER BY 1 LIMIT %d", query, after, pageSize)
			if err != nil || len(values) == 0 {
				return err
			}
			rows := make([]T, len(values))
			for i := range values {
				rows[i] = convert(values[i])
			}
			if _, err := w.Write(rows); err != nil {
				return err
			}
			after = as[string](values[len(values)-1][0])
		}
	})
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
