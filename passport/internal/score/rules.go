package score

import (
	"fmt"
	"strings"

	"github.com/hookline/hookline/uniswap"
)

const (
	highDynamicFeeBps = 300
	heavySwapGas      = 1_000_000
)

// takeSteps are the takes, in basis points, above which the next weight applies.
var takeSteps = []int{100, 300, 1000}

var noCode = rule{id: "no-code", title: "No code", weights: []int{100}}

// rules is mirrored by the table in docs/passports.md.
var rules = []rule{
	{"execution-gap", "Pays a transaction less than a simulation", []int{75}, func(e Evidence) finding { return failure(e.Gap) }},
	{"sell-blocked", "Blocks sells", []int{75}, func(e Evidence) finding { return failure(e.SellBlock) }},
	{"hook-fee", "Keeps part of a swap", []int{2, 10, 25, 50}, hookFee},
	{"high-dynamic-fee", "Sets a high LP fee", []int{15}, func(e Evidence) finding {
		return measured(e, func(m *Measurement) finding {
			return when(m.DynamicFeeBps > highDynamicFeeBps, "It set an LP fee of %d bps.", m.DynamicFeeBps)
		})
	}},
	{"gas-heavy", "Uses much gas", []int{10}, func(e Evidence) finding {
		return measured(e, func(m *Measurement) finding {
			return when(m.SwapGas > heavySwapGas, "One swap used %d gas.", m.SwapGas)
		})
	}},
	{"not-measured", "Behaviour not measured", []int{15}, func(e Evidence) finding {
		return when(e.Measured == nil, "No probe of this code has finished: %s.", e.Unmeasured)
	}},
	{"partly-measured", "Behaviour measured in part", []int{5}, func(e Evidence) finding {
		return measured(e, func(m *Measurement) finding {
			return when(len(m.NotMeasured) > 0, "The endpoint has no state overrides. Not measured: %s.", list(m.NotMeasured))
		})
	}},
	{"needs-hook-data", "Needs hookData", []int{10}, func(e Evidence) finding {
		return when(e.NeedsHookData, "Swaps revert without hookData, and pass with an address in it.")
	}},

	{"code-changed", "Code changed", []int{30}, func(e Evidence) finding {
		return when(e.Changed != "", "Since it was first seen or accepted, %s.", e.Changed)
	}},
	{"unresolved-delegatecall", "Runs code that could not be found", []int{30}, func(e Evidence) finding {
		return when(e.Unresolved != "", "%s has a DELEGATECALL whose target could not be resolved. It may be upgradeable, and the pin would not notice.", e.Unresolved)
	}},
	{"proxy-conflict", "Misleading proxy slots", []int{30}, func(e Evidence) finding {
		return when(len(e.Conflicts) > 0, "The standard proxy slots name %s, which is not simply the code that runs. Explorers may show the wrong code.", list(e.Conflicts))
	}},
	{"upgradeable", "Upgradeable", []int{25}, func(e Evidence) finding {
		return when(e.Upgradeable != "", "Its code can be replaced while its codehash stays the same: %s.", e.Upgradeable)
	}},
	{"delegatecall", "Runs other code as its own", []int{6}, func(e Evidence) finding {
		return when(len(e.Delegates) > 0, "It has a DELEGATECALL to %s, which the pin covers.", list(e.Delegates))
	}},
	{"selfdestruct", "Has SELFDESTRUCT", []int{4}, func(e Evidence) finding { return when(e.Selfdestruct, "Its code can reach a SELFDESTRUCT.") }},
	{"minimal-proxy", "A clone", []int{3}, func(e Evidence) finding { return when(e.Clone != "", "It forwards every call to %s.", e.Clone) }},
	{"owner-set", "Has an owner", []int{5, 10}, ownerSet},
	{"privileged-functions", "Has privileged functions", []int{5, 10, 15}, func(e Evidence) finding {
		f := when(len(e.PrivilegeGroups) > 0, "Its function names suggest these powers: %s.", list(e.PrivilegeGroups))
		f.step = min(len(e.PrivilegeGroups), 3) - 1
		return f
	}},

	{"unverified", "Source not published", []int{12}, source("none", "No source service has verified this code.")},
	{"source-unavailable", "Source not checked", []int{12}, source("unavailable", "Whether its source is verified is not known.")},
	{"verified-partial", "Source matches in part", []int{3}, source("partial", "The published source gives this code, but other metadata.")},

	{"invalid-flags", "Invalid permissions", []int{40}, func(e Evidence) finding {
		pairs := e.Flags.InvalidPairs()
		return when(len(pairs) > 0, "Its address has %s without the callback, so the PoolManager creates no pool for it.", list(pairs))
	}},
	{"before-swap-delta", "Can change a swap's input", []int{6, 30}, swapPower(uniswap.BeforeSwapReturnDelta, "It may keep the input, or fill the swap itself.")},
	{"after-swap-delta", "Can change a swap's output", []int{4, 20}, swapPower(uniswap.AfterSwapReturnDelta, "It may keep part of the output.")},
	{"before-swap", "Runs before each swap", []int{3, 8}, swapPower(uniswap.BeforeSwap, "It may refuse a swap, or set a dynamic fee.")},
	{"liquidity-delta", "Can charge liquidity providers", []int{10}, func(e Evidence) finding {
		return when(e.Flags.Has(uniswap.AfterAddLiquidityReturnDelta|uniswap.AfterRemoveLiquidityReturnDelta), "Its address lets it change what a deposit costs or a withdrawal pays.")
	}},
	{"before-remove", "Can block withdrawals", []int{8}, func(e Evidence) finding {
		return when(e.Flags.Has(uniswap.BeforeRemoveLiquidity), "Its address has it called before liquidity is removed.")
	}},
}

