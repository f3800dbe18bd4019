package policy

import (
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
)

// cashOf lists what an exit may buy: ETH, in either form, and USDG.
func cashOf(profile *chain.Profile) []common.Address {
	return []common.Address{{}, profile.Contracts.WETH.Address, profile.Contracts.USDG.Address}
}

// isExit reports whether allowExits covers a trade. One kind of cash for another is
// no exit: it could be repeated until fees had taken everything.
func (p *Policy) isExit(in, out common.Address) bool {
	return slices.Contains(p.exitsTo, out) && !slices.Contains(p.exitsTo, in)
}

// waive passes those of the named rules that failed.
func waive(rules []Rule, names ...string) {
	for i, r := range rules {
		if r.Failed() && slices.Contains(names, r.Rule) {
			rules[i] = Verdict(r.Rule, true, "an exit, which allowExits permits")
		}
	}
}
