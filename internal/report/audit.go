package report

import (
	"context"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index/fills"
	"github.com/hookline/hookline/internal/report/table"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/store"
)

// Audit is the outcome of replaying some swaps.
type Audit struct {
	fills []auditedFill
	// own counts the swaps that hooks made themselves.
	own int
}

type auditedFill struct {
	fills.Fill
	takeBps, gapBps *int
	takeUSD         *float64
}

// DescribeFills values fills at the index's prices, if it has stored them.
func DescribeFills(ctx context.Context, index *store.Store, audited []fills.Fill) (a Audit, err error) {
	for _, f := range audited {
		if f.MadeBy != (common.Address{}) {
			a.own++
			continue
		}
		row := auditedFill{Fill: f}
		if f.Verdict != fills.Inconclusive {
			row.gapBps = &f.GapBps
		}
		if f.Trade != nil && f.Trade.Take != nil {
			row.takeBps = new(int(math.Round(1e4 * f.Trade.Take.Fraction)))
		}
		if row.takeUSD, err = fills.In(index).TakeUSD(ctx, f); err != nil {
			return a, err
		}
		a.fills = append(a.fills, row)
	}
	return a, nil
}

// Data has the columns of v_fills, and then the exact amounts.
func (a Audit) Data() table.Table {
	t := table.Table{Header: []string{
		"block_number", "log_index", "tx_hash", "pool_id", "hook", "account", "take_bps", "take_usd", "gap_bps", "verdict", "detail",
		"zero_for_one", "exact_output", "amount_in", "amount_out", "take_in", "take_out",
	}}
	for _, f := range a.fills {
		var hook, zeroForOne, exactOutput, in, out, takeIn, takeOut any
		if trade := f.Trade; trade != nil {
			zeroForOne, exactOutput, in, out = trade.ZeroForOne, trade.ExactOutput, trade.In.String(), trade.Out.String()
			if trade.Key.Hooks != (common.Address{}) {
				hook = text.Hex(trade.Key.Hooks)
			}
			if trade.Take != nil {
				takeIn, takeOut = trade.Take.In.String(), trade.Take.Out.String()
			}
		}
		t.Add(f.Block, int(f.LogIndex), f.TxHash.Hex(), f.PoolID.Hex(), hook, text.Hex(f.Account),
			table.Nullable(f.takeBps), table.Nullable(f.takeUSD), table.Nullable(f.gapBps), string(f.Verdict), table.NonZero(f.Detail),
			zeroForOne, exactOutput, in, out, takeIn, takeOut)
	}
	return t
}

// WriteText prints a table, what there is to say of single fills, and a summary.
func (a Audit) WriteText(w io.Writer) error {
	t := table.Table{Header: []string{"BLOCK", "LOG", "TRANSACTION", "TAKE", "GAP", "VERDICT"}}
	var notes strings.Builder
	count := map[fills.Verdict]int{}
	for _, f := range a.fills {
		count[f.Verdict]++
		t.Add(table.Figure(fmt.Sprint(f.Block)), int(f.LogIndex), f.TxHash.Hex(), table.Figure(Take(f.takeBps)), table.Figure(Take(f.gapBps)), string(f.Verdict))
		if f.Detail != "" {
			fmt.Fprintf(&notes, "Block %d, log %d: %s.\n", f.Block, f.LogIndex, f.Detail)
		}
	}
	if len(t.Rows) > 0 {
		if err := t.WriteText(w); err != nil {
			return err
		}
		fmt.Fprintln(w)
	}
	worse := "none"
	if count[fills.Worse] > 0 {
		worse = Count(count[fills.Worse])
	}
	summary := fmt.Sprintf("%s audited, %s worse than quoted.", Plural(count[fills.AsQuoted]+count[fills.Worse], "fill"), worse)
	if n := count[fills.Inconclusive]; n > 0 {
		summary += fmt.Sprintf(" Inconclusive: %s.", Count(n))
	}
	if a.own > 0 {
		summary += fmt.Sprintf(" Hooks made %s of their own.", Plural(a.own, "swap"))
	}
	_, err := fmt.Fprintln(w, notes.String()+summary)
	return err
}
