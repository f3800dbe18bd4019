package score

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hookline/hookline/uniswap"
)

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
		return when(*m.TakeBps > 0, "It kept up to %d bps beyond the LP fee.", *m.TakeBps).stepped(*m.TakeBps, takeSteps)
	})
}

// stepped gives a finding the next weight for each step that a figure is above.
func (f finding) stepped(figure int, steps []int) finding {
	f.step, _ = slices.BinarySearch(steps, figure)
	return f
}

// dynamicFee weighs the whole cost: a trader loses an LP fee as surely as a take.
func dynamicFee(e Evidence) finding {
	const usualFee, highCost = 100, 300
	return measured(e, func(m *Measurement) finding {
		cost := m.DynamicFeeBps
		if m.TakeBps != nil {
			cost += *m.TakeBps
		}
		fires := m.DynamicFeeBps > usualFee && cost > highCost
		return when(fires, "It set an LP fee of %d bps, so that a trade costs %d bps in all.", m.DynamicFeeBps, cost).stepped(cost, costSteps)
	})
}

func ownerFee(e Evidence) finding {
	return measured(e, func(m *Measurement) finding {
		if m.Owner == nil {
			return finding{}
		}
		fee, most := "take", max(m.Owner.MaxTakeBps, m.Owner.MaxLPFeeBps)
		if most > m.Owner.MaxTakeBps {
			fee = "LP fee"
		}
		return when(most > 0, "In a simulation, a controller raised the %s to %d bps.", fee, most).stepped(most, ownerSteps)
	})
}

func withdrawal(e Evidence, test func(*Withdrawal) finding) finding {
	return measured(e, func(m *Measurement) finding {
		if m.Withdrawal == nil {
			return finding{}
		}
		return test(m.Withdrawal)
	})
}

func unresolved(e Evidence) finding {
	if e.Facets {
		return when(e.Unresolved != "", "%s picks the target of a DELEGATECALL as it runs. The pin covers the targets that swaps were seen to run.", e.Unresolved)
	}
	f := when(e.Unresolved != "", "%s has a DELEGATECALL whose target could not be resolved. It may be upgradeable, and the pin would not notice.", e.Unresolved)
	f.step = 1
	return f
}

// beyondSwaps are the powers that calling a hook's functions and swapping does not reveal.
var beyondSwaps = []string{"upgrade", "withdraw", "execute"}

// privileges goes by names only for what no simulation has tried.
func privileges(e Evidence) finding {
	groups := e.PrivilegeGroups
	if e.Measured != nil && e.Measured.Owner != nil && !e.Measured.OwnerCut {
		groups = slices.DeleteFunc(slices.Clone(groups), func(group string) bool { return !slices.Contains(beyondSwaps, group) })
	}
	return when(len(groups) > 0, "Its function names suggest these powers: %s.", list(groups)).stepped(len(groups), []int{1, 2})
}

func unverified(e Evidence) finding {
	detail := "No service that was asked has its source."
	switch len(e.SourcesAsked) {
	case 0:
	case 1:
		detail = e.SourcesAsked[0] + " does not have its source. No other service was asked."
	default:
		detail = "Neither " + strings.Join(e.SourcesAsked, " nor ") + " has its source."
	}
	return source("none", detail)(e)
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

// liquidityPower does the same once a deposit has been withdrawn.
func liquidityPower(flags uniswap.Flags, detail string) func(Evidence) finding {
	return func(e Evidence) finding {
		f := when(e.Flags.Has(flags), "%s", detail)
		if e.Measured == nil || e.Measured.Withdrawal == nil {
			f.step = 1
		}
		return f
	}
}
