package passport

import (
	"fmt"
	"strings"
	"time"
)

// Behavior is what the hook did in simulated swaps; nil means not measured. Its
// fees are those of the hook's typical pool, and a cheat is remembered for 30 days.
type Behavior struct {
	MeasuredAtBlock *uint64 `json:"measuredAtBlock"`
	// MeasuredAt is that block's time, which is before the passport's if later probes were inconclusive.
	MeasuredAt time.Time `json:"-"`
	// TakeBps is the most that the hook kept beyond the LP fee in the latest
	// probe, and PeakTakeBps the most in 30 days.
	TakeBps     *int `json:"takeBps"`
	PeakTakeBps *int `json:"peakTakeBps"`
	// CostBps is the take and the LP fee together.
	CostBps *int `json:"costBps"`
	// TakeRange and LPFeeRange span the trials of a fee that follows the market, a schedule or membership.
	TakeRange  *FeeRange `json:"takeRange,omitempty"`
	LPFeeRange *FeeRange `json:"lpFeeRange,omitempty"`
	// ExecutionGapBps is the most that a trade got less than its quote.
	ExecutionGapBps *int  `json:"executionGapBps"`
	SellBlocked     *bool `json:"sellBlocked"`
	// Cheats names the ways in which it cheated.
	Cheats        []Cheat `json:"cheats,omitempty"`
	NeedsHookData *bool   `json:"needsHookData"`
	// DynamicFeeBps is the highest LP fee that the hook set in the latest probe.
	DynamicFeeBps *int `json:"dynamicFeeBps"`
	// SwapGas is the gas of the latest probe's costliest swap.
	SwapGas *uint64 `json:"swapGas"`
	// FeeSeen is the range of the pool fee in indexed swaps.
	FeeSeen *FeeRange `json:"feeSeen"`

	// OwnerMaxTakeBps and OwnerMaxLPFeeBps are the highest that any controller can
	// set. Where none can, they are the present fees.
	OwnerMaxTakeBps   *int    `json:"ownerMaxTakeBps"`
	OwnerMaxLPFeeBps  *int    `json:"ownerMaxLpFeeBps"`
	OwnerCanStopSells *bool   `json:"ownerCanStopSells"`
	OwnerPowers       []Power `json:"ownerPowers,omitempty"`

	// WithdrawalBlocked and WithdrawalTakeBps tell what became of a deposit of liquidity.
	WithdrawalBlocked *bool `json:"withdrawalBlocked"`
	WithdrawalTakeBps *int  `json:"withdrawalTakeBps"`

	// Summary is the result in one line, and NotMeasured what it leaves out.
	Summary     string   `json:"summary"`
	NotMeasured []string `json:"notMeasured"`
}

// FeeRange spans a fee, in basis points.
type FeeRange struct {
	MinBps float64 `json:"minBps"`
	MaxBps float64 `json:"maxBps"`
}

// Cheat is one way in which a hook harmed a simulated trader.
type Cheat struct {
	// Input is what it depends on, such as "block number".
	Input  string `json:"input,omitempty"`
	Effect string `json:"effect"`
	// OneIn gives the odds of a cheat by chance.
	OneIn   int `json:"oneIn,omitempty"`
	SizeBps int `json:"sizeBps"`
	// Confirmed is true if the node showed the same. It cannot show every input.
	Confirmed bool   `json:"confirmed"`
	Detail    string `json:"detail"`
}

// Power is a function with which an account changed the hook's swaps in a simulation.
type Power struct {
	// Account is nil if Kind is "anyone" or "role". Otherwise Kind is "key" or "contract".
	Account  *string `json:"account"`
	Kind     string  `json:"kind"`
	Contract string  `json:"contract"`
	Selector string  `json:"selector"`
	Detail   string  `json:"detail"`
}

func (e *evidence) behavior() Behavior {
	h := e.Probes
	b := Behavior{PeakTakeBps: h.PeakTakeBps, NotMeasured: []string{}}
	if e.Fees != nil {
		b.FeeSeen = &FeeRange{float64(e.Fees.Min) / 100, float64(e.Fees.Max) / 100}
	}
	if h.Latest != nil {
		b.NeedsHookData = h.Latest.NeedsHookData
	}
	if m := h.Measured; m != nil {
		b.MeasuredAtBlock, b.TakeBps, b.ExecutionGapBps, b.SellBlocked = &m.Block, m.TakeBps, m.GapBps, m.SellBlocked
		b.DynamicFeeBps, b.NotMeasured = m.DynamicFeeBps, append(b.NotMeasured, m.NotMeasured...)
		b.MeasuredAt = time.Unix(int64(m.Time), 0).UTC()
		if b.Summary = cleanSummary(m.Block); m.SwapGas > 0 {
			b.SwapGas = &m.SwapGas
		}
		b.add(orZero(findingsOf(m)))
		if len(m.NotMeasured) > 0 {
			b.Summary += "; not measured: " + strings.Join(m.NotMeasured, ", ")
		}
	} else {
		b.Summary = "not measured: " + h.whyUnmeasured()
	}
	if h.Gap != nil {
		b.ExecutionGapBps = h.Gap.GapBps
	}
	if h.SellBlock != nil {
		b.SellBlocked = h.SellBlock.SellBlocked
	}
	if h.Failed != nil {
		b.Summary, b.Cheats = fmt.Sprintf("failed at block %d: %s", h.Failed.Block, h.Failed.Detail), orZero(findingsOf(h.Failed)).Cheats
		if b.MeasuredAtBlock == nil {
			b.MeasuredAtBlock = &h.Failed.Block
		}
	}
	return b
}

func (b *Behavior) add(f findings) {
	varying := func(r *FeeRange) *FeeRange {
		if r == nil || r.MinBps == r.MaxBps {
			return nil
		}
		return r
	}
	b.CostBps, b.TakeRange, b.LPFeeRange = f.CostBps, varying(f.Take), varying(f.LPFee)
	if f.Restriction != "" {
		b.Summary += "; restricted: " + f.Restriction
	}
	if p := f.Powers; p != nil {
		b.OwnerMaxTakeBps, b.OwnerMaxLPFeeBps, b.OwnerCanStopSells, b.OwnerPowers = &p.MaxTakeBps, &p.MaxLPFeeBps, &p.CanStopSells, p.List
	}
	if f.Exit != nil {
		b.WithdrawalBlocked = &f.Exit.Blocked
		if !f.Exit.Blocked {
			b.WithdrawalTakeBps = &f.Exit.TakeBps
		}
	}
}
