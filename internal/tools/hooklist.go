package tools

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

const (
	defaultListLimit = 25
	tokensPerHook    = 8
	sourceIndex      = "index"
)

type hookListInput struct {
	Hook  string `json:"hook,omitempty" jsonschema:"A hook's address, to list its pools. Leave it out to rank hooks."`
	Token string `json:"token,omitempty" jsonschema:"Only pools with this token: ETH or a 0x address."`
	Sort  string `json:"sort,omitempty" enum:"swaps,earnings" jsonschema:"The default is swaps."`
	Limit int    `json:"limit,omitempty" min:"1" max:"200" jsonschema:"How many rows to return. The default is 25."`
}

// hookList has Hooks, or else Hook, Pin and Pools.
type hookList struct {
	Hook         string    `json:"hook,omitempty"`
	Pin          *hookPin  `json:"pin,omitempty"`
	PoolListSize int64     `json:"poolListSize" jsonschema:"All pools known."`
	Total        int       `json:"total" jsonschema:"The hooks or pools that match, listed or not."`
	Note         string    `json:"note"`
	Hooks        []hookRow `json:"hooks,omitzero"`
	Pools        []poolRow `json:"pools,omitzero"`
}

type hookRow struct {
	Hook   string   `json:"hook"`
	Pools  int64    `json:"pools"`
	Swaps  int64    `json:"swaps"`
	Score  *int     `json:"score,omitempty" jsonschema:"From its passport; 100 is safest."`
	Tokens []string `json:"tokens" jsonschema:"Up to 8 of the tokens in most of its pools."`
	Pin    hookPin  `json:"pin"`
	earned
}

// earned is over all that is indexed.
type earned struct {
	TakeUSD        *float64 `json:"takeUsd,omitempty" jsonschema:"What the hook kept of the indexed swaps. Absent if unknown."`
	AuditedTakeUSD *float64 `json:"auditedTakeUsd,omitempty" jsonschema:"The part of takeUsd that is exact, from replays. The rest is estimated."`
	LPFeesUSD      *float64 `json:"lpFeesUsd,omitempty" jsonschema:"What liquidity providers earned."`
}

// earnedOf rounds to cents, and keeps a list short that is not about earnings.
func earnedOf(e store.Earnings, order store.Order) earned {
	cents := func(usd *float64) *float64 {
		if usd == nil {
			return nil
		}
		return new(units.Round(*usd, 2))
	}
	if order != store.ByEarnings {
		return earned{TakeUSD: cents(e.TakeUSD)}
	}
	return earned{cents(e.TakeUSD), cents(e.AuditedTakeUSD), cents(e.LPFeesUSD)}
}

type hookPin struct {
	Codehash *string `json:"codehash" jsonschema:"Null until the indexer has read the code."`
	Size     int     `json:"size"`
	Status   string  `json:"status" jsonschema:"match, changed, new or no-code. Only match is trusted."`
}

type poolRow struct {
	PoolID      string `json:"poolId"`
	Currency0   string `json:"currency0"`
	Currency1   string `json:"currency1"`
	Fee         string `json:"fee"`
	TickSpacing int32  `json:"tickSpacing"`
	Swaps       int64  `json:"swaps"`
	Positions   int64  `json:"positions"`
	Source      string `json:"source" jsonschema:"index, file or discovered."`
	earned
}

func (t Trading) listHookPools() *Operation {
	return Define(Spec{
		Name:  "list_hook_pools",
		Title: "List hooks or a hook's pools",
		Description: "Without hook: ranks Uniswap v4 hooks by swaps or earnings, each with its tokens, its score and the pin of its code. " +
			"With hook: lists that hook's pools, in the same order.",
		Local: true, Method: http.MethodGet, Path: "/hooks",
	}, t.listHooksOrPools)
}

