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
}

const poolsQuery = `
	SELECT pool_id, protocol, currency0, currency1, fee, tick_spacing, hook, created_block, swaps, few_accounts, tvl_usd
	FROM v_pools WHERE pool_id`

func poolOf(v []any) pool {
	return pool{
		as[string](v[0]), as[string](v[1]), optional[string](v[2]), optional[string](v[3]), optional[int64](v[4]),
		optional[int64](v[5]), optional[string](v[6]), optional[int64](v[7]), as[int64](v[8]), as[int64](v[9]) != 0, optional[float64](v[10]),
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
}

const hooksQuery = `SELECT hook, flags, pools, swaps, first_block, pin_status, score, rating FROM v_hooks WHERE hook`

func hookOf(v []any) hook {
	return hook{
		as[string](v[0]), as[int64](v[1]), as[int64](v[2]), as[int64](v[3]), optional[int64](v[4]),
		as[string](v[5]), optional[int64](v[6]), optional[string](v[7]),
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
