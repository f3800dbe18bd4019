package quality

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

// comparison holds, for each trade, the basis points by which Hookline's result net of gas beat a baseline's.
type comparison struct {
	zerohook, optimum []float64
	zerohookFailed    int
}

// add routes one trade by every method, and holds Hookline to its targets. Every fourth is an exact output.
func (c *comparison) add(t testing.TB, seed uint64, runs, steps int) {
	trade := newTrade(seed, seed%4 == 3)
	net, gross, legs := trade.hookline()
	optimum := trade.anneal(runs, steps)
	name := fmt.Sprintf("seed %d: $%.0f in %d legs", seed, trade.usd, legs)
	if math.IsInf(net, -1) {
		assert.True(t, math.IsInf(optimum, -1), "%s: the slow solver found a route", name)
		return
	}
	if !math.IsInf(optimum, -1) {
		lead := (net - optimum) / gross * 1e4
		c.optimum = append(c.optimum, lead)
		assert.GreaterOrEqual(t, lead, -2.0, name)
	}
	if trade.ExactOutput {
		return
	}
	if zerohook := trade.zerohook(); math.IsInf(zerohook, -1) {
		c.zerohookFailed++
	} else {
		c.zerohook = append(c.zerohook, (net-zerohook)/gross*1e4)
		assert.GreaterOrEqual(t, net, zerohook, name)
	}
}

func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)-1))]
}

func TestNeverBelowZerohookAndNearTheOptimum(t *testing.T) {
	var c comparison
	for seed := range uint64(40) {
		c.add(t, seed, 1, 10_000)
	}
	// In these, the best plan stops just short of a tick, drains a hooked pool, or needs two new paths at once.
	for _, seed := range []uint64{599, 1041, 1190, 1294, 1488, 3842} {
		c.add(t, seed, 1, 20_000)
	}
	assert.Greater(t, len(c.optimum), 35)
	assert.Less(t, quantile(c.optimum, 0.5), 0.1, "the slow solver is too weak to judge by")
	assert.Greater(t, quantile(c.zerohook, 0.75), 1.0)
}

func BenchmarkQuality(b *testing.B) {
	var c comparison
	for seed := uint64(1000); b.Loop(); seed++ {
		c.add(b, seed, 3, 40_000)
	}
	b.ReportMetric(0, "ns/op")
	for name, q := range map[string]float64{"worst": 0, "median": 0.5, "p90": 0.9} {
		b.ReportMetric(quantile(c.zerohook, q), name+"-bps-over-zerohook")
		b.ReportMetric(quantile(c.optimum, q), name+"-bps-over-optimum")
	}
	b.ReportMetric(float64(c.zerohookFailed), "zerohook-no-route")
}

// BenchmarkSearch times the pure part of a quote, the stand-in for the chain included.
func BenchmarkSearch(b *testing.B) {
	var trades []*trade
	for seed := range uint64(100) {
		trades = append(trades, newTrade(seed, seed%4 == 3))
	}
	for i := 0; b.Loop(); i++ {
		trades[i%len(trades)].hookline()
	}
}
