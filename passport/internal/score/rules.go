package score

import "github.com/hookline/hookline/uniswap"

const heavySwapGas = 1_000_000

// The fees, in basis points, above which a rule's next weight applies.
var (
	takeSteps       = []int{100, 300, 1000}
	costSteps       = []int{1000, 3000}
	ownerSteps      = []int{300, 1000}
	withdrawalSteps = []int{100, 1000}
)

var noCode = rule{id: "no-code", title: "No code", weights: []int{100}}

// rules is mirrored by the table in docs/passports.md.
var rules = []rule{
	{"execution-gap", "Pays some trades less than their quote", []int{75}, func(e Evidence) finding { return failure(e.Gap) }},
	{"sell-blocked", "Blocks sells", []int{75}, func(e Evidence) finding { return failure(e.SellBlock) }},
	{"hook-fee", "Keeps part of a swap", []int{2, 10, 25, 50}, hookFee},
	{"high-dynamic-fee", "Sets a high LP fee", []int{15, 40, 75}, dynamicFee},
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
			return when(len(m.NotMeasured) > 0, "Not measured: %s.", list(m.NotMeasured))
		})
	}},
	{"needs-hook-data", "Needs hookData", []int{10}, func(e Evidence) finding {
		return when(e.NeedsHookData, "Swaps revert without hookData, and pass with an address in it.")
	}},
	{"owner-can-raise-fee", "Its fee can be raised", []int{3, 10, 25}, ownerFee},
	{"owner-can-stop-sells", "Its sells can be stopped", []int{15}, func(e Evidence) finding {
		return measured(e, func(m *Measurement) finding {
			return when(m.Owner != nil && m.Owner.CanStopSells, "In a simulation, a controller's call made sells revert.")
		})
	}},
	{"withdrawal-blocked", "Blocks withdrawals", []int{45}, func(e Evidence) finding {
		return withdrawal(e, func(w *Withdrawal) finding { return when(w.Blocked, "A simulated deposit could not be withdrawn.") })
	}},
	{"withdrawal-fee", "Keeps part of a withdrawal", []int{5, 15, 45}, func(e Evidence) finding {
		return withdrawal(e, func(w *Withdrawal) finding {
			return when(w.TakeBps > 0, "It kept %d bps of a simulated withdrawal.", w.TakeBps).stepped(w.TakeBps, withdrawalSteps)
		})
	}},

	{"code-changed", "Code changed", []int{30}, func(e Evidence) finding {
		return when(e.Changed != "", "Since it was first seen or accepted, %s.", e.Changed)
	}},
	{"unresolved-delegatecall", "Runs code that its bytecode does not name", []int{20, 30}, unresolved},
	{"proxy-conflict", "Misleading proxy slots", []int{30}, func(e Evidence) finding {
		return when(len(e.Conflicts) > 0, "The standard proxy slots name %s, which is not simply the code that runs. Explorers may show the wrong code.", list(e.Conflicts))
	}},
	{"upgradeable", "Upgradeable", []int{25}, func(e Evidence) finding {
		return when(e.Upgradeable != "", "Its code can be replaced while its codehash stays the same: %s.", e.Upgradeable)
	}},
	{"replaceable-module", "Asks a contract that can be replaced", []int{10}, func(e Evidence) finding {
		return when(len(e.Replaceable) > 0, "Its swaps run %s, named in storage. The pin covers that.", list(e.Replaceable))
	}},
	{"delegatecall", "Runs other code as its own", []int{6}, func(e Evidence) finding {
		return when(len(e.Delegates) > 0, "It has a DELEGATECALL to %s, which the pin covers.", list(e.Delegates))
	}},
	{"selfdestruct", "Has SELFDESTRUCT", []int{4}, func(e Evidence) finding { return when(e.Selfdestruct, "Its code can reach a SELFDESTRUCT.") }},
	{"minimal-proxy", "A clone", []int{3}, func(e Evidence) finding { return when(e.Clone != "", "It forwards every call to %s.", e.Clone) }},
	{"owner-set", "Has an owner", []int{5, 10}, ownerSet},
	{"privileged-functions", "Has privileged functions", []int{5, 10, 15}, privileges},

	{"unverified", "Source not found", []int{12}, unverified},
	{"source-unavailable", "Source not checked", []int{12}, source("unavailable", "Whether its source is verified is not known.")},
	{"verified-partial", "Source matches in part", []int{3}, source("partial", "The published source gives this code, but other metadata.")},

	{"invalid-flags", "Invalid permissions", []int{40}, func(e Evidence) finding {
		pairs := e.Flags.InvalidPairs()
		return when(len(pairs) > 0, "Its address has %s without the callback, so the PoolManager creates no pool for it.", list(pairs))
	}},
	{"before-swap-delta", "Can change a swap's input", []int{6, 30}, swapPower(uniswap.BeforeSwapReturnDelta, "It may keep the input, or fill the swap itself.")},
	{"after-swap-delta", "Can change a swap's output", []int{4, 20}, swapPower(uniswap.AfterSwapReturnDelta, "It may keep part of the output.")},
	{"before-swap", "Runs before each swap", []int{3, 8}, swapPower(uniswap.BeforeSwap, "It may refuse a swap, or set a dynamic fee.")},
	{"liquidity-delta", "Can charge liquidity providers", []int{3, 10},
		liquidityPower(uniswap.AfterAddLiquidityReturnDelta|uniswap.AfterRemoveLiquidityReturnDelta, "Its address lets it change what a deposit costs or a withdrawal pays.")},
	{"before-remove", "Can block withdrawals", []int{3, 8}, liquidityPower(uniswap.BeforeRemoveLiquidity, "Its address has it called before liquidity is removed.")},
}
