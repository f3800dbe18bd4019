package nodeprobe

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet"
)

func TestEmbeddedProberMatchesItsSource(t *testing.T) {
	artifact, err := devnet.Compile(t.Context(), "Prober.sol:Prober")
	require.NoError(t, err)
	assert.Equal(t, artifact.Runtime, proberCode, "run go generate")
	assert.JSONEq(t, string(artifact.ABI), proberJSON)
}

// trip sells an amount, gets as much, and gets some of it back. Nothing back is a revert.
func trip(amount, back int64) sample {
	n := big.NewInt(amount)
	s := sample{trial{Amount: n}, result{There: swap{done, n, n, 0}, Back: swap{done, n, big.NewInt(back), 0}}}
	if back == 0 {
		s.Back.Status = reverted
	}
	return s
}

func TestSellBlock(t *testing.T) {
	for name, c := range map[string]struct {
		samples []sample
		blocked bool
	}{
		"all sold":          {[]sample{trip(1e3, 1e3), trip(1e6, 1e6)}, false},
		"none sold":         {[]sample{trip(1e3, 0), trip(1e6, 0)}, true},
		"a minimum trade":   {[]sample{trip(1e3, 0), trip(1e6, 1e6)}, false},
		"only small sells":  {[]sample{trip(1e3, 1e3), trip(1e6, 0)}, true},
		"a hole in between": {[]sample{trip(1e3, 1e3), trip(1e6, 0), trip(1e9, 1e9)}, true},
		"only dust bought":  {[]sample{trip(5, 0)}, false},
	} {
		assert.Equal(t, c.blocked, sellBlock(c.samples) != nil, name)
	}
}

func TestJudge(t *testing.T) {
	bare := []sample{trip(1e6, 1e6)}
	against := func(paid sample) findings { return judge(bare, &run{samples: []sample{paid}}) }
	assert.Equal(t, findings{roundTrip: true}, against(trip(1e6, 1e6-1)), "rounding is no gap")
	assert.Equal(t, findings{roundTrip: true}, against(trip(1e6, 2e6)), "nor is a better price")
	assert.Equal(t, 100, against(trip(1e6, 99e4)).gapBps, "a gap on the way back")

	untried := trip(1e6, 0)
	untried.Back.Status = skipped
	assert.Equal(t, findings{unfinished: true}, against(untried), "neither a pass nor a failure")
}

func TestWorstPoolSpeaksForTheHook(t *testing.T) {
	closed, clean := Report{Outcome: Inconclusive}, Report{Outcome: Clean, Pools: 1, TakeBps: new(5)}
	var total Report
	for _, step := range []struct {
		pool Report
		want string
	}{
		{closed, Inconclusive}, {clean, Clean}, {closed, Clean},
		{Report{Outcome: Inconclusive, Pools: 1}, Inconclusive},
		{Report{Outcome: Failed, Pools: 1, TakeBps: new(9)}, Failed}, {clean, Failed},
	} {
		total.add(step.pool)
		assert.Equal(t, step.want, total.Outcome)
	}
	assert.Equal(t, new(9), total.TakeBps)
}
