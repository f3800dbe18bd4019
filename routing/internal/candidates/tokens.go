package candidates

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/routing/internal/snapshot"
	"github.com/hookline/hookline/store"
)

const (
	maxHops = 3
	// maxPartners is long enough to list every Stock Token, and some other tokens after them.
	maxPartners = 256
	// viaPerEnd is how many intermediates, besides ETH and USDG, each end of a trade brings.
	viaPerEnd = 3
	// pricePartners is how many partners, besides ETH and USDG, are tried on the way to a price: so many hubs, and as many others.
	pricePartners = 3
	// pricePools is the limit for a pair that only sets a price.
	pricePools = 4
)

// Rules say which tokens a route may pass through.
type Rules struct {
	// Via is asked about every token but those in Extra. Nil allows hubs only.
	Via   func(token common.Address, hub bool) bool
	Extra []common.Address
}

func (f *Finder) allows(r Rules, token common.Address, hub bool) bool {
	if slices.ContainsFunc(r.Extra, func(a common.Address) bool { return snapshot.Asset(a, f.extra.weth) == token }) {
		return true
	}
	if r.Via == nil {
		return hub
	}
	return r.Via(token, hub)
}

func (f *Finder) isCore(asset common.Address) bool {
	return asset == snapshot.Ether || asset == f.dollar
}

func (f *Finder) partnersOf(ctx context.Context, asset common.Address) (partners []store.Partner, err error) {
	partners, asked := f.partners[asset]
	if asked {
		return partners, nil
	}
	if f.index != nil {
		if partners, err = f.index.Partners(ctx, asset, maxPartners); err != nil {
			return nil, fmt.Errorf("list the partners of a token: %w", err)
		}
	}
	f.partners[asset] = f.extra.mergePartners(asset, partners)
	return f.partners[asset], nil
}

// AddRoutes adds the pools on paths of up to three hops between two assets, and returns the intermediates.
func (f *Finder) AddRoutes(ctx context.Context, from, to common.Address, rules Rules) ([]common.Address, error) {
	via, err := f.intermediates(ctx, from, to, rules)
	if err != nil {
		return nil, err
	}
	if _, err := f.addPair(ctx, from, to, f.perPair); err != nil {
		return nil, err
	}
	firsts, err := f.addSpokes(ctx, from, via)
	if err != nil {
		return nil, err
	}
	lasts, err := f.addSpokes(ctx, to, via)
	if err != nil {
		return nil, err
	}
	for _, first := range firsts {
		if _, err := f.addSpokes(ctx, first, lasts); err != nil {
			return nil, err
		}
	}
	return via, nil
}

// addSpokes adds the pools between one asset and each of some others, and returns those that have any.
func (f *Finder) addSpokes(ctx context.Context, center common.Address, others []common.Address) (linked []common.Address, err error) {
	for _, other := range others {
		limit := (f.perPair + 1) / 2
		if f.isCore(center) && f.isCore(other) {
			limit = f.perPair
		} else if f.strangers(center, other) || f.strangers(other, center) {
			continue
		}
		found, err := f.addPair(ctx, center, other, limit)
		if err != nil {
			return nil, err
		}
		if found {
			linked = append(linked, other)
		}
	}
	return linked, nil
}

// strangers reports that a's partners, which name every hub that it has a pool with, leave out ETH or USDG.
func (f *Finder) strangers(a, b common.Address) bool {
	partners, known := f.partners[a]
	return known && f.isCore(b) && len(partners) < maxPartners &&
		!slices.ContainsFunc(partners, func(p store.Partner) bool { return p.Token == b })
}

