package policy

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/text"
)

// Schema is the JSON Schema of a policy file.
//
//go:embed policy.schema.json
var Schema string

// Document is the file format. A nil field was left out. Whole numbers are
// floats because JSON does not tell 50 from 50.0.
type Document struct {
	Name                     string            `json:"name"`
	ChainID                  *float64          `json:"chainId,omitempty"`
	PerTradeUSD              *float64          `json:"perTradeUsd,omitempty"`
	DailyUSD                 *float64          `json:"dailyUsd,omitempty"`
	Allowlist                []ListedToken     `json:"allowlist"`
	AllowVerifiedStockTokens bool              `json:"allowVerifiedStockTokens"`
	AllowExits               bool              `json:"allowExits,omitempty"`
	MaxSlippageBps           *float64          `json:"maxSlippageBps,omitempty"`
	MaxPriceImpactPct        *float64          `json:"maxPriceImpactPct,omitempty"`
	MaxFeePct                *float64          `json:"maxFeePct,omitempty"`
	MaxLossPct               *float64          `json:"maxLossPct,omitempty"`
	Hooks                    bool              `json:"hooks"`
	PinnedHooksOnly          bool              `json:"pinnedHooksOnly"`
	RequireSimulation        bool              `json:"requireSimulation"`
	RequireSellable          *bool             `json:"requireSellable,omitempty"`
	FeeBps                   *float64          `json:"feeBps,omitempty"`
	FeeRecipient             string            `json:"feeRecipient,omitempty"`
	MinTokenScore            *float64          `json:"minTokenScore,omitempty"`
	MinHookScore             *float64          `json:"minHookScore,omitempty"`
	MaxHookFeeBps            *float64          `json:"maxHookFeeBps,omitempty"`
	AllowHooks               []string          `json:"allowHooks,omitzero"`
	DenyHooks                []string          `json:"denyHooks,omitzero"`
	Payments                 *PaymentsDocument `json:"payments,omitempty"`
}

// PaymentsDocument is a file's payments section.
type PaymentsDocument struct {
	Recipients    []Recipient `json:"recipients,omitzero"`
	PerPaymentUSD *float64    `json:"perPaymentUsd,omitempty"`
	DailyUSD      *float64    `json:"dailyUsd,omitempty"`
}

// ParseToken reads "ETH", in any letter case, or an address.
func ParseToken(s string) (common.Address, error) {
	if strings.EqualFold(strings.TrimSpace(s), "ETH") {
		return common.Address{}, nil
	}
	address, err := text.Address(s)
	if err != nil {
		return address, fmt.Errorf(`%q is not a token: expected "ETH", or 0x and 40 hex digits`, text.Sanitize(s, 60))
	}
	return address, nil
}

// compile validates a document, and names all of its faults at once.
func (d Document) compile(profile *chain.Profile) (*Policy, error) {
	var v validator
	d.Name = cmp.Or(text.Sanitize(d.Name, 80), defaultName)
	if d.ChainID != nil && *d.ChainID != float64(profile.ChainID) {
		v.failf("chainId is %s, but %s is chain %d", number(*d.ChainID), profile.Name, profile.ChainID)
	}
	d.MaxFeePct = cmp.Or(d.MaxFeePct, new(float64(DefaultMaxFeePct)))
	p := &Policy{
		Name:              d.Name,
		PerTradeUSD:       v.limit("perTradeUsd", d.PerTradeUSD),
		DailyUSD:          v.limit("dailyUsd", d.DailyUSD),
		Allowlist:         v.tokens(d.Allowlist, profile),
		AllowStockTokens:  d.AllowVerifiedStockTokens,
		MaxSlippageBps:    v.whole("maxSlippageBps", d.MaxSlippageBps, 1, SlippageLimitBps),
		MaxFeePct:         *v.between("maxFeePct", d.MaxFeePct, 100),
		MaxLossPct:        v.between("maxLossPct", d.MaxLossPct, 100),
		RequireSimulation: d.RequireSimulation,
		RequireSellable:   d.RequireSellable == nil || *d.RequireSellable,
		Hooks:             d.Hooks,
		PinnedHooksOnly:   d.PinnedHooksOnly,
		MinTokenScore:     v.between("minTokenScore", d.MinTokenScore, 100),
		MinHookScore:      v.between("minHookScore", d.MinHookScore, 100),
		MaxHookFeeBps:     v.between("maxHookFeeBps", d.MaxHookFeeBps, 10_000),
		AllowHooks:        v.addresses("allowHooks", d.AllowHooks),
		DenyHooks:         v.addresses("denyHooks", d.DenyHooks),
		Payments:          v.payments(d.Payments),
	}
	if v.present("maxPriceImpactPct", d.MaxPriceImpactPct != nil) {
		if p.MaxPriceImpactPct = *d.MaxPriceImpactPct; p.MaxPriceImpactPct < 0 {
			v.failf("maxPriceImpactPct must not be negative")
		}
	}
	if d.AllowExits {
		p.exitsTo = cashOf(profile)
	}
	p.FeeBps, p.FeeRecipient = v.fee(d, profile)
	d.FeeBps = new(float64(p.FeeBps))
	p.Document = d
	return p, v.err()
}

