package tools

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// tally is a hook's figures in the index, plus those of its unindexed pools.
type tally struct {
	store.Hook
	extraTokens []common.Address
}

// take is what a list by earnings goes by. Hooks without a figure come last.
func (h *tally) take(order store.Order) float64 {
	if order != store.ByEarnings || h.Activity.TakeUSD == nil || h.Activity.Swaps == 0 {
		return math.Inf(-1)
	}
	return *h.Activity.TakeUSD
}

func (t Trading) addHooks(ctx context.Context, list *hookList, f store.PoolFilter, order store.Order, extra []routing.ExtraPool) error {
	top, total, err := t.Store.Hooks(ctx, store.HookFilter{Window: store.AllTime, Order: order, Token: f.Token, Limit: f.Limit})
	if err != nil {
		return err
	}
	tallies := map[common.Address]*tally{}
	for _, hook := range top {
		tallies[hook.Address] = &tally{Hook: hook}
	}
	for _, pool := range extra {
		address := pool.Key.Hooks
		if tallies[address] == nil {
			hook, counted, err := t.indexedHook(ctx, address, f.Token)
			if err != nil {
				return err
			}
			if tallies[address] = (&tally{Hook: hook}); !counted {
				total++
			}
		}
		h := tallies[address]
		h.Pools, h.Swaps = h.Pools+1, h.Swaps+pool.Swaps
		h.extraTokens = append(h.extraTokens, pool.Key.Currency0, pool.Key.Currency1)
	}

	ranked := slices.SortedFunc(maps.Values(tallies), func(a, b *tally) int {
		return cmp.Or(cmp.Compare(b.take(order), a.take(order)), cmp.Compare(b.Swaps, a.Swaps), cmp.Compare(b.Pools, a.Pools), a.Address.Cmp(b.Address))
	})
	list.Total, list.Hooks = total, []hookRow{}
	for _, h := range ranked[:min(len(ranked), f.Limit)] {
		row, err := t.hookRow(ctx, h)
		if err != nil {
			return err
		}
		row.earned = earnedOf(h.Activity.Earnings, order)
		list.Hooks = append(list.Hooks, row)
	}
	return nil
}

// indexedHook also reports whether the index counts the hook among those with the token.
func (t Trading) indexedHook(ctx context.Context, address common.Address, token *common.Address) (store.Hook, bool, error) {
	hook, _, err := t.Store.Hook(ctx, address)
	if err != nil {
		return hook, false, err
	}
	hook.Address, hook.Activity = address, store.Activity{} // of one day, which the list is not
	_, pools, err := t.Store.Pools(ctx, store.PoolFilter{Hook: &address, Token: token})
	return hook, pools > 0, err
}

func (t Trading) hookRow(ctx context.Context, h *tally) (hookRow, error) {
	indexed, err := t.Store.HookTokens(ctx, h.Address, tokensPerHook)
	if err != nil {
		return hookRow{}, err
	}
	row := hookRow{Hook: text.Hex(h.Address), Pools: h.Pools, Swaps: h.Swaps, Score: h.Score}
	for _, token := range indexed {
		row.Tokens = append(row.Tokens, text.Hex(token.Address))
	}
	for _, token := range h.extraTokens {
		if len(row.Tokens) < tokensPerHook && !slices.Contains(row.Tokens, text.Hex(token)) {
			row.Tokens = append(row.Tokens, text.Hex(token))
		}
	}
	row.Pin, err = t.pin(ctx, h.Address)
	return row, err
}

func (t Trading) addPools(ctx context.Context, list *hookList, f store.PoolFilter, order store.Order, extra []routing.ExtraPool) error {
	read := t.Store.Pools
	if order == store.ByEarnings {
		read = t.Store.PoolsByEarnings
	}
	pools, total, err := read(ctx, f)
	if err != nil {
		return err
	}
	ids := make([]common.Hash, len(pools))
	for i, p := range pools {
		ids[i] = p.ID()
	}
	earnings, err := t.Store.PoolEarnings(ctx, ids...)
	if err != nil {
		return err
	}
	rows := []poolRow{}
	add := func(p uniswap.Pool, swaps, positions int64, source string) {
		rows = append(rows, poolRow{
			PoolID: p.String(), Currency0: text.Hex(p.Key.Currency0), Currency1: text.Hex(p.Key.Currency1),
			Fee: uniswap.FeeLabel(p.Key.Fee), TickSpacing: p.Key.TickSpacing, Swaps: swaps, Positions: positions, Source: source,
			earned: earnedOf(earnings[p.ID()], order),
		})
	}
	for _, p := range pools {
		add(p.Pool, p.Swaps, p.Positions, sourceIndex)
	}
	for _, p := range extra {
		add(p.Pool, p.Swaps, p.Positions, p.Source)
	}
	if order == store.BySwaps { // by earnings the unindexed pools stay last, since theirs are unknown
		slices.SortStableFunc(rows, func(a, b poolRow) int { return cmp.Compare(b.Swaps, a.Swaps) })
	}
	pin, err := t.pin(ctx, *f.Hook)
	list.Hook, list.Pin, list.Total, list.Pools = text.Hex(*f.Hook), &pin, total+len(extra), rows[:min(len(rows), f.Limit)]
	return err
}
