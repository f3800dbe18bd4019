package indexer_test

import (
	"context"
	"fmt"
	"math/big"
	"net/http"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/indexer"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/internal/testkit/indextest"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

const (
	testPoll = 5 * time.Millisecond
	patience = time.Minute
)

// rig is an index of a synthetic chain, through endpoints that a test may swap.
type rig struct {
	t         testing.TB
	chain     *fakechain.Chain
	server    *fakechain.Server
	endpoints []http.RoundTripper
	index     *store.Store
	opts      indexer.Options
}

func newRig(t testing.TB, c *fakechain.Chain, faults fakechain.Faults) *rig {
	index, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "index.db"), c.Profile())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, index.Close()) })
	server := fakechain.NewServer(c, faults)
	return &rig{t, c, server, []http.RoundTripper{server}, index, indexer.Options{Poll: testPoll}}
}

func smallChain(seed uint64) *fakechain.Chain {
	return fakechain.New(fakechain.Config{Seed: seed, Blocks: 3000, Pools: 80, Swaps: 600, V3Share: 0.3})
}

func (r *rig) indexer() *indexer.Indexer {
	client := fakechain.Connect(r.chain.Profile(), chain.Options{}, r.endpoints...)
	x, err := indexer.New(client, r.chain.Profile(), r.index, r.opts)
	require.NoError(r.t, err)
	return x
}

func (r *rig) once() *rig {
	r.t.Helper()
	require.NoError(r.t, r.indexer().Once(r.t.Context()))
	return r
}

// run starts the service. It is stopped by the returned function, or with the test.
func (r *rig) run() (x *indexer.Indexer, stop func()) {
	x = r.indexer()
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- x.Run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		require.NoError(r.t, <-done)
	})
	r.t.Cleanup(stop)
	return x, stop
}

func (r *rig) status() store.Status {
	status, err := r.index.Status(context.Background())
	require.NoError(r.t, err)
	return status
}

func (r *rig) await(what string, happened func() bool) {
	r.t.Helper()
	require.Eventually(r.t, happened, patience, 2*time.Millisecond, what)
}

func (r *rig) rows(query string, args ...any) []string {
	return indextest.Rows(r.t, r.index.Path(), query, args...)
}

func (r *rig) storedSwaps() []string {
	return r.rows(`SELECT block_number, log_index, tx_hash, pool_id, amount0, amount1, fee FROM v_swaps ORDER BY 1, 2`)
}

func (r *rig) trueSwaps(from uint64) (lines []string) {
	for _, log := range r.chain.Logs(chain.Filter{}, from, r.chain.Head()) {
		if s, err := uniswap.ParseSwap(&log); err == nil {
			lines = append(lines, fmt.Sprint(log.Block, log.Index, log.TxHash, s.PoolID, s.Amount0, s.Amount1, s.Fee))
		}
	}
	return lines
}

func (r *rig) storedTrades() []string {
	return r.rows(`SELECT block_number, log_index, tx_hash, protocol, pool_id, amount0, amount1 FROM v_trades ORDER BY 1, 2`)
}

// trueTrades leaves out the swaps of v3's forks.
func (r *rig) trueTrades() (lines []string) {
	pools := map[common.Address]bool{}
	for _, log := range r.chain.Logs(chain.Filter{}, 0, r.chain.Head()) {
		if pool, err := uniswap.ParsePoolCreated(&log); err == nil {
			pools[pool.Address] = true
		} else if s, err := uniswap.ParseSwap(&log); err == nil {
			lines = append(lines, fmt.Sprint(log.Block, log.Index, log.TxHash, " v4 ", s.PoolID, s.Amount0, s.Amount1))
		} else if pools[log.Address] {
			traders := func(word []byte) *big.Int {
				return new(big.Int).Neg(new(big.Int).Sub(new(big.Int).SetBytes(word), new(big.Int).Lsh(big.NewInt(int64(word[0]>>7)), 256)))
			}
			lines = append(lines, fmt.Sprint(log.Block, log.Index, log.TxHash, " v3 ", text.Hex(log.Address), " ", traders(log.Data[:32]), traders(log.Data[32:64])))
		}
	}
	return lines
}

// comparedViews is all that the chain alone decides. Left out are the sample of
// traders and what pools hold, which depend on when they were read.
var comparedViews = []string{
	`* FROM v_swaps`, `* FROM v_liquidity_changes`, `* FROM v_trades`, `* FROM v_pool_days`, `* FROM v_tokens`, `* FROM v_prices`,
	`* FROM v_pool_hours`, `* FROM v_hook_hours`, `* FROM v_coverage`, `* FROM v_status`,
	`hook, pools, swaps, swaps_24h, volume_usd_24h, pin_status, flags, first_block, first_time FROM v_hooks`,
	`span, hook, active_pools, swaps, unpriced_swaps, volume_usd FROM v_hook_ranks`,
	`pool_id, protocol, currency0, currency1, fee, tick_spacing, hook, created_block, swaps, swaps_24h, volume_usd_24h,
		liquidity_adds, liquidity_removals, lp_fees_usd_24h FROM v_pools`,
}

// requireClean compares the index with that of one undisturbed run, row for row.
func (r *rig) requireClean() {
	r.t.Helper()
	clean := newRig(r.t, r.chain, fakechain.Faults{}).once()
	require.Equal(r.t, r.trueSwaps(0), clean.storedSwaps())
	require.Equal(r.t, r.trueTrades(), clean.storedTrades())
	for _, view := range comparedViews {
		query := `SELECT ` + view + ` ORDER BY 1, 2`
		require.Equal(r.t, clean.rows(query), r.rows(query), query)
	}
}

// tap calls a function before each request to an endpoint.
type tap struct {
	http.RoundTripper
	before func()
}

func (t tap) RoundTrip(r *http.Request) (*http.Response, error) {
	t.before()
	return t.RoundTripper.RoundTrip(r)
}