type validator struct{ faults []string }

func (v *validator) failf(format string, args ...any) {
	v.faults = append(v.faults, fmt.Sprintf(format, args...))
}

func (v *validator) err() error {
	if len(v.faults) == 0 {
		return nil
	}
	return errors.New(strings.Join(abridge(v.faults), "; "))
}

func (v *validator) present(field string, given bool) bool {
	if !given {
		v.failf("%s is required", field)
	}
	return given
}

func (v *validator) limit(field string, dollars *float64) USD {
	if !v.present(field, dollars != nil) {
		return 0
	}
	if *dollars <= 0 {
		v.failf("%s must be above 0, not %s", field, number(*dollars))
	}
	return CapUSD(*dollars)
}

func (v *validator) whole(field string, n *float64, low, high int) int {
	if !v.present(field, n != nil) {
		return 0
	}
	if *n != math.Trunc(*n) || *n < float64(low) || *n > float64(high) {
		v.failf("%s must be a whole number from %d to %d, not %s", field, low, high, number(*n))
		return 0
	}
	return int(*n)
}

func (v *validator) between(field string, n *float64, high float64) *float64 {
	if n != nil && (*n < 0 || *n > high) {
		v.failf("%s must be from 0 to %s, not %s", field, number(high), number(*n))
	}
	return n
}

// addresses keeps the difference between a list left out and an empty one.
func (v *validator) addresses(field string, list []string) []common.Address {
	if list == nil {
		return nil
	}
	addresses := make([]common.Address, len(list))
	for i, s := range list {
		var err error
		if addresses[i], err = text.Address(s); err != nil {
			v.failf("%s[%d]: %v", field, i, err)
		}
	}
	return addresses
}

func (v *validator) fee(d Document, profile *chain.Profile) (bps uint16, recipient common.Address) {
	if d.FeeBps != nil {
		bps = uint16(v.whole("feeBps", d.FeeBps, 0, FeeLimitBps))
	}
	if d.FeeRecipient == "" {
		if bps > 0 {
			v.failf("feeBps needs a feeRecipient")
		}
		return bps, recipient
	}
	if d.FeeBps == nil {
		v.failf("feeRecipient needs feeBps")
	}
	recipient, err := text.Address(d.FeeRecipient)
	if err == nil && bps > 0 {
		err = CheckRecipient(recipient, profile)
	}
	if err != nil {
		v.failf("feeRecipient: %v", err)
	}
	return bps, recipient
}

func (v *validator) payments(d *PaymentsDocument) *Payments {
	if d == nil {
		return nil
	}
	payments := &Payments{Recipients: d.Recipients}
	if d.PerPaymentUSD != nil {
		payments.PerPaymentUSD = new(v.limit("payments.perPaymentUsd", d.PerPaymentUSD))
	}
	if d.DailyUSD != nil {
		payments.DailyUSD = new(v.limit("payments.dailyUsd", d.DailyUSD))
	}
	for i, r := range d.Recipients {
		field := fmt.Sprintf("payments.recipients[%d].address", i)
		if v.present(field, r.Address != "") && !plausibleAddress.MatchString(strings.TrimSpace(r.Address)) {
			v.failf("%s: %q is not an address", field, text.Sanitize(r.Address, 60))
		}
	}
	return payments
}
