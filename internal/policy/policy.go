// Package policy decides what an agent may spend. A Policy never changes once
// it is in use; its rules are pure functions from facts to verdicts, and treat
// an unknown fact as a no.
package policy

import (
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/token/erc20"
)

// Bounds that no policy file can widen.
const (
	SlippageLimitBps = 300
	FeeLimitBps      = 50
)

// Policy is a validated spending policy. Get one from Load or Parse.
type Policy struct {
	Name     string
	Source   string   // where it came from, for people
	Warnings []string // about fields that were ignored

	PerTradeUSD, DailyUSD USD
	Allowlist             []erc20.Token // native ETH is the zero address
	AllowStockTokens      bool
	MinTokenScore         *float64
	MaxSlippageBps        int
	MaxPriceImpactPct     float64
	MaxFeePct             float64
	MaxLossPct            *float64
	RequireSimulation     bool
	RequireSellable       bool
	FeeBps                uint16
	FeeRecipient          common.Address

	Hooks, PinnedHooksOnly bool
	MinHookScore           *float64
	MaxHookFeeBps          *float64
	AllowHooks             []common.Address // nil: any hook; empty: none
	DenyHooks              []common.Address

	Payments *Payments // nil: payments are not limited

	// Document is the policy as a file would state it, defaults filled in.
	Document Document

	// Current sets OnDisk when the file has changed, and FileErr when it cannot be used.
	OnDisk  *Policy
	FileErr error

	atStart *Policy // beside OnDisk
	file    *watchedFile
	exitsTo []common.Address // nil without allowExits
}

// Lists reports whether the allowlist names this address, on disk too.
func (p *Policy) Lists(address common.Address) bool {
	return p.lists(address) && (p.OnDisk == nil || p.OnDisk.lists(address))
}

func (p *Policy) lists(address common.Address) bool {
	return slices.ContainsFunc(p.Allowlist, func(t erc20.Token) bool { return t.Address == address })
}

// Allows reports whether the token may be sold and bought.
func (p *Policy) Allows(t erc20.Token) bool {
	return (p.lists(t.Address) || p.AllowStockTokens && t.IsStock) && (p.OnDisk == nil || p.OnDisk.Allows(t))
}
