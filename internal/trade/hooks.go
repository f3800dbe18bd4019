package trade

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/uniswap"
)

// standings looks hooks up in the index, once each, so that one quote sees one answer.
type standings struct {
	inspector *passport.Inspector
	hooks     map[common.Address]passport.Standing
}

func (s *Service) newStandings() standings {
	return standings{s.cfg.Inspector, map[common.Address]passport.Standing{}}
}

// hook is what the index says of a hook, with its live pin if that was read. If
// the index cannot say, nothing is known.
func (st standings) hook(ctx context.Context, hook common.Address, live passport.Check) passport.Standing {
	standing, ok := st.hooks[hook]
	if !ok {
		var err error
		if standing, err = st.inspector.Standing(ctx, hook); err != nil {
			standing = passport.Standing{Pin: passport.Pin{Reason: err.Error()}}
		}
		st.hooks[hook] = standing
	}
	if pin, ok := live.Hooks[hook]; ok {
		standing.Pin = pin
	}
	standing.Address = hook
	return standing
}

// bar is the policy as a filter of pools.
func (st standings) bar(ctx context.Context, p *policy.Policy, live passport.Check) func(uniswap.Pool) string {
	return func(pool uniswap.Pool) string {
		if !pool.Hooked() {
			return ""
		}
		return p.BarHook(policyHook(st.hook(ctx, pool.Key.Hooks, live)))
	}
}

func policyHook(s passport.Standing) policy.Hook {
	hook := policy.Hook{Address: s.Address, Status: s.Status, Why: s.Reason}
	// A score or a fee measured on other code says nothing of this code.
	if s.Status == passport.Match || s.Status == passport.New {
		hook.Score = s.Score
		if s.TakeBps != nil {
			hook.TakeBps = new(float64(*s.TakeBps))
		}
	}
	return hook
}
