package indexer_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/indexer"
	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

func TestTheIndexTellsTheTruth(t *testing.T) {
	c := fakechain.New(fakechain.Config{
		Seed: 1, Blocks: 40_000, Pools: 400, Swaps: 6000,
		Halts: []fakechain.Halt{{Block: 10_001, Seconds: 61}, {Block: 20_480, Seconds: 9000}, {Block: 39_990, Seconds: 400}},
	})
	r := newRig(t, c, fakechain.Official()).once()
	assert.Equal(t, r.trueSwaps(0), r.storedSwaps())

	var pools []string
	firstBlock := map[string]uint64{}
	for _, pool := range slices.Backward(c.Pools()) {
		pools = append(pools, fmt.Sprint(pool.String(), " ", pool.CreatedBlock))
		if pool.Hooked() {
			firstBlock[text.Hex(pool.Key.Hooks)] = pool.CreatedBlock
		}
	}
	assert.ElementsMatch(t, pools, r.rows(`SELECT pool_id, created_block FROM v_pools`))

	var hooks []string
	for hook, block := range firstBlock {
		hooks = append(hooks, fmt.Sprint(hook, " ", block, " ", c.Time(block)))
	}
	assert.ElementsMatch(t, hooks, r.rows(`SELECT hook, first_block, first_time FROM v_hooks`), "a hook's first pool is timed exactly")

	for _, row := range r.rows(`SELECT block_number, time FROM v_swaps`) {
		var block, time uint64
		_, err := fmt.Sscan(row, &block, &time)
		require.NoError(t, err)
		require.InDelta(t, c.Time(block), time, 60, "block %d", block)
	}
	assert.Less(t, r.server.Counts().Methods["eth_getBlockByNumber"], 400, "about one header for 512 blocks, and a few for each halt")

	var price float64
	_, err := fmt.Sscan(r.rows(`SELECT price_usd FROM v_prices WHERE token = ? ORDER BY time DESC`, text.Hex(c.Stocks()[0].Address))[0], &price)
	require.NoError(t, err)
	assert.InEpsilon(t, c.USD(c.Stocks()[0].Address, c.Head()), price, 0.01)
}

func TestPoolsOfAFewAccountsAreFlagged(t *testing.T) {
	c := fakechain.New(fakechain.Config{Seed: 3, Blocks: 5000, Pools: 300, Swaps: 12_000})
	r := newRig(t, c, fakechain.Faults{}).once()
	verdicts, seen := r.rows(`SELECT pool_id, few_accounts = 1 FROM v_pools WHERE few_accounts IS NOT NULL`), map[bool]int{}
	for _, pool := range c.Pools() {
		wrong := map[bool]string{true: " 0", false: " 1"}[pool.Washed]
		assert.NotContains(t, verdicts, pool.String()+wrong)
		if slices.Contains(verdicts, pool.String()+" 0") || slices.Contains(verdicts, pool.String()+" 1") {
			seen[pool.Washed]++
		}
	}
	assert.Positive(t, seen[true])
	assert.Positive(t, seen[false])
}

func TestHistoryIsRememberedAndRollupsOutliveIt(t *testing.T) {
	c := fakechain.New(fakechain.Config{Seed: 2, Blocks: 100_000, Pools: 50, Swaps: 1500})
	r := newRig(t, c, fakechain.Faults{})
	keep := func(history time.Duration) store.Status {
		r.opts.History = history
		return r.once().status()
	}

	twoHours := keep(2 * time.Hour)
	assert.InDelta(t, c.Time(c.Head())-7200-30, c.Time(twoHours.HistoryBlock), 30)
	assert.Equal(t, r.trueSwaps(twoHours.HistoryBlock), r.storedSwaps())
	assert.Len(t, r.rows(`SELECT 1 FROM v_pools`), len(c.Pools()), "pools go back to the start")

	oneHour := keep(time.Hour)
	assert.Equal(t, r.trueSwaps(oneHour.HistoryBlock), r.storedSwaps())
	assert.Equal(t, twoHours.Swaps, oneHour.Swaps)

	keep(indexer.KeepAll)
	assert.Zero(t, keep(0).History, "leaving it out changes nothing")
	keep(48 * time.Hour)
	r.requireClean()

	_, err := indexer.New(fakechain.Connect(c.Profile(), chain.Options{}, r.server), c.Profile(), r.index, indexer.Options{History: time.Minute})
	assert.ErrorContains(t, err, "the least is 30m")
}

func TestNothingAgesOutBeforeItIsArchived(t *testing.T) {
	r := newRig(t, fakechain.New(fakechain.Config{Blocks: 50_000, Pools: 20, Swaps: 300}), fakechain.Faults{}).once()
	r.opts.History = 30 * time.Minute
	r.opts.Archive = func(context.Context) error { return errors.New("disk full") }
	require.ErrorContains(t, r.indexer().Once(t.Context()), "disk full")
	assert.Equal(t, r.trueSwaps(0), r.storedSwaps())

	var archived []string
	r.opts.Archive = func(context.Context) error { archived = append(archived, r.storedSwaps()...); return nil }
	assert.Less(t, len(r.once().storedSwaps()), len(r.trueSwaps(0)))
	assert.Subset(t, archived, r.trueSwaps(0))
}

