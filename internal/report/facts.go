package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport"
)

// maxFact is the most characters in one fact.
const maxFact = 1000

const notMeasured = "not measured"

// facts collects lines, leaves out the empty and sanitises the rest.
type facts []Fact

func (f *facts) add(label, value string) { f.link(label, value, nil) }

func (f *facts) link(label, value string, link *string) {
	if value != "" {
		*f = append(*f, Fact{label, text.Sanitize(value, maxFact), text.Sanitize(orZero(link), maxFact)})
	}
}

// HookName is a passport's name for its hook, or "".
func HookName(p *passport.Passport) string {
	return text.Sanitize(cmp.Or(orZero(p.Source.Name), orZero(p.Listing).Name), maxName)
}

// Take spells a measurement in basis points that may be missing.
func Take(bps *int) string {
	if bps == nil {
		return notMeasured
	}
	return Percent(*bps)
}

// BehaviorFacts is what the probes measured.
func BehaviorFacts(b passport.Behavior) []Fact {
	var f facts
	f.add("Result", b.Summary)
	take := Take(b.TakeBps)
	if b.TakeBps != nil {
		take += " beyond the LP fee"
	}
	if orZero(b.PeakTakeBps) > orZero(b.TakeBps) {
		take += "; up to " + Take(b.PeakTakeBps) + " in 30 days"
	}
	f.add("Take", take)
	if b.CostBps != nil {
		f.add("Cost", Percent(*b.CostBps)+" with the LP fee, in its typical pool")
	}
	if r := b.TakeRange; r != nil && r.MinBps != r.MaxBps {
		f.add("Take ranges", fmt.Sprintf("from %.6g%% to %.6g%%", r.MinBps/100, r.MaxBps/100))
	}
	gap := Take(b.ExecutionGapBps) + " less in a transaction than in a quote"
	f.add("Execution gap", verdict(b.ExecutionGapBps, gap, "none seen"))
	f.add("Selling", verdict(b.SellBlocked, "blocked", "went through"))
	f.add("Hook data", verdict(b.NeedsHookData, "required", "not required"))
	if b.DynamicFeeBps != nil {
		f.add("Dynamic fee", "up to "+Percent(*b.DynamicFeeBps))
	}
	if fee := b.FeeSeen; fee != nil && fee.MinBps == fee.MaxBps {
		f.add("Fee in swaps", fmt.Sprintf("%.6g%%", fee.MinBps/100))
	} else if fee != nil {
		f.add("Fee in swaps", fmt.Sprintf("%.6g%% to %.6g%%", fee.MinBps/100, fee.MaxBps/100))
	}
	if b.SwapGas != nil {
		f.add("Gas", "up to "+Count(*b.SwapGas)+" a swap")
	}
	if b.OwnerMaxTakeBps != nil && len(b.OwnerPowers) == 0 {
		f.add("Owner can", "change nothing in a swap, as far as calling its functions shows")
	}
	for _, power := range b.OwnerPowers {
		f.add("Owner can", fmt.Sprintf("%s (%s, calling %s)", power.Detail, listed([]string{power.Kind, orZero(power.Account)}, ""), power.Selector))
	}
	withdrawal := "went through"
	if take := orZero(b.WithdrawalTakeBps); take > 0 {
		withdrawal += ", less " + Percent(take) + " that the hook kept"
	}
	f.add("Withdrawing", verdict(b.WithdrawalBlocked, "blocked", withdrawal))
	return f
}

// verdict words a measurement that may be missing, zero or something.
func verdict[T comparable](measured *T, something, nothing string) string {
	var zero T
	switch {
	case measured == nil:
		return notMeasured
	case *measured == zero:
		return nothing
	}
	return something
}

// CodeFacts is what the code is, and who controls it.
func CodeFacts(p *passport.Passport) []Fact {
	var f facts
	if !p.Code.Exists {
		f.add("Code", "none at this address")
		return f
	}
	f.add("Size", Plural(p.Code.Size, "byte"))
	f.add("Codehash", orZero(p.Code.Codehash))
	f.add("Proxy", proxy(p.Proxy))
	for _, c := range p.Proxy.Contracts {
		f.add("Runs", c.Address+" ("+c.Via+")")
	}
	f.add("Owner", cmp.Or(controller(p.Owner), "none found"))
	f.add("Admin", controller(p.Admin))
	f.link("Source", source(p.Source), p.Source.URL)
	f.add("Deployer", orZero(p.Source.Deployer))
	if others := p.Code.FamilySize - 1; others > 0 {
		f.add("Family", "shares its code with "+Plural(others, "other hook"))
	}
	f.add("Opcodes", listed([]string{when(p.Bytecode.Delegatecall, "DELEGATECALL"), when(p.Bytecode.Selfdestruct, "SELFDESTRUCT")}, ""))
	for _, function := range p.Bytecode.Functions {
		f.add("Privileged", function.Signature+" ("+function.Group+")")
	}
	if l := p.Listing; l != nil {
		f.add("Listed as", l.Name)
		f.add("Description", l.Description)
		f.link("Audit", when(l.AuditURL != nil, "linked in the listing"), l.AuditURL)
		f.add("Listed in", l.Credit)
	}
	return f
}

func proxy(p passport.Proxy) string {
	return listed([]string{
		p.Kind, when(p.Upgradeable, "upgradeable"), when(p.Conflict, "its slots conflict"),
		when(p.Unresolved, "delegates to code that could not be found"),
	}, "no")
}

func controller(o *passport.Owner) string {
	if o == nil {
		return ""
	}
	return fmt.Sprintf("%s (%s, from %s)", o.Value, o.Kind, o.Method)
}

func source(s passport.Source) string {
	switch s.Status {
	case "none":
		return "not found on " + listed(s.Asked, "the services that were asked")
	case "unavailable":
		return "unknown: " + cmp.Or(s.Note, "no service has answered")
	}
	return listed([]string{orZero(s.Name), s.Status + " match on " + orZero(s.Service)}, "")
}

// listed joins the words that are not empty.
func listed(words []string, none string) string {
	var kept []string
	for _, word := range words {
		if word != "" {
			kept = append(kept, word)
		}
	}
	return cmp.Or(strings.Join(kept, ", "), none)
}

func when(condition bool, words string) string {
	if condition {
		return words
	}
	return ""
}

func orZero[T any](v *T) (value T) {
	if v != nil {
		value = *v
	}
	return value
}
