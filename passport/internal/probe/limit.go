package probe

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hookline/hookline/passport/internal/swap"
)

// limit adds the swap modes and the sizes that a side refuses to what is known of it.
func (p *prober) limit(index int) Limit {
	side := &p.sides[index]
	limit, samples := side.limit, slices.Concat(side.all(), side.sized)
	closed := func(exactOutput bool) bool {
		mode := slices.DeleteFunc(slices.Clone(samples), func(s *sample) bool { return s.exactOutput != exactOutput })
		return !slices.ContainsFunc(mode, (*sample).priced) && slices.ContainsFunc(mode, (*sample).refused)
	}
	limit.NoExactInput, limit.NoExactOutput = closed(false), closed(true)
	// A hook's own curve ends where its reserves do, as a pool's does.
	if slices.ContainsFunc(side.sized, func(s *sample) bool { return s.priced() && s.fill.OwnCurve() }) {
		return limit
	}
	sized := slices.SortedStableFunc(slices.Values(side.sized), func(a, b *sample) int { return a.amount.Cmp(b.amount) })
	if !slices.ContainsFunc(sized, (*sample).precise) {
		sized = side.exits
	}
	var passed *big.Int
	tooSmall := false
	for _, s := range sized {
		byHook := s.refused() && s.fill.Culprit != p.contracts.PoolManager.Address && !s.exactOutput
		switch {
		case s.priced() && passed == nil && tooSmall:
			limit.MinIn, passed = s.amount, s.amount
		case s.priced():
			passed = s.amount
		case byHook && passed != nil:
			limit.MaxIn = passed
			return limit
		case byHook && s.after == nil:
			tooSmall = s.amount.Cmp(p.sizes(index)[0]) >= 0 // nobody minds if dust is refused
		}
	}
	return limit
}

// describe names a side's limits.
func (p *prober) describe(index int, limit Limit) (words []string) {
	sold := p.name(p.currency(index))
	swaps := "sales of " + sold
	if p.buys(index) {
		swaps = "purchases of " + p.name(p.currency(1-index))
	}
	say := func(holds bool, format string, args ...any) {
		if holds {
			words = append(words, swaps+" "+fmt.Sprintf(format, args...))
		}
	}
	closed := limit.NoExactInput && limit.NoExactOutput
	say(limit.OpensAt != 0, "are closed for a launch window or a break, until %s", time.Unix(int64(limit.OpensAt), 0).UTC().Format("2006-01-02 15:04:05 UTC"))
	say(closed && limit.OpensAt == 0, "are closed")
	say(!closed && limit.NoExactInput, "take only one swap mode: exact output")
	say(!closed && limit.NoExactOutput, "take only one swap mode: exact input")
	say(limit.MaxIn != nil, "have a quota of %s a swap", p.amount(index, limit.MaxIn))
	say(limit.MinIn != nil, "have a minimum of %s", p.amount(index, limit.MinIn))
	say(limit.MaxSwaps != 0, "have a quota of %d swaps in a row", limit.MaxSwaps)
	say(limit.Cooldown != 0, "must wait for a cooldown of %s after a swap the other way", time.Duration(limit.Cooldown)*time.Second)
	return words
}

// amount writes what a side sells in whole tokens, if its decimals are known.
func (p *prober) amount(side int, units *big.Int) string {
	name := p.name(p.currency(side))
	if decimals, known := map[string]float64{"ETH": 1e18, "WETH": 1e18, "USDG": 1e6}[name]; known {
		return fmt.Sprintf("%s %s", humanize.FtoaWithDigits(swap.Float(cmp.Or(units, new(big.Int)))/decimals, 6), name)
	}
	return fmt.Sprintf("about %s%% of the pool's depth", humanize.FtoaWithDigits(100*swap.Float(cmp.Or(units, new(big.Int)))/max(1, swap.Float(p.reserve(side))), 4))
}
