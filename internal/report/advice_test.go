package report

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/passport"
)

func TestAdviceGoesByTheWholeCost(t *testing.T) {
	checked := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	for want, c := range map[string]struct {
		status         passport.Status
		cost, cheating int
	}{
		"You can trade through this hook: a trade costs 1.3%":                                    {passport.Match, 130, 0},
		"Do not trade through this hook: a trade costs 90%":                                      {passport.Match, 9000, 0},
		"Trade only through this hook's clean pools: it cheats in 2 pools, and a trade costs 1%": {passport.Match, 100, 2},
		"Do not trade through this hook: it cheats, and a trade costs 1%":                        {passport.New, 100, 1},
		"Do not trade through this hook yet: it is not trusted so far, and a trade costs 1%":     {passport.New, 100, 0},
	} {
		p := passport.Passport{GeneratedAt: checked.Format(time.RFC3339), Pin: passport.PinState{Status: c.status}}
		p.Behavior.CostBps, p.Activity.Verdicts = &c.cost, map[string]int{"cheats": c.cheating}
		a := Advise(&p, checked.Add(7*time.Minute))
		assert.Equal(t, want+", as checked 7 minutes ago.", a.Verdict+": "+a.Grounds)
	}
	stale := passport.Passport{GeneratedAt: checked.Format(time.RFC3339), Behavior: passport.Behavior{CostBps: new(100), MeasuredAt: checked.Add(-5 * time.Hour)}}
	assert.Contains(t, Advise(&stale, checked).Grounds, "costs 1%, as checked 5 hours ago.")
	assert.Equal(t, []string{"costs 90%"}, Hook{CostBps: new(9000)}.Warnings())
}