func (t Trading) listHooksOrPools(ctx context.Context, in hookListInput) (hookList, error) {
	filter, err := in.filter()
	if err != nil {
		return hookList{}, err
	}
	status, err := t.Store.Status(ctx)
	if err != nil {
		return hookList{}, err
	}
	extra, err := t.unindexedPools(ctx)
	if err != nil {
		return hookList{}, err
	}
	list := hookList{PoolListSize: status.Pools + int64(len(extra))}
	extra = slices.DeleteFunc(extra, func(p routing.ExtraPool) bool { return !matches(filter, p.Pool) })
	order := cmp.Or(store.Order(in.Sort), store.BySwaps)
	if filter.Hook == nil {
		err = t.addHooks(ctx, &list, filter, order, extra)
	} else {
		err = t.addPools(ctx, &list, filter, order, extra)
	}
	if err != nil {
		return hookList{}, err
	}
	cut := ""
	if in.Limit == 0 {
		cut = list.shrink()
	}
	shown := fmt.Sprintf("Showing %d of %d, most %s first.", len(list.Hooks)+len(list.Pools), list.Total, order)
	list.Note = sentences(status.Problem(0), shown, cut)
	return list, nil
}

func (in hookListInput) filter() (store.PoolFilter, error) {
	filter := store.PoolFilter{Limit: cmp.Or(in.Limit, defaultListLimit)}
	if in.Hook != "" {
		hook, err := text.Address(in.Hook)
		if err != nil {
			return filter, Errorf(CodeInvalid, "hook: %v", err)
		}
		filter.Hook = &hook
	}
	if in.Token != "" {
		token, err := policy.ParseToken(in.Token)
		if err != nil {
			return filter, Errorf(CodeInvalid, "token: %v", err)
		}
		filter.Token = &token
	}
	return filter, nil
}

func matches(f store.PoolFilter, p uniswap.Pool) bool {
	return p.Hooked() && (f.Hook == nil || *f.Hook == p.Key.Hooks) &&
		(f.Token == nil || *f.Token == p.Key.Currency0 || *f.Token == p.Key.Currency1)
}

// unindexedPools are those that only the pools file or a scan has told of.
func (t Trading) unindexedPools(ctx context.Context) ([]routing.ExtraPool, error) {
	t.AwaitPools(ctx)
	var unindexed []routing.ExtraPool
	for _, pool := range t.Router.ExtraPools() {
		_, indexed, err := t.Store.Pool(ctx, pool.ID())
		if err != nil {
			return nil, err
		}
		if !indexed {
			unindexed = append(unindexed, pool)
		}
	}
	return unindexed, nil
}

func (t Trading) pin(ctx context.Context, hook common.Address) (hookPin, error) {
	standing, err := t.Inspector.Standing(ctx, hook)
	pin := hookPin{Size: standing.Size, Status: string(standing.Status)}
	if hash := cmp.Or(standing.PinnedCodehash, standing.Codehash); hash != (common.Hash{}) {
		pin.Codehash = new(hash.Hex())
	}
	return pin, err
}

// shrink brings a list within the budget, and says so if that cost anything.
// Hooks give up their lesser tokens before the list gives up hooks.
func (l *hookList) shrink() string {
	if estimateTokens(l) <= budget {
		return ""
	}
	whole := *l
	within := func(rows, tokens int) hookList {
		short := whole
		short.Pools = whole.Pools[:min(rows, len(whole.Pools))]
		short.Hooks = slices.Clone(whole.Hooks[:min(rows, len(whole.Hooks))])
		for i, hook := range short.Hooks {
			short.Hooks[i].Tokens = hook.Tokens[:min(tokens, len(hook.Tokens))]
		}
		return short
	}
	tokens := max(2, fitting(tokensPerHook, func(n int) any { return within(defaultListLimit, n) }))
	*l = within(fitting(defaultListLimit, func(n int) any { return within(n, tokens) }), tokens)
	return "Cut to stay short; give limit for whole rows and more of them."
}
