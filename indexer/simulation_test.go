package indexer_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/store"
)

var seeds = flag.Uint64("seeds", 36, "how many seeds TestSimulation runs")

// TestSimulation stops the service at random points, while its providers fail in
// every known way and the chain grows, halts and reorganises. A seed fixes the
// chain, the faults and the plan; which request meets which fault varies.
func TestSimulation(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			simulate(t, seed)
		})
	}
}

func simulate(t *testing.T, seed uint64) {
	dice := rand.New(rand.NewPCG(seed, 1))
	c := fakechain.New(fakechain.Config{
		Seed: seed, Blocks: 2500, Pools: 60, Swaps: 400, V3Share: 0.35,
		Halts: []fakechain.Halt{{Block: 1 + dice.Uint64N(2500), Seconds: dice.Uint64N(8000)}},
	})
	r := newRig(t, c, fakechain.Chaos(seed))
	providers := []http.RoundTripper{r.server}
	for _, other := range []fakechain.Faults{
		fakechain.Chaos(seed + 1e6), {NoLogs: true}, {Down: true}, {KeepBlocks: 800}, {KeepBlocks: 800, PruneSilently: true},
	} {
		if dice.IntN(3) == 0 {
			providers = append(providers, fakechain.NewServer(c, other))
		}
	}
	dice.Shuffle(len(providers), func(i, j int) { providers[i], providers[j] = providers[j], providers[i] })

	for range 2 + dice.IntN(4) {
		live(r, providers, dice)
		disturb(c, dice) // while stopped
	}

	// The faults end. Whatever was settled under them is not read again.
	r.endpoints = []http.RoundTripper{fakechain.NewServer(c, fakechain.Faults{})}
	r.once().requireClean()
}

// live runs the service for some requests, and disturbs the chain among them.
func live(r *rig, providers []http.RoundTripper, dice *rand.Rand) {
	var mu sync.Mutex
	left, over := 1+dice.IntN(300), make(chan struct{})
	r.endpoints = nil
	for _, provider := range providers {
		r.endpoints = append(r.endpoints, tap{provider, func() {
			mu.Lock()
			defer mu.Unlock()
			if left--; left == 0 {
				close(over)
			} else if left > 0 && dice.IntN(25) == 0 {
				disturb(r.chain, dice)
			}
		}})
	}
	_, stop := r.run()
	<-over
	stop()
}

func disturb(c *fakechain.Chain, dice *rand.Rand) {
	switch n := dice.IntN(20); {
	case n < 9:
		c.Mine(1 + dice.Uint64N(30))
	case n < 13:
		c.Mine(1 + dice.Uint64N(700))
	case n < 15:
		c.Halt(dice.Uint64N(2000))
		c.Mine(1)
	case n < 19:
		c.Reorg(1 + dice.Uint64N(50))
	default:
		c.Reorg(1 + dice.Uint64N(1500)) // past the provisional blocks
	}
}

func TestAPrunedNodeEmptiesNoBlockThatAReorgUnsettled(t *testing.T) {
	r := newRig(t, smallChain(1), fakechain.Faults{}).once()
	oldHead, trades := r.chain.Head(), r.storedTrades()
	r.chain.Mine(700)
	r.once()
	rolledBack := ingest.Into(r.index)
	require.NoError(t, rolledBack.Unsettle(t.Context(), store.Range{From: oldHead - 400, To: oldHead}))
	require.NoError(t, rolledBack.Rewind(t.Context(), oldHead+1))
	require.Equal(t, oldHead, r.status().HeadBlock)

	r.endpoints = []http.RoundTripper{fakechain.NewServer(r.chain, fakechain.Faults{KeepBlocks: 100, PruneSilently: true})}
	require.NoError(t, r.indexer().Reread(t.Context(), oldHead))
	require.Equal(t, trades, r.storedTrades())
}
