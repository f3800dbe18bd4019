package probe

import "slices"

// Shared reports whether the pool cheats for a cause that its hook's other pools share.
func (p Pool) Shared() bool {
	return slices.ContainsFunc(p.Causes, func(c Cause) bool { return c.Shared })
}

// Speaker returns the pool whose verdict is its hook's: the first that cheats for a
// shared cause, or else the first with the best verdict. There must be one.
func Speaker(pools []Pool) Pool {
	return slices.MaxFunc(pools, func(a, b Pool) int { return a.weight() - b.weight() })
}

func (p Pool) weight() int {
	order := []Verdict{Unknown, Cheats, Restricted, Clean}
	if p.Shared() {
		return len(order)
	}
	return slices.Index(order, p.Verdict)
}