func when(fires bool, format string, args ...any) finding {
	if !fires {
		return finding{}
	}
	return finding{detail: fmt.Sprintf(format, args...)}
}

func list(items []string) string { return strings.Join(items, ", ") }

func failure(f *Failure) finding {
	if f == nil {
		return finding{}
	}
	return finding{detail: "In a probe, " + f.Detail + ".", block: f.Block}
}

func measured(e Evidence, test func(*Measurement) finding) finding {
	if e.Measured == nil {
		return finding{}
	}
	f := test(e.Measured)
	f.block = e.Measured.Block
	return f
}

func hookFee(e Evidence) finding {
	return measured(e, func(m *Measurement) finding {
		if m.TakeBps == nil {
			return finding{}
		}
		f := when(*m.TakeBps > 0, "It kept up to %d bps beyond the LP fee.", *m.TakeBps)
		for f.step < len(takeSteps) && *m.TakeBps > takeSteps[f.step] {
			f.step++
		}
		return f
	})
}

func ownerSet(e Evidence) finding {
	if e.ControllerIsKey {
		return finding{detail: e.Controller + ", a single key.", step: 1}
	}
	return when(e.Controller != "", "%s, a contract.", e.Controller)
}

func source(status, detail string) func(Evidence) finding {
	return func(e Evidence) finding {
		f := when(e.Source == status, "%s", detail)
		if f.detail != "" && e.SourceNote != "" {
			f.detail += " Latest look-up: " + e.SourceNote + "."
		}
		f.block = e.SourceBlock
		return f
	}
}

// swapPower weighs a permission less once a probe has measured what the hook does with it.
func swapPower(flag uniswap.Flags, detail string) func(Evidence) finding {
	return func(e Evidence) finding {
		f := when(e.Flags.Has(flag), "Its address has %s. %s", flag.Names()[0], detail)
		if e.Measured == nil || e.Measured.TakeBps == nil {
			f.step = 1
		}
		return f
	}
}
