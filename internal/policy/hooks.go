package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/passport"
)

// Hook is what the rules need to know about a hook.
type Hook struct {
	Address common.Address
	Status  passport.Status // empty: unknown
	Why     string          // why it is not pinned
	Score   *int            // nil: no passport of its present code
	TakeBps *float64        // nil: not measured
}

// BarHook says why a route may not use the hook, or returns "".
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
	case p.PinnedHooksOnly && h.Status != passport.Match:
		reason := fmt.Sprintf("its pin status is %s", cmp.Or(h.Status, "unknown"))
		if h.Why != "" {
			reason += " (" + h.Why + ")"
		}
		return reason
	}
	return cmp.Or(p.barByScore(h.Score), p.barByTake(h.TakeBps))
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

func (p *Policy) barByTake(bps *float64) string {
	switch {
	case p.MaxHookFeeBps == nil:
		return ""
	case bps == nil:
		return "its fee has not been measured, and maxHookFeeBps is set"
	case *bps <= *p.MaxHookFeeBps:
		return ""
	}
	return fmt.Sprintf("it keeps %s bps, above maxHookFeeBps %s", number(*bps), number(*p.MaxHookFeeBps))
}

func (p *Policy) hooksRule(hooks []Hook) Rule {
	var barred, used []string
	for _, h := range hooks {
		if reason := p.BarHook(h); reason != "" {
			barred = append(barred, fmt.Sprintf("hook %s: %s", h.Address, reason))
		}
		used = append(used, fmt.Sprintf("%s (%s)", h.Address, cmp.Or(h.Status, "unknown")))
	}
	if barred != nil {
		return Verdict(RuleHooks, false, strings.Join(barred, "; "))
	}
	return Verdict(RuleHooks, true, cmp.Or(strings.Join(used, ", "), "none"))
}
