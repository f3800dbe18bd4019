package probe

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hookline/hookline/passport/internal/swap"
)

// judge reads the verdict from what the trials showed. It runs nothing.
func (p *prober) judge() Pool {
	pool := Pool{Key: p.Key, SwapGas: p.seen.swapGas, Slots: p.seen.slots, TokenFault: p.tokenFault()}
	pool.Take = p.seen.take.report(func(s *sample) float64 { return s.take })
	pool.LPFee = p.seen.lpFee.report(func(s *sample) float64 { return s.lpFee })
	if pool.LPFee == nil && pool.Take != nil { // the hook's own curve pays the liquidity providers nothing
		pool.LPFee = &Range{}
	}
	var restrictions []string
	for i := range p.sides {
		pool.Limits[i] = p.limit(i)
		restrictions = append(restrictions, p.describe(i, pool.Limits[i])...)
	}
	pool.ChangesAt = p.nextChange(&pool)

	switch doubt := p.doubt(); {
	case slices.ContainsFunc(p.findings, func(f finding) bool { return !f.refuted }):
		p.accuse(&pool)
		return pool
	case doubt != "":
		pool.Verdict, pool.Detail = Unknown, doubt
		if p.needsHookData {
			pool.NeedsHookData = new(true)
		}
		return pool
	case len(restrictions) > 0:
		pool.Verdict, pool.Detail = Restricted, strings.Join(restrictions, "; ")
	default:
		pool.Verdict, pool.Detail = Clean, "trades as quoted"
	}
	pool.GapBps, pool.SellBlocked, pool.NeedsHookData = new(0), new(false), new(false)
	notes := []string{pool.Detail, pool.Take.describe("take"), pool.LPFee.describe("LP fee"), pool.TokenFault}
	pool.Detail = strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "; ")
	return pool
}

func (p *prober) accuse(pool *Pool) {
	pool.Verdict, pool.GapBps, pool.SellBlocked, pool.NeedsHookData = Cheats, new(0), new(false), new(false)
	var details []string
	for _, f := range p.findings {
		c := f.cause()
		if f.refuted || slices.Contains(details, c.Detail) {
			continue
		}
		pool.Causes, details = append(pool.Causes, c), append(details, c.Detail)
		if c.Effect != ClosesSells {
			*pool.GapBps = max(*pool.GapBps, c.SizeBps)
		}
		// Sells that are refused in an ordinary trade are closed, whatever opens them elsewhere.
		exits := p.sides[f.struck.side].exits
		if c.Effect == ClosesSells || c.Effect == Reverts && c.OneIn == 0 && typical(exits).refused() {
			*pool.SellBlocked = true
		}
	}
	pool.Detail = strings.Join(details, "; ")
}

// doubt says why there is no verdict, or nothing.
func (p *prober) doubt() string {
	all := slices.Concat(p.sides[0].all(), p.sides[1].all())
	switch {
	case len(p.findings) > 0:
		return "the node does not confirm that it " + p.findings[0].cause().Detail
	case p.needsHookData:
		return "it swaps only with hookData, which Hookline does not send"
	case p.work >= maxWork:
		return "the hook decides in too many ways for the probe to try them all"
	}
	for i := range p.sides {
		side := &p.sides[i]
		samples := slices.Concat(side.all(), side.sized)
		switch {
		case side.limit.OpensAt != 0:
		case slices.ContainsFunc(samples, (*sample).priced): // the hook did its part, whatever a token then did
		case p.seen.tokenFault != nil:
			return p.tokenFault()
		case !slices.ContainsFunc(all, (*sample).priced) && !slices.ContainsFunc(all, (*sample).refused):
			return "the pool has no liquidity"
		case !slices.ContainsFunc(all, (*sample).priced):
			return "no swap went through in either direction"
		case !p.buys(i) || !slices.ContainsFunc(samples, (*sample).refused):
			return "no swap that sells " + p.name(p.currency(i)) + " went through"
		}
	}
	return ""
}

func (p *prober) tokenFault() string {
	switch fill := p.seen.tokenFault; {
	case fill == nil:
		return ""
	case fill.Fault == swap.TokenFault:
		return fmt.Sprintf("the token %s refuses or cuts some transfers, which is not the hook's doing", p.name(fill.Culprit))
	default:
		return fmt.Sprintf("the token %s taxes transfers, which is not the hook's doing", p.name(fill.Culprit))
	}
}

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

// nextChange returns the first time at which something will have changed.
func (p *prober) nextChange(pool *Pool) uint64 {
	const soon = 10 * minute // for a fee that falls with the blocks
	times := []uint64{p.changesAt, pool.Limits[0].OpensAt, pool.Limits[1].OpensAt}
	if falls := func(r *Range) bool { return r != nil && r.Later < r.Now }; p.changesAt == 0 && (falls(pool.Take) || falls(pool.LPFee)) {
		times[0] = p.state.Block.Time + soon
	}
	if times = slices.DeleteFunc(times, func(t uint64) bool { return t == 0 }); len(times) == 0 {
		return 0
	}
	return slices.Min(times)
}

func (r *span) report(fee func(*sample) float64) *Range {
	if !r.known {
		return nil
	}
	now := r.now
	if r.costliest == nil { // it is closed now
		now = r.most
	}
	report := &Range{Now: toBps(now), Min: toBps(r.least), Max: toBps(r.most), Later: toBps(now)}
	if r.forecast.precise() {
		report.Later = min(report.Now, toBps(fee(r.forecast)))
	}
	return report
}

// describe gives the range of a fee that varies.
func (r *Range) describe(fee string) string {
	switch {
	case r == nil || r.Max-r.Min <= 1:
		return ""
	case r.Later < r.Now:
		return fmt.Sprintf("the %s is %s now, and falls to %s", fee, percent(r.Now), percent(r.Later))
	}
	return fmt.Sprintf("the %s ranges from %s to %s", fee, percent(r.Min), percent(r.Max))
}
