package audit_test

import (
	"flag"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/fills"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/passport/audit"
	"github.com/hookline/hookline/uniswap"
)

var fillCount = flag.Int("fills", 100, "how many fills the tests of rates audit")

var honestPools = []string{"hookless", "dial", "stored fee", "volatility", "buyback", "input fee", "own curve", "launch"}

// honestBlock has trades of every kind, third parties' sandwiches, and lasting changes of fee.
func (w world) honestBlock(random *rand.Rand, steps int) (txs []devnet.Tx) {
	changed := map[string]bool{}
	for range steps {
		o := order{
			pool: honestPools[random.IntN(len(honestPools))], usd: 1 + 2000*random.Float64(),
			sellETH: random.IntN(2) == 0, exactOutput: random.IntN(3) == 0, times: 1 + random.IntN(8)/7,
		}
		switch luck := random.IntN(10); {
		case luck == 0:
			front, back := order{pool: o.pool, usd: 30_000, sellETH: o.sellETH}, order{pool: o.pool, usd: 30_000, sellETH: !o.sellETH, exactOutput: true}
			txs = append(txs, w.swap(front), w.swap(o), w.swap(back))
		case luck == 1:
			txs = append(txs, w.provide(o.pool, 1e17), w.swap(o), w.provide(o.pool, -1e17))
		case luck <= 3 && (o.pool == "dial" || o.pool == "stored fee") && !changed[o.pool]:
			changed[o.pool], txs = true, append(txs, w.setFee(o.pool, random.IntN(300)), w.swap(o))
		default:
			txs = append(txs, w.swap(o))
		}
	}
	return txs
}

// counted returns an auditor behind the official endpoint's faults, whose units are counted but not waited for.
func (w world) counted() (*audit.Auditor, *fakechain.Limiter) {
	limit := fakechain.OfficialLimit()
	limit.Latency, limit.Burst = 0, 1e9
	limiter := fakechain.NewLimiter(fakechain.NewProxy(w.URL, fakechain.Official()), limit)
	return audit.New(fakechain.Connect(w.Profile, chain.Options{}, limiter), w.Profile), limiter
}

// BenchmarkLoneFills is the costly case: each fill is alone in its block, and
// comes through the Universal Router from a wallet that was never seen before.
func BenchmarkLoneFills(b *testing.B) {
	w, random := newWorld(b), rand.New(rand.NewPCG(3, 0))
	auditor, limiter := w.counted()
	eth, usdg, audited := w.Tokens["ETH"], w.Tokens["USDG"], 0
	for b.Loop() {
		var swaps []fills.Swap
		for range 16 {
			wallet, sold, bought := common.BigToAddress(new(big.Int).Lsh(big.NewInt(random.Int64()), 90)), eth, usdg
			require.NoError(b, w.Mint(b.Context(), eth.Address, wallet, eth.Amount(1)))
			if random.IntN(2) == 0 {
				sold, bought = usdg, eth
				require.NoError(b, w.Mint(b.Context(), usdg.Address, wallet, usdg.Amount(500)))
				require.NoError(b, w.Approve(b.Context(), usdg.Address, wallet))
			}
			amount := sold.Amount(100 / sold.USD)
			leg := uniswap.Leg{Pool: w.pools[honestPools[1+random.IntN(len(honestPools)-1)]], ZeroForOne: sold == eth, AmountIn: amount, AmountOut: common.Big1}
			call, err := uniswap.Encode(
				uniswap.Plan{TokenIn: sold.Address, TokenOut: bought.Address, Legs: []uniswap.Leg{leg}},
				uniswap.Terms{Recipient: wallet, WETH: w.Tokens["WETH"].Address, MaxIn: amount, MinOut: common.Big1, Deadline: 1 << 40})
			require.NoError(b, err)
			swaps = append(swaps, named(w.mine(devnet.Tx{From: wallet, To: w.Profile.Contracts.UniversalRouter.Address, Data: call.Data, Value: call.Value})...)...)
		}
		report, err := auditor.Swaps(b.Context(), swaps)
		require.NoError(b, err)
		for _, f := range report.Fills {
			if f.MadeBy == (common.Address{}) {
				require.Equal(b, fills.AsQuoted, f.Verdict, f.Detail)
				audited++
			}
		}
	}
	b.ReportMetric(limiter.Usage().Units/float64(audited), "units/fill")
	b.ReportMetric(0, "ns/op")
}

