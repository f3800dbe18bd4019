package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/uniswap"
)

// Hook is a hook and its place in the ranking.
type Hook struct {
	Address common.Address
	// Pools and Swaps count everything indexed.
	Pools, Swaps int64
	// FirstBlock created its first pool, as far as the backfill has come; else 0.
	FirstBlock uint64
	// Since is a chain time by which its first pool existed, or 0 if none is known.
	// It is exact once the backfill has reached that pool.
	Since uint64
	// Activity is over the window asked for: the last 24 hours by default.
	Activity Activity
	// TVLUSD sums the present value of its pools that traded in the last 24 hours.
	// It is nil if none of them has one.
	TVLUSD *float64
	// PinStatus is match, changed, new or no-code.
	PinStatus string
	// Score is nil, and Rating empty, until the hook has a passport.
	Score  *int
	Rating string
}

// Activity is the trading in a window.
type Activity struct {
	Pools, Swaps int64
	// VolumeUSD leaves out unpriced swaps. It is nil when all are.
	VolumeUSD *float64
	// UnpricedSwaps and FewAccountSwaps are parts of all swaps in the window,
	// the second in pools that a handful of accounts trade.
	UnpricedSwaps, FewAccountSwaps int64
	// OwnSwaps were made by the hook or its helpers.
	OwnSwaps int64
	Earnings
}

// Order is what hooks are ranked by.
type Order string

// The orders of a ranking.
const (
	BySwaps  Order = "swaps"
	ByVolume Order = "volume"
	ByPools  Order = "pools"
	ByTVL    Order = "tvl"
	// ByEarnings goes by what hooks kept. Those of which that is unknown come after the others that traded.
	ByEarnings Order = "earnings"
)

// HookFilter selects and orders hooks. Zero fields select all.
type HookFilter struct {
	// Window is LastDay and Order is BySwaps by default.
	Window Window
	Order  Order
	// Organic leaves out the pools that a handful of accounts trade, and a hook's own swaps.
	Organic bool
	// Token must be in one of the hook's pools.
	Token *common.Address
	// Flags must all be set.
	Flags  uniswap.Flags
	Rating string
	// Search is a part of the hook's address.
	Search string
	// Limit is 25 by default.
	Limit, Offset int
}

// rankColumns names the columns of hook_ranks r for each order.
func rankColumns(organic bool) map[Order]string {
	if organic {
		return map[Order]string{BySwaps: "r.organic_swaps", ByVolume: "r.organic_usd", ByPools: "r.organic_pools", ByTVL: "r.tvl_micro_usd", ByEarnings: "r.organic_take_usd"}
	}
	return map[Order]string{BySwaps: "r.swaps", ByVolume: "r.micro_usd", ByPools: "r.pools", ByTVL: "r.tvl_micro_usd", ByEarnings: "r.take_micro_usd"}
}

// selectHooks reads the hooks h that from yields, for the window ?1.
func selectHooks(from string, organic bool) string {
	c := rankColumns(organic)
	return fmt.Sprintf(`
		SELECT h.address, h.pools, coalesce(a.swaps, 0), coalesce(h.first_block, 0),
			coalesce(min(h.first_time, h.older_than), h.first_time, h.older_than, 0),
			coalesce(%[1]s, 0), coalesce(%[2]s, 0), iif(%[2]s, %[3]s / 1e6, 0.0),
			coalesce(r.unpriced, 0), coalesce(r.few_swaps, 0), coalesce(r.own_swaps, 0),
			iif(%[2]s, %[5]s / 1e6, 0.0), iif(%[2]s, r.audited_micro_usd * iif(%[5]s = 0, 0, %[5]s / r.take_micro_usd) / 1e6, 0.0),
			iif(r.swaps, r.lp_micro_usd / 1e6, 0.0), coalesce(r.unknown_takes, 0),
			coalesce(pin.status, 'new'), pass.score, coalesce(pass.rating, ''),
			(SELECT tvl_micro_usd / 1e6 FROM hook_ranks WHERE span = '24h' AND hook = h.id)
		FROM %[4]s
		LEFT JOIN hook_ranks r ON r.span = ?1 AND r.hook = h.id
		LEFT JOIN hook_ranks a ON a.span = 'all' AND a.hook = h.id
		LEFT JOIN pins pin ON pin.address = h.address
		LEFT JOIN passports pass ON pass.address = h.address`, c[ByPools], c[BySwaps], c[ByVolume], from, c[ByEarnings])
}

func (h *Hook) fields() []any {
	a := &h.Activity
	return []any{
		&h.Address, &h.Pools, &h.Swaps, &h.FirstBlock, &h.Since,
		&a.Pools, &a.Swaps, &a.VolumeUSD, &a.UnpricedSwaps, &a.FewAccountSwaps, &a.OwnSwaps,
		&a.TakeUSD, &a.AuditedTakeUSD, &a.LPFeesUSD, &a.UnknownTakeSwaps, &h.PinStatus, &h.Score, &h.Rating, &h.TVLUSD,
	}
}