func TestLogsThatALaggingNodeLeftOutAreFilledIn(t *testing.T) {
	r := newRig(t, smallChain(4), fakechain.Faults{}).once()
	r.server.SetFaults(fakechain.Faults{Lagging: 0.5, MaxLag: 20})
	r.run()
	for range 30 {
		head := r.chain.Mine(20)
		r.await("the head", func() bool { return r.status().HeadBlock == head })
		assert.Empty(t, r.status().Coverage[store.Swaps].Within(head-20, head), "young blocks must not count as covered")
	}
	r.await("every swap", func() bool { return slices.Equal(r.trueSwaps(0), r.storedSwaps()) })
}

func TestAReorgIsUndone(t *testing.T) {
	for _, depth := range []uint64{1, 40, 2000} {
		r := newRig(t, smallChain(5), fakechain.Faults{}).once()
		r.chain.Mine(100)
		r.once().chain.Reorg(depth)
		r.once().requireClean()

		x, stop := r.run()
		head := r.chain.Mine(50)
		r.await("the head", func() bool { return r.status().HeadBlock == head })
		r.chain.Reorg(depth)
		r.await("the new branch", func() bool { return x.Stats().Reorgs > 0 && slices.Equal(r.trueSwaps(0), r.storedSwaps()) })
		stop()
		r.once().requireClean()
	}
}

// The chain is as long as mainnet, and all of its pools but a few are months old.
func TestTheBusyPoolsAreKnownWithinTheFirstRequests(t *testing.T) {
	c := fakechain.New(fakechain.Config{Seed: 6, Blocks: 150_000_000, Pools: 30_000, Swaps: 60_000, SwapBlocks: 30_000})
	r := newRig(t, c, fakechain.Official())
	r.opts.Poll = 0
	var requests atomic.Int32
	spent, thaw := make(chan struct{}), make(chan struct{})
	r.endpoints = []http.RoundTripper{tap{r.server, func() {
		if n := requests.Add(1); n > 90 {
			if n == 91 {
				close(spent)
			}
			<-thaw
		}
	}}}
	r.run()
	defer close(thaw)
	<-spent

	busiest := c.Pools()[0]
	candidates, err := r.index.PairPools(t.Context(), busiest.Key.Currency0, busiest.Key.Currency1, 8)
	require.NoError(t, err)
	assert.True(t, slices.ContainsFunc(candidates, func(p store.Pool) bool { return p.Pool == busiest.Pool && p.RecentSwaps > 0 }))
	assert.True(t, slices.ContainsFunc(candidates, func(p store.Pool) bool { return p.Protocol == uniswap.V3 }))
	assert.Contains(t, r.status().Problem(0), "% of the chain for pools")
}

func TestOnceFailsWhenItCannotCatchUp(t *testing.T) {
	for want, faults := range map[string]fakechain.Faults{
		"could not catch up": {Down: true},
		"46630":              {ChainID: 46630},
		"blocks ":            {NoLogs: true},
	} {
		r := newRig(t, smallChain(7), faults)
		assert.ErrorContains(t, r.indexer().Once(t.Context()), want)
		assert.Empty(t, r.status().Coverage)
	}
}

func TestTheServiceOutlastsAnOutageButNotAnotherChain(t *testing.T) {
	r := newRig(t, smallChain(8), fakechain.Faults{ChainID: 46630})
	require.ErrorIs(t, r.indexer().Run(t.Context()), chain.ErrWrongChain)

	r.server.SetFaults(fakechain.Faults{Down: true})
	x, _ := r.run()
	r.await("failures", func() bool { return x.Stats().Faults > 5 })
	require.ErrorContains(t, r.indexer().Run(t.Context()), "another indexer")
	r.server.SetFaults(fakechain.Faults{})
	r.await("every swap", func() bool { return slices.Equal(r.trueSwaps(0), r.storedSwaps()) })
}

func TestAReaderDoesNotHoldTheIndexerUp(t *testing.T) {
	r := newRig(t, smallChain(9), fakechain.Faults{})
	db, err := sql.Open("sqlite", r.index.Path())
	require.NoError(t, err)
	defer db.Close()
	tx, err := db.Begin()
	require.NoError(t, err)
	var swaps int
	require.NoError(t, tx.QueryRow(`SELECT count(*) FROM v_swaps`).Scan(&swaps))

	assert.Equal(t, r.trueSwaps(0), r.once().storedSwaps())
	require.NoError(t, ingest.Into(r.index).TruncateWAL(t.Context()))
	assert.Positive(t, r.index.WALSize(), "the reader still needs it")
	require.NoError(t, tx.Rollback())
	require.NoError(t, ingest.Into(r.index).TruncateWAL(t.Context()))
	assert.Zero(t, r.index.WALSize())
}
