package probe

import (
	"cmp"
	"slices"
)

// Hook is what the pools of one hook say about the hook as a whole.
type Hook struct {
	// Verdict is Cheats if a cause lies in what the pools share, or if some cheat and
	// none passed. Otherwise it is the best verdict of any pool.
	Verdict Verdict
	// Pool is the one that speaks for the hook. It is nil if there are none.
	Pool *Pool
	// Contracts are those that belong to no single pool.
	Contracts []Contract
}

// Shared reports whether the pool cheats for a cause that its hook's other pools share.
func (p *Pool) Shared() bool {
	return slices.ContainsFunc(p.Causes, func(c Cause) bool { return c.Shared })
}

// Summarize judges a hook by its pools. Of pools that weigh the same, the first speaks.
func Summarize(pools []Pool) Hook {
	hook := Hook{Verdict: Unknown}
	for i := range pools {
		pool := &pools[i]
		if hook.Pool == nil || cmp.Less(hook.Pool.weight(), pool.weight()) {
			hook.Verdict, hook.Pool = pool.Verdict, pool
		}
		for _, c := range pool.Contracts {
			if !c.OfPool && !slices.ContainsFunc(hook.Contracts, func(known Contract) bool { return known.Address == c.Address }) {
				hook.Contracts = append(hook.Contracts, c)
			}
		}
	}
	return hook
}

func (p *Pool) weight() int {
	order := []Verdict{Unknown, Cheats, Restricted, Clean}
	if p.Shared() {
		return len(order)
	}
	return slices.Index(order, p.Verdict)
}