// Hook finds the hook of some indexed pool.
func (s *Store) Hook(ctx context.Context, address common.Address) (Hook, bool, error) {
	return index.Find(ctx, s.file(), (*Hook).fields, selectHooks("hooks h", false)+` WHERE h.address = ?2`, string(LastDay), address.Bytes())
}

// Hooks ranks hooks, and counts all that the filter selects. Hooks with no swap
// in the window come last, those with most pools first.
func (s *Store) Hooks(ctx context.Context, f HookFilter) (hooks []Hook, total int, err error) {
	window, columns := cmp.Or(f.Window, LastDay), rankColumns(f.Organic)
	order, known := columns[cmp.Or(f.Order, BySwaps)]
	if !known {
		return nil, 0, fmt.Errorf("cannot rank by %q: use swaps, volume, pools, tvl or earnings", text.Sanitize(string(f.Order), 20))
	}
	if !slices.Contains(Windows, window) {
		return nil, 0, fmt.Errorf("there is no window %q: use 1h, 24h, 7d or all", text.Sanitize(string(window), 20))
	}
	var token string
	if f.Token != nil {
		token = text.Hex(*f.Token)
	}
	args := []any{string(window), token, int64(f.Flags), f.Rating, strings.ToLower(f.Search), cmp.Or(f.Limit, 25), f.Offset}

	where, total, rows, err := s.countHooks(ctx, f, args)
	if err != nil || total == 0 {
		return nil, 0, err
	}
	span := `?1`
	if f.Order == ByTVL {
		span = `'24h'` // it is of the present, whatever the window
	}
	// Few hooks are active, so they are sorted alone and the rest come from an index.
	hooks, err = index.List(ctx, s.file(), (*Hook).fields, selectHooks(fmt.Sprintf(`(
		SELECT * FROM (
			SELECT h.id FROM hook_ranks r CROSS JOIN hooks h ON h.id = r.hook WHERE r.span = %[4]s AND %[1]s
			ORDER BY %[2]s DESC, %[3]s DESC, h.address LIMIT ?6 + ?7)
		UNION ALL SELECT * FROM (
			SELECT h.id FROM hooks h WHERE %[1]s AND NOT EXISTS (SELECT 1 FROM hook_ranks WHERE span = %[4]s AND hook = h.id)
			ORDER BY h.pools DESC, h.id DESC LIMIT ?6 + ?7)
		LIMIT ?6 OFFSET ?7) CROSS JOIN hooks h USING (id)`, where, order, columns[BySwaps], span), f.Organic), append(args, rows)...)
	return hooks, total, err
}

// listableHooks is the most matches that are remembered from counting them.
// Among more, a page is found sooner by testing hooks in the order of their rank.
const listableHooks = 2000

// countHooks also returns the quickest condition on hooks h for the filter, which
// may use the JSON list of rows as ?8.
func (s *Store) countHooks(ctx context.Context, f HookFilter, args []any) (where string, total int, rows string, err error) {
	const tokenRow = `(SELECT id FROM tokens WHERE address = ?2)`
	from, terms := `hooks h`, []string{"true"}
	if f.Flags != 0 {
		terms = append(terms, `h.flags & ?3 = ?3`)
	}
	if f.Search != "" {
		terms = append(terms, `instr('0x' || lower(hex(h.address)), ?5)`)
	}
	// The count starts from the index of the last filter below, and so need not test it.
	counted := terms
	if f.Token != nil {
		from, counted = `hook_tokens x CROSS JOIN hooks h ON x.token = `+tokenRow+` AND h.id = x.hook`, terms
		terms = append(terms, `(SELECT 1 FROM hook_tokens WHERE token = `+tokenRow+` AND hook = h.id)`)
	}
	if f.Rating != "" {
		from, counted = `passports d CROSS JOIN hooks h ON d.rating = ?4 AND h.address = d.address`, terms
		terms = append(terms, `(SELECT 1 FROM passports INDEXED BY passports_by_rating WHERE rating = ?4 AND address = h.address)`)
	}
	query := `SELECT count(*), json_group_array(h.id) FROM ` + from + ` WHERE ` + strings.Join(counted, " AND ")
	if len(terms) == 1 {
		query = `SELECT count(*), '' FROM hooks`
	}
	_, err = index.List(ctx, s.file(), func(*struct{}) []any { return []any{&total, &rows} }, query, args...)
	if len(terms) > 1 && total <= listableHooks {
		return `h.id IN (SELECT value FROM json_each(?8))`, total, rows, err
	}
	return strings.Join(terms, " AND "), total, "", err
}
