package report

import (
	"fmt"
	"time"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/passport"
)

// Advice is one plain sentence on a hook: whether to trade through it under the
// default policy, what that costs, and how long ago it was checked.
type Advice struct {
	Trade            bool
	Verdict, Grounds string
}

// Advise words the advice on a hook. Its passport may be nil.
func Advise(p *passport.Passport, now time.Time) Advice {
	if p == nil {
		return Advice{Verdict: "Do not trade through this hook yet", Grounds: "it has not been checked, so its cost is unknown."}
	}
	b, cost := p.Behavior, "its cost could not be measured"
	if b.CostBps != nil {
		cost = "a trade costs " + Percent(*b.CostBps)
	}
	a := Advice{Verdict: "Do not trade through this hook"}
	var cause string
	switch cheating := p.Activity.Verdicts[string(passport.Cheats)]; {
	case p.Pin.Status == passport.Changed:
		cause = "its code has changed, and "
	case orZero(b.SellBlocked) && p.Pin.Status != passport.Match:
		cause = "it blocks sells, and "
	case cheating > 0 && p.Pin.Status != passport.Match:
		cause = "it cheats, and "
	case tooCostly(b.CostBps):
	case p.Pin.Status != passport.Match:
		a.Verdict, cause = a.Verdict+" yet", "it is not trusted so far, and "
	case cheating > 0:
		a.Trade, a.Verdict, cause = true, "Trade only through this hook's clean pools", "it cheats in "+Plural(cheating, "pool")+", and "
	default:
		a.Trade, a.Verdict = true, "You can trade through this hook"
	}
	checked, _ := time.Parse(time.RFC3339, p.GeneratedAt) // the passport wrote it
	if b.CostBps != nil && !b.MeasuredAt.IsZero() {
		checked = b.MeasuredAt
	}
	a.Grounds = fmt.Sprintf("%s%s, as checked %s.", cause, cost, Ago(now.Sub(checked)))
	return a
}

func tooCostly(costBps *int) bool { return orZero(costBps) > 100*policy.DefaultMaxFeePct }

// Ago spells an age in minutes, and a great one in hours or days.
func Ago(age time.Duration) string {
	switch {
	case age < time.Minute:
		return "under a minute ago"
	case age < 3*time.Hour:
		return Plural(int(age.Minutes()), "minute") + " ago"
	case age < 72*time.Hour:
		return Plural(int(age.Hours()), "hour") + " ago"
	}
	return Plural(int(age.Hours()/24), "day") + " ago"
}
