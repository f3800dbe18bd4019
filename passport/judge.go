package passport

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/passport/internal/probe"
	"github.com/hookline/hookline/uniswap"
)

// The outcomes of v_probes.
const (
	outcomeClean        = "clean"
	outcomeFailed       = "failed"
	outcomeInconclusive = "inconclusive"
)

// findings is the part of a hook's probe that has no column. Its JSON is stored.
type findings struct {
	CostBps *int `json:",omitempty"`
	// The lasting fees are those after any launch fee has run out.
	LastingTakeBps, LastingDynamicFeeBps int       `json:",omitempty"`
	Take, LPFee                          *FeeRange `json:",omitempty"`

	Restriction string  `json:",omitempty"`
	Cheats      []Cheat `json:",omitempty"`
	Powers      *powers `json:",omitempty"`
	Exit        *exit   `json:",omitempty"`
}

// findingsOf is nil for no probe, and for one that kept none.
func findingsOf(p *trust.Probe) (f *findings) {
	if p == nil || json.Unmarshal(p.Findings, &f) != nil {
		return nil
	}
	return f
}

// judgeHook says what some pools show of their hook. It fails if a cause lies in
// what they share, or if some cheat and none passes.
func judgeHook(pools []judged, code common.Hash, head chain.Header) (row *trust.Probe, err error) {
	remembered := make([]probe.Pool, len(pools))
	var passed []judged
	for n, p := range pools {
		remembered[n] = p.asRemembered()
		if v := remembered[n].Verdict; v == probe.Clean || v == probe.Restricted {
			passed = append(passed, p)
		}
	}
	hook := probe.Speaker(remembered)
	speaker := pools[slices.IndexFunc(pools, func(p judged) bool { return p.Key == hook.Key })]
	row = &trust.Probe{Block: head.Number, Time: head.Time, Fingerprint: code, Pools: len(passed)}
	f := findings{Powers: worstPowers(pools), Exit: worstExit(pools)}
	switch hook.Verdict {
	case probe.Unknown:
		row.Outcome, row.Detail, row.Pool, row.NeedsHookData = outcomeInconclusive, hook.Detail, speaker.Key.ID(), speaker.NeedsHookData
		return row, nil
	case probe.Cheats:
		cheat := speaker.record.offence()
		row.Outcome, row.Detail, row.Pool, row.Shared = outcomeFailed, hook.Detail, speaker.Key.ID(), speaker.Shared()
		row.Pools, row.GapBps, row.SellBlocked, f.Cheats = row.Pools+1, &cheat.GapBps, &cheat.SellBlocked, cheat.Cheats
		for _, c := range cheat.Cheats {
			if c.Input != "" && !slices.Contains(row.Causes, c.Input) {
				row.Causes = append(row.Causes, c.Input)
			}
		}
	default:
		row.Outcome, row.GapBps, row.SellBlocked = outcomeClean, new(0), new(false)
		if speaker = typical(passed); hook.Verdict == probe.Restricted {
			f.Restriction = speaker.Detail
		}
	}
	measure(speaker, row, &f)
	row.Findings, err = json.Marshal(f)
	return row, err
}

// asRemembered is the probe with the verdict that the pool's whole record gives.
func (p judged) asRemembered() probe.Pool {
	pool := p.Pool
	verdict, detail := p.record.verdict()
	pool.Verdict, pool.Detail = probe.Verdict(verdict), detail
	if p.record.Fill != nil && p.pricedAlike() {
		pool.Causes = append(slices.Clone(pool.Causes), probe.Cause{Shared: true})
	}
	if verdict == Restricted && pool.Take == nil && pool.OnNode == "" {
		pool.Verdict = probe.Unknown // closed, so it vouches for nothing
	}
	return pool
}

// typical is the pool of the median cost. Each creator sets a pool's fee, so no
// single pool stands for a launchpad, and least of all one in its first minutes.
func typical(pools []judged) judged {
	for _, prefer := range []func(judged) bool{
		func(p judged) bool { return p.Take != nil },
		func(p judged) bool { return lasting(p.Take)+lasting(p.LPFee) == orZero(p.Take).Now+orZero(p.LPFee).Now },
		func(p judged) bool { return p.trading },
	} {
		if slices.ContainsFunc(pools, prefer) {
			pools = slices.DeleteFunc(pools, func(p judged) bool { return !prefer(p) })
		}
	}
	cost := func(p judged) int { return lasting(p.Take) + lasting(p.dynamicFee()) }
	slices.SortStableFunc(pools, func(a, b judged) int { return cmp.Compare(cost(a), cost(b)) })
	return pools[(len(pools)-1)/2]
}

func lasting(fee *probe.Range) int { return min(orZero(fee).Now, orZero(fee).Later) }

// dynamicFee is the LP fee if the hook sets it, and else nil.
func (p judged) dynamicFee() *probe.Range {
	if p.Key.Fee != uniswap.DynamicFee {
		return nil
	}
	return p.LPFee
}

func measure(p judged, row *trust.Probe, f *findings) {
	row.TakeBps, row.DynamicFeeBps = p.record.row.TakeBps, charged(p.Pool, p.dynamicFee())
	row.NeedsHookData, row.SwapGas = p.NeedsHookData, p.SwapGas
	if p.OnNode != "" {
		row.NotMeasured = []string{"what the hook reads (" + p.OnNode + ")"}
	}
	if orZero(f.Powers).Cut {
		row.NotMeasured = append(row.NotMeasured, "some of its controllers' functions")
	}
	f.LastingTakeBps, f.LastingDynamicFeeBps = lasting(p.Take), lasting(p.dynamicFee())
	if p.Take != nil {
		f.CostBps = new(*row.TakeBps + orZero(p.record.row.LPFeeBps))
		f.Take = &FeeRange{float64(p.Take.Min), float64(p.Take.Max)}
	}
	if p.LPFee != nil {
		f.LPFee = &FeeRange{float64(p.LPFee.Min), float64(p.LPFee.Max)}
	}
}
