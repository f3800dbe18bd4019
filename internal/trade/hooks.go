package trade

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/uniswap"
)

// standing is what is known of a hooked pool and of its hook.
type standing struct {
	pool    uniswap.Pool
	hook    passport.Standing
	verdict passport.PoolStanding
}

// standings looks hooks and pools up in the index, once each, so that one quote sees one answer.
type standings struct {
	inspector *passport.Inspector
	hooks     map[common.Address]passport.Standing
	pools     map[uniswap.PoolKey]passport.PoolStanding
}

func (s *Service) newStandings() standings {
	return standings{s.cfg.Inspector, map[common.Address]passport.Standing{}, map[uniswap.PoolKey]passport.PoolStanding{}}
}

// of is what the index says, or the live check where that has looked. If the
// index cannot say, nothing is known.
func (st standings) of(ctx context.Context, pool uniswap.Pool, live passport.Check) standing {
	var err error
	hook, known := st.hooks[pool.Key.Hooks]
	if !known {
		if hook, err = st.inspector.Standing(ctx, pool.Key.Hooks); err != nil {
			hook = passport.Standing{Pin: passport.Pin{Reason: err.Error()}}
		}
		st.hooks[pool.Key.Hooks] = hook
	}
	verdict, known := st.pools[pool.Key]
	if !known {
		if verdict, err = st.inspector.PoolStanding(ctx, pool.Key); err != nil {
			verdict = passport.PoolStanding{Verdict: passport.Unknown, Reason: err.Error()}
		}
		st.pools[pool.Key] = verdict
	}
	if pin, ok := live.Hooks[pool.Key.Hooks]; ok {
		hook.Pin = pin
	}
	if checked, ok := live.Pools[pool.ID()]; ok {
		verdict, verdict.Pending = checked, false
	}
	hook.Address = pool.Key.Hooks
	return standing{pool, hook, verdict}
}

// bar is the policy as a filter of pools. One that has no verdict yet stays in until the live check gives it one.
func (st standings) bar(ctx context.Context, p *policy.Policy, live passport.Check) func(uniswap.Pool) string {
	return func(pool uniswap.Pool) string {
		if !pool.Hooked() {
			return ""
		}
		s := st.of(ctx, pool, live)
		if s.verdict.Pending {
			s.verdict.Verdict = passport.Clean
		}
		return p.BarHook(s.facts())
	}
}

func (s standing) facts() policy.Hook {
	hook := policy.Hook{
		Address: s.hook.Address, Status: s.hook.Status, Why: withCure(s.hook.Pin),
		Pool: s.pool.ID(), Verdict: s.verdict.Verdict, VerdictWhy: s.verdict.Reason,
	}
	// A score earned by other code says nothing of this code.
	if s.hook.Status == passport.Match || s.hook.Status == passport.New {
		hook.Score = s.hook.Score
	}
	return hook
}
