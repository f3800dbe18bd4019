//go:build unix

package ratelimit

import (
	"context"
	"math/big"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// kinds repeat across the hooks: a fifth are behind proxies, and a tenth cheat.
var kinds = []string{
	"proxy-1967", "plain", "fee", "owner-fee", "one-in-ten", "input-fee", "oz-hook-fee", "proxy-beacon", "dynamic", "launch-fee",
	"proxy-1167", "fee", "owner-contract", "twin-a", "gas-price", "oz-override-fee", "size", "proxy-nested", "plain", "owner-fee",
}

// market is a local chain whose hooks each have a pool of a token of their own, with a swap.
type market struct {
	*devnet.Chain
	hooks []devnet.Hook
	pools []uniswap.Pool
	// index is an empty file for the indexer. Making it starts a goroutine that would outlive the virtual clock.
	index string
	// Idle connections would stop the virtual clock, so the chain is changed from outside it.
	changes chan func() error
	done    chan error
}

func newMarket(t *testing.T, hooks int) *market {
	m := &market{Chain: devnettest.Start(t, devnet.Options{Bare: true}), changes: make(chan func() error), done: make(chan error)}
	specs := make([]devnet.PoolSpec, hooks)
	for n := range specs {
		hook, spec, err := m.launch(kinds[n%len(kinds)])
		require.NoError(t, err)
		m.hooks, specs[n] = append(m.hooks, hook), spec
	}
	m.index = filepath.Join(t.TempDir(), "index.db")
	index, err := store.Open(t.Context(), m.index, m.Profile)
	require.NoError(t, err)
	require.NoError(t, index.Close())
	m.pools, err = m.NewPools(t.Context(), specs...)
	require.NoError(t, err)
	require.NoError(t, m.buy(m.pools...))
	// The chain's clock must follow the virtual one, not the wall's.
	require.NoError(t, m.RPC(t.Context(), nil, "anvil_setBlockTimestampInterval", int(step.Seconds())))
	go func() {
		for change := range m.changes {
			m.done <- change()
		}
	}()
	t.Cleanup(func() { close(m.changes) })
	return m
}

func (m *market) launch(kind string) (devnet.Hook, devnet.PoolSpec, error) {
	hook, err := m.NewHook(context.Background(), kind)
	if err != nil {
		return hook, devnet.PoolSpec{}, err
	}
	token, err := m.NewToken(context.Background(), devnet.Token{Symbol: "COIN", Decimals: 18, USD: 1})
	spec := devnet.PoolSpec{A: m.Tokens["ETH"], B: token, Fee: 3000, Hook: hook.Address, DepthUSD: 1e6}
	if hook.LPFee != 0 {
		spec.Fee = uniswap.DynamicFee
	}
	return hook, spec, err
}

func (m *market) buy(pools ...uniswap.Pool) error {
	trades := make([]devnet.Trade, len(pools))
	for n, pool := range pools {
		trades[n] = devnet.Trade{Pool: pool, ZeroForOne: true, AmountIn: big.NewInt(1e16)}
	}
	_, err := m.Trade(context.Background(), trades...)
	return err
}

// measureCPU has a server probe one pool of each kind, after one that fills its caches.
func (m *market) measureCPU(t *testing.T, f *figures) {
	index, err := store.OpenReader(t.Context(), filepath.Join(t.TempDir(), "none.db"), m.Profile)
	require.NoError(t, err)
	defer index.Close()
	client := fakechain.Connect(m.Profile, chain.Options{}, fakechain.NewProxy(m.URL, fakechain.Faults{}))
	server := passport.NewInspector(client, m.Profile, index, passport.Options{})
	for n, pool := range m.pools[:min(len(m.pools), len(kinds))] {
		before := cpuTime()
		check, err := server.Recheck(t.Context(), chain.Latest, nil, pool.Key)
		require.NoError(t, err)
		require.NotEqual(t, passport.Unknown, check.Pools[pool.ID()].Verdict, kinds[n])
		spent := cpuTime() - before
		if kinds[n] == "plain" {
			f.leastCPU = spent
		}
		if n > 0 && spent > f.mostCPU {
			f.mostCPU, f.costliest = spent, kinds[n]
		}
	}
}
