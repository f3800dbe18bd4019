package tools

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/store"
)

// tally is a hook's figures in the index, plus those of its unindexed pools.
type tally struct {
	store.Hook
	extraTokens []common.Address
}

func (t Trading) addHooks(ctx context.Context, list *hookList, f store.PoolFilter, extra []routing.ExtraPool) error {
	top, total, err := t.Store.Hooks(ctx, store.HookFilter{Window: store.AllTime, Token: f.Token, Limit: f.Limit})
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
		return cmp.Or(cmp.Compare(b.Swaps, a.Swaps), cmp.Compare(b.Pools, a.Pools), a.Address.Cmp(b.Address))
	})
	list.Total, list.Hooks = total, []hookRow{}
	for _, h := range ranked[:min(len(ranked), f.Limit)] {
		row, err := t.hookRow(ctx, h)
		if err != nil {
			return err
		}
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
	hook.Address = address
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
