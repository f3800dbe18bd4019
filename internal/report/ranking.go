package report

import (
	"cmp"
	"context"
	"fmt"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/report/table"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// Ranking is one page of hooks, and Total counts all that its filter selects.
type Ranking struct {
	Filter store.HookFilter
	Hooks  []Hook
	Total  int
}

// Hook is a hook with its name and what probes measured, where those are known.
type Hook struct {
	store.Hook
	Rank                     int
	Name                     string
	TakeBps, GapBps, CostBps *int
	SellBlocked              *bool
}

// Rank reads a ranking.
func Rank(ctx context.Context, index *store.Store, f store.HookFilter) (Ranking, error) {
	f.Window, f.Order = cmp.Or(f.Window, store.LastDay), cmp.Or(f.Order, store.BySwaps)
	found, total, err := index.Hooks(ctx, f)
	if err != nil {
		return Ranking{}, err
	}
	hooks, err := Describe(ctx, index, found...)
	for i := range hooks {
		hooks[i].Rank = f.Offset + i + 1
	}
	return Ranking{f, hooks, total}, err
}

// Shortfall says if a window reaches back further than the index's swaps do, as
// a week does in a new index. Otherwise it is "".
func Shortfall(ctx context.Context, index *store.Store, window store.Window) (string, error) {
	status, err := index.Status(ctx)
	if err != nil || status.History == 0 || status.History >= window.Span() || status.HistoryKnown && status.HistoryBlock <= status.StartBlock {
		return "", err
	}
	// Hourly totals outlive raw swaps, so an index that has run for long reaches past its history.
	oldest, err := index.FirstSwapHour(ctx)
	if err != nil || oldest == 0 || int64(oldest) <= window.Start(int64(status.HeadTime)) {
		return "", err
	}
	return fmt.Sprintf("The index has swaps only since %s. For the whole window, use `indexer run --history %s`.", Time(oldest), window), nil
}

// Describe adds names and measurements to hooks.
func Describe(ctx context.Context, index *store.Store, found ...store.Hook) ([]Hook, error) {
	addresses := make([]common.Address, len(found))
	for i, h := range found {
		addresses[i] = h.Address
	}
	names, err := index.HookNames(ctx, addresses...)
	if err != nil {
		return nil, err
	}
	trust, err := trust.In(index).Trust(ctx, addresses...)
	hooks := make([]Hook, len(found))
	for i, h := range found {
		t := trust[h.Address]
		hooks[i] = Hook{Hook: h, Name: text.Sanitize(names[h.Address], maxName), TakeBps: t.TakeBps, GapBps: t.GapBps, CostBps: t.CostBps, SellBlocked: t.SellBlocked}
	}
	return hooks, err
}

// Warnings name what a reader should know before believing the hook's figures.
func (h Hook) Warnings() (warnings []string) {
	if h.SellBlocked != nil && *h.SellBlocked {
		warnings = append(warnings, "blocks sells")
	}
	if h.GapBps != nil && *h.GapBps > 0 {
		warnings = append(warnings, Percent(*h.GapBps)+" execution gap")
	}
	if tooCostly(h.CostBps) {
		warnings = append(warnings, "costs "+Percent(*h.CostBps))
	}
	if few := h.Activity.FewAccountSwaps; few > 0 && 2*few >= h.Activity.Swaps {
		warnings = append(warnings, "few accounts")
	}
	return warnings
}

// Caption says what is ranked, as in "by swaps in the last 24h".
func (r Ranking) Caption() string {
	caption := map[store.Order]string{
		store.BySwaps: "by swaps", store.ByVolume: "by volume", store.ByPools: "by active pools",
		store.ByTVL: "by what their pools hold, with trading", store.ByEarnings: "by earnings",
	}[r.Filter.Order]
	if r.Filter.Window == store.AllTime {
		caption += " in all that is indexed"
	} else {
		caption += " in the last " + string(r.Filter.Window)
	}
	if r.Filter.Organic {
		caption += ", without pools traded by few accounts and hooks' own swaps"
	}
	return caption
}

// Data is the ranking for a program, unrounded.
func (r Ranking) Data() table.Table {
	t := table.Table{Header: []string{
		"rank", "hook", "name", "window", "swaps", "volumeUsd", "unpricedSwaps", "fewAccountSwaps", "activePools",
		"pools", "totalSwaps", "firstBlock", "pinStatus", "score", "rating", "takeBps", "executionGapBps", "sellBlocked", "flags", "tvlUsd",
		"takeUsd", "lpFeesUsd", "auditedTakeUsd", "unknownTakeSwaps", "ownSwaps", "costBps",
	}}
	for _, h := range r.Hooks {
		a := h.Activity
		t.Add(h.Rank, text.Hex(h.Address), table.NonZero(h.Name), r.Filter.Window, a.Swaps, table.Nullable(a.VolumeUSD), a.UnpricedSwaps, a.FewAccountSwaps, a.Pools,
			h.Pools, h.Swaps, table.NonZero(h.FirstBlock), h.PinStatus, table.Nullable(h.Score), table.NonZero(h.Rating),
			table.Nullable(h.TakeBps), table.Nullable(h.GapBps), table.Nullable(h.SellBlocked), uniswap.HookFlags(h.Address).Names(), table.Nullable(h.TVLUSD),
			table.Nullable(a.TakeUSD), table.Nullable(a.LPFeesUSD), table.Nullable(a.AuditedTakeUSD), a.UnknownTakeSwaps, a.OwnSwaps, table.Nullable(h.CostBps))
	}
	return t
}