// Run with -v -fills 5000 for the figures in the manual.
func TestNoHonestFillReadsWorse(t *testing.T) {
	for name, steps := range map[string]int{"busy blocks": 12, "quiet blocks": 1} {
		t.Run(name, func(t *testing.T) {
			w, random := newWorld(t), rand.New(rand.NewPCG(1, uint64(steps)))
			auditor, limiter := w.counted()
			verdicts := map[fills.Verdict]int{}
			total := func() int { return verdicts[fills.AsQuoted] + verdicts[fills.Worse] + verdicts[fills.Inconclusive] }
			for total() < *fillCount*(steps+2)/14 {
				var swaps []fills.Swap
				for range 4 {
					swaps = append(swaps, named(w.mine(w.honestBlock(random, steps)...)...)...)
				}
				report, err := auditor.Swaps(t.Context(), swaps)
				require.NoError(t, err)
				require.Len(t, report.Fills, len(swaps))
				for _, f := range report.Fills {
					verdicts[f.Verdict]++
					assert.NotEqual(t, fills.Worse, f.Verdict, f.Detail)
				}
			}
			assert.Less(t, 50*verdicts[fills.Inconclusive], total())
			t.Logf("%d fills, %d worse, %d inconclusive, %.2f units each",
				total(), verdicts[fills.Worse], verdicts[fills.Inconclusive], limiter.Usage().Units/float64(total()))
		})
	}
}

func TestAnAmbushOnOneFillInTenIsCaughtWithinThirty(t *testing.T) {
	w, random := newWorld(t), rand.New(rand.NewPCG(2, 0))
	auditor, worse := w.auditor(), map[fills.Swap]bool{}
	var all []fills.Swap
	for range min(*fillCount, 1000) / 20 {
		struck, bps := random.IntN(10), 100+random.IntN(2000)
		var swaps []fills.Swap
		for i := range 10 {
			txs := []devnet.Tx{w.swap(order{pool: "packed", usd: 50 + 1000*random.Float64(), sellETH: i%2 == 0})}
			if i == struck {
				txs = []devnet.Tx{w.setFee("packed", bps), txs[0], w.setFee("packed", 0)}
			}
			swaps = append(swaps, named(w.mine(txs...)...)...)
		}
		report, err := auditor.Swaps(t.Context(), swaps)
		require.NoError(t, err)
		for i, f := range report.Fills {
			worse[swaps[i]] = f.Verdict == fills.Worse
			require.Equal(t, i == struck, worse[swaps[i]])
		}
		assert.InDelta(t, bps, 1e4*report.Fills[struck].Trade.Take.Fraction, 0.1)
		all = append(all, swaps...)
	}

	const runs = 2000
	caught := 0
	for seed := range uint64(runs) {
		chosen, _ := audit.Sample(all, nil, 30, rand.New(rand.NewPCG(seed, 0)))
		require.Len(t, chosen, 30)
		if slices.ContainsFunc(chosen, func(s fills.Swap) bool { return worse[s] }) {
			caught++
		}
	}
	assert.GreaterOrEqual(t, caught, runs*95/100)
	t.Logf("caught in %d of %d runs over %d fills", caught, runs, len(all))
}

func TestSamplingFollowsStakes(t *testing.T) {
	quiet, usual, busy, switched, odd := common.Address{1}, common.Address{2}, common.Address{3}, common.Address{4}, common.Address{5}
	pending := []fills.Swap{{Hook: quiet}}
	for _, hook := range []common.Address{usual, busy, switched, odd} {
		for i := range 300 {
			pending = append(pending, fills.Swap{Block: uint64(len(pending)), Hook: hook, UnusualFee: hook == odd && i%2 == 0})
		}
	}
	stakes := []fills.Stakes{{Hook: usual, Audited: 1}, {Hook: busy, Audited: 1, VolumeUSD: 81_000}, {Hook: switched, Audited: 1, Switch: true}, {Hook: odd, Audited: 1}}
	first, _ := audit.Sample(pending, stakes, 1, rand.New(rand.NewPCG(1, 1)))
	assert.Equal(t, pending[:1], first, "a hook with no fill audited today")

	chosen, blocks := audit.Sample(pending, stakes, 190, rand.New(rand.NewPCG(1, 1)))
	count := map[common.Address]int{}
	for _, s := range chosen {
		count[s.Hook]++
	}
	assert.Equal(t, 190, blocks)
	assert.InDeltaMapValues(t, map[common.Address]int{quiet: 1, usual: 10, busy: 100, switched: 40, odd: 40}, count, 8)
}