// intermediates returns ETH, USDG and the best partners of each end. ETH and USDG have too many
// partners to say anything about a trade, so theirs count only in a trade between the two.
func (f *Finder) intermediates(ctx context.Context, from, to common.Address, rules Rules) ([]common.Address, error) {
	var via []common.Address
	add := func(token common.Address, hub bool) bool {
		ok := token != from && token != to && !slices.Contains(via, token) && f.allows(rules, token, hub)
		if ok {
			via = append(via, token)
		}
		return ok
	}
	add(snapshot.Ether, true)
	add(f.dollar, true)

	var lists [][]store.Partner
	for _, end := range []common.Address{from, to} {
		if f.isCore(end) && (!f.isCore(from) || !f.isCore(to)) {
			continue
		}
		partners, err := f.partnersOf(ctx, end)
		if err != nil {
			return nil, err
		}
		lists = append(lists, partners)
	}
	if f.isCore(from) && f.isCore(to) {
		lists = [][]store.Partner{shared(lists[0], lists[1])}
	} else if len(lists) == 2 {
		lists = append(lists, shared(lists[0], lists[1]))
	}
	for _, partners := range lists {
		room := viaPerEnd
		for _, p := range busiestFirst(partners) {
			if room > 0 && add(p.Token, p.Hub) {
				room--
			}
		}
	}
	// An index may list only some partners of a busy token, so try a few of the caller's own too.
	room := viaPerEnd - 1
	for _, token := range rules.Extra {
		if room > 0 && add(snapshot.Asset(token, f.extra.weth), false) {
			room--
		}
	}
	return via, nil
}

// shared returns the partners on both lists, each as busy as its quieter pair.
func shared(a, b []store.Partner) (both []store.Partner) {
	swaps := make(map[common.Address]int64, len(b))
	for _, p := range b {
		swaps[p.Token] = p.RecentSwaps
	}
	for _, p := range a {
		if n, ok := swaps[p.Token]; ok {
			p.RecentSwaps = min(p.RecentSwaps, n)
			both = append(both, p)
		}
	}
	return both
}

func busiestFirst(partners []store.Partner) []store.Partner {
	return slices.SortedStableFunc(slices.Values(partners), func(a, b store.Partner) int {
		return cmp.Compare(b.RecentSwaps, a.RecentSwaps)
	})
}

// AddPrices adds the pools on likely paths of up to three hops from each asset to USDG.
func (f *Finder) AddPrices(ctx context.Context, assets []common.Address) error {
	if _, err := f.addPair(ctx, snapshot.Ether, f.dollar, f.perPair); err != nil {
		return err
	}
	for _, asset := range assets {
		if err := f.addPricePaths(ctx, asset, maxHops); err != nil {
			return err
		}
	}
	return nil
}

func (f *Finder) addPricePaths(ctx context.Context, asset common.Address, hops int) error {
	if f.isCore(asset) {
		return nil
	}
	if hops == 1 {
		_, err := f.addPair(ctx, asset, f.dollar, pricePools)
		return err
	}
	partners, err := f.partnersOf(ctx, asset)
	if err != nil {
		return err
	}
	for _, p := range f.towardsDollar(partners, hops == maxHops) {
		if _, err := f.addPair(ctx, asset, p.Token, pricePools); err != nil {
			return err
		}
		if err := f.addPricePaths(ctx, p.Token, hops-1); err != nil {
			return err
		}
	}
	return nil
}

// towardsDollar picks the partners through which to look for a price: ETH and USDG, and a few others.
// A pool with ETH or USDG may be dust, so the priced token always gets others. Further from
// it they must be busier than such a pool, or the search would take in half the chain.
func (f *Finder) towardsDollar(partners []store.Partner, first bool) (chosen []store.Partner) {
	coreSwaps := int64(-1)
	for _, p := range partners {
		if f.isCore(p.Token) {
			chosen, coreSwaps = append(chosen, p), max(coreSwaps, p.RecentSwaps)
		}
	}
	room := map[bool]int{true: pricePartners, false: pricePartners}
	for _, p := range partners {
		promising := p.RecentSwaps > coreSwaps || first && (p.Hub || coreSwaps == 0)
		if promising && !f.isCore(p.Token) && room[p.Hub] > 0 {
			chosen = append(chosen, p)
			room[p.Hub]--
		}
	}
	return chosen
}
