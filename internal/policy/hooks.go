package policy

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/passport"
)

// Hook is what the rules need to know about a hook, and about one of its pools.
type Hook struct {
	Address common.Address
	Status  passport.Status // empty: unknown
	Why     string          // why it is not pinned
	Score   *int            // nil: no passport of its present code

	Pool       common.Hash
	Verdict    passport.Verdict // empty: unknown
	VerdictWhy string
	Fee        *float64 // the fraction of this trade's swap that it keeps; nil: not measured
}

// BarHook says why a route may not use the pool, or returns "". Its fee is BarHookFee's to judge.
func (p *Policy) BarHook(h Hook) string {
	switch {
	case p.OnDisk != nil && p.OnDisk.BarHook(h) != "":
		return p.OnDisk.BarHook(h)
	case !p.Hooks:
		return "the policy allows no hooks"
	case slices.Contains(p.DenyHooks, h.Address):
		return "it is in denyHooks"
	case p.AllowHooks != nil && !slices.Contains(p.AllowHooks, h.Address):
		return "it is not in allowHooks"
	case h.Verdict == passport.Cheats:
		return fmt.Sprintf("its pool %s cheats: %s", h.Pool, h.VerdictWhy)
	case p.PinnedHooksOnly && h.Status != passport.Match:
		reason := fmt.Sprintf("its pin status is %s", cmp.Or(h.Status, "unknown"))
		if h.Why != "" {
			reason += " (" + h.Why + ")"
		}
		return reason
	case p.PinnedHooksOnly && h.Verdict != passport.Clean && h.Verdict != passport.Restricted:
		return fmt.Sprintf("its pool %s could not be judged: %s", h.Pool, h.VerdictWhy)
	}
	return p.barByScore(h.Score)
}

func (p *Policy) barByScore(score *int) string {
	switch {
	case p.MinHookScore == nil:
	case score == nil:
		return "it has no score yet, and minHookScore is set"
	case float64(*score) < *p.MinHookScore:
		return fmt.Sprintf("its score of %d is below minHookScore %s", *score, number(*p.MinHookScore))
	}
	return ""
}

// BarHookFee says why a hook may not keep this fraction of a swap, or returns "".
func (p *Policy) BarHookFee(fee float64) string {
	if bps := math.Round(fee*1e6) / 100; p.MaxHookFeeBps != nil && !(bps <= *p.MaxHookFeeBps) {
		return fmt.Sprintf("it keeps %s bps in this pool now, above maxHookFeeBps %s", number(bps), number(*p.MaxHookFeeBps))
	}
	if p.OnDisk != nil {
		return p.OnDisk.BarHookFee(fee)
	}
	return ""
}

func (p *Policy) barByFee(fee *float64) string {
	switch {
	case fee != nil:
		return p.BarHookFee(*fee)
	case p.MaxHookFeeBps != nil:
		return "its fee could not be measured, and maxHookFeeBps is set"
	}
	return ""
}

func (p *Policy) hooksRule(hooks []Hook) Rule {
	var barred, used []string
	for _, h := range hooks {
		if reason := cmp.Or(p.BarHook(h), p.barByFee(h.Fee)); reason != "" {
			barred = append(barred, fmt.Sprintf("hook %s: %s", h.Address, reason))
		}
		used = append(used, fmt.Sprintf("%s (%s)", h.Address, cmp.Or(h.Status, "unknown")))
	}
	if barred != nil {
		return Verdict(RuleHooks, false, strings.Join(slices.Compact(barred), "; "))
	}
	return Verdict(RuleHooks, true, cmp.Or(strings.Join(slices.Compact(used), ", "), "none"))
}
