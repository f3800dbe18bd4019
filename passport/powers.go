package passport

import (
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/hookline/hookline/passport/internal/probe"
	"github.com/hookline/hookline/passport/internal/score"
)

// maxPowers is how many of its controllers' powers a passport lists.
const maxPowers = 8

// powers is what a hook's controllers could do.
type powers struct {
	MaxTakeBps, MaxLPFeeBps int
	CanStopSells            bool
	List                    []Power `json:",omitempty"`
	// Settings is what they can do without replacing any code.
	Settings score.Powers `json:",omitzero"`
	// Cut is true if the search hit a limit.
	Cut bool `json:",omitempty"`
}

// exit is what became of a deposit.
type exit struct {
	Blocked bool
	TakeBps int
	Detail  string `json:",omitempty"`
}

func worstPowers(pools []judged) (worst *powers) {
	for _, pool := range pools {
		if pool.Owner == nil {
			continue
		}
		// Where nobody can move a fee it is the present one, which may be a launch fee.
		found := powers{MaxTakeBps: lasting(pool.Take), MaxLPFeeBps: lasting(pool.LPFee), CanStopSells: pool.Owner.CanStopSells, Cut: pool.Owner.Cut}
		if pool.Owner.MaxTakeBps > orZero(pool.Take).Now {
			found.MaxTakeBps = pool.Owner.MaxTakeBps
		}
		if pool.Owner.MaxLPFeeBps > orZero(pool.LPFee).Now {
			found.MaxLPFeeBps = pool.Owner.MaxLPFeeBps
		}
		for _, p := range pool.Owner.Powers {
			if !p.ReplacesCode {
				found.Settings = worsePowers(found.Settings, score.Powers{MaxTakeBps: p.MaxTakeBps, MaxLPFeeBps: p.MaxLPFeeBps, CanStopSells: p.StopsSells})
			}
		}
		for _, p := range pool.Owner.Powers[:min(len(pool.Owner.Powers), maxPowers)] {
			found.List = append(found.List, Power{optionalAddress(p.Account), powerKind(p), hexutil.Encode(p.Contract[:]), hexutil.Encode(p.Selector[:]), p.Detail})
		}
		worst = found.worseOf(worst)
	}
	return worst
}

func (p powers) worseOf(other *powers) *powers {
	if other == nil {
		return &p
	}
	if other.MaxTakeBps >= p.MaxTakeBps && len(other.List) > 0 {
		p.List = other.List
	}
	return &powers{
		max(p.MaxTakeBps, other.MaxTakeBps), max(p.MaxLPFeeBps, other.MaxLPFeeBps), p.CanStopSells || other.CanStopSells, p.List,
		worsePowers(p.Settings, other.Settings), p.Cut || other.Cut,
	}
}

func worsePowers(a, b score.Powers) score.Powers {
	return score.Powers{MaxTakeBps: max(a.MaxTakeBps, b.MaxTakeBps), MaxLPFeeBps: max(a.MaxLPFeeBps, b.MaxLPFeeBps), CanStopSells: a.CanStopSells || b.CanStopSells}
}

func powerKind(p probe.Power) string {
	switch {
	case p.Anyone:
		return "anyone"
	case p.Account == common.Address{}:
		return "role"
	case p.IsContract:
		return kindContract
	}
	return kindKey
}

func worstExit(pools []judged) (worst *exit) {
	for _, pool := range pools {
		l := pool.Liquidity
		if l != nil && !l.DepositRefused && (worst == nil || !worst.Blocked && (l.WithdrawalBlocked || l.WithdrawalTakeBps > worst.TakeBps)) {
			worst = &exit{l.WithdrawalBlocked, l.WithdrawalTakeBps, l.Detail}
		}
	}
	return worst
}
