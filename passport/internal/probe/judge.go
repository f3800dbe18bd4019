package probe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hookline/hookline/passport/internal/swap"
)

// judge reads the verdict from what the trials showed. It runs nothing.
func (p *prober) judge() Pool {
	pool := Pool{Key: p.Key, SwapGas: p.seen.swapGas, Slots: p.seen.slots, Upgradeable: p.seen.upgradeable, TokenFault: p.tokenFault()}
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
