// Package score turns the evidence on a hook into rules and a score. It is pure.
package score

import (
	"cmp"
	"slices"

	"github.com/hookline/hookline/uniswap"
)

// Evidence is what the rules look at. Empty text means that nothing was found.
type Evidence struct {
	// Block is where the code and its owner were read.
	Block   uint64
	HasCode bool
	Flags   uniswap.Flags

	// Changed is how the code differs from its pin.
	Changed string
	// Upgradeable is the kind of proxy, and Clone the target of a fixed one.
	Upgradeable, Clone string
	// Unresolved is the contract with a DELEGATECALL to an unknown target.
	Unresolved string
	// Facets is true if a trace found such targets, so that the pin covers those.
	Facets bool
	// Replaceable are the traced contracts whose addresses are kept in storage.
	Replaceable []string
	// Conflicts are the addresses in standard slots that mislead.
	Conflicts []string
	// Delegates are libraries and targets kept in custom slots.
	Delegates    []string
	Selfdestruct bool
	// Controller names the owner or admin, unless both are absent or renounced.
	Controller      string
	ControllerIsKey bool
	PrivilegeGroups []string

	// Source is the status of the source, as of SourceBlock.
	Source, SourceNote string
	SourcesAsked       []string
	SourceBlock        uint64

	// Gap and SellBlock are the failures remembered.
	Gap, SellBlock *Failure
	// Measured is the latest probe of this code in which a pool traded.
	Measured *Measurement
	// Unmeasured says why there is none.
	Unmeasured    string
	NeedsHookData bool
}

// Failure is what a probe found, and where.
type Failure struct {
	Block  uint64
	Detail string
}

// Measurement is a probe's figures, with the fees that last beyond a launch. Nil means not measured.
type Measurement struct {
	Block         uint64
	TakeBps       *int
	DynamicFeeBps int
	SwapGas       uint64
	NotMeasured   []string
	Owner         *Powers
	Withdrawal    *Withdrawal
	// OwnerCut is true if the search for Owner hit a limit.
	OwnerCut bool
}

// Powers is what a hook's controllers could do. A fee that none can raise is 0.
type Powers struct {
	MaxTakeBps, MaxLPFeeBps int
	CanStopSells            bool
}

// Withdrawal is what became of a deposit of liquidity.
type Withdrawal struct {
	Blocked bool
	TakeBps int
}

// Rule is a rule that fired.
type Rule struct {
	ID, Level, Title, Detail string
	Weight                   int
	Block                    uint64
}

// Assess returns the score, its rating and the rules behind it, heaviest first.
func Assess(e Evidence) (score int, rating string, fired []Rule) {
	if !e.HasCode {
		return 0, "not-a-hook", []Rule{noCode.fire(finding{detail: "Nothing is deployed at this address."}, e)}
	}
	score = 100
	for _, r := range rules {
		if f := r.test(e); f.detail != "" {
			fired = append(fired, r.fire(f, e))
			score -= r.weights[f.step]
		}
	}
	slices.SortStableFunc(fired, func(a, b Rule) int { return b.Weight - a.Weight })
	score = max(score, 0)
	return score, rate(score), fired
}

func rate(score int) string {
	switch {
	case score >= 80:
		return "low"
	case score >= 55:
		return "medium"
	case score >= 30:
		return "high"
	}
	return "very-high"
}

type rule struct {
	id, title string
	// weights rise; a finding picks one by its step.
	weights []int
	test    func(Evidence) finding
}

// finding is a rule's evidence. Without a detail the rule does not fire, and
// without a block it was seen where the code was read.
type finding struct {
	detail string
	step   int
	block  uint64
}

func (r rule) fire(f finding, e Evidence) Rule {
	weight, level := r.weights[f.step], "info"
	if weight >= 25 {
		level = "high"
	} else if weight >= 10 {
		level = "medium"
	}
	return Rule{r.id, level, r.title, f.detail, weight, cmp.Or(f.block, e.Block)}
}
