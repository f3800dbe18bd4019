package trust_test

import (
	"fmt"
	"math/big"
	"path/filepath"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// indexOfHooks has hooks at the addresses 1 to n, each with one pool.
func indexOfHooks(t testing.TB, n int) (trust.Index, []common.Address) {
	s, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "index.db"), chain.Robinhood())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	hooks, pools := make([]common.Address, n), make([]ingest.NewPool, n)
	for i := range hooks {
		hooks[i] = common.BigToAddress(big.NewInt(int64(i + 1)))
		pools[i].Pool = uniswap.Pool{Protocol: uniswap.V4, Key: uniswap.PoolKey{Currency1: common.Address{1}, TickSpacing: 1, Hooks: hooks[i]}}
	}
	require.NoError(t, ingest.Into(s).AddPools(t.Context(), pools))
	return trust.In(s), hooks
}

func TestStaleInspectionSavesNothing(t *testing.T) {
	s, hooks := indexOfHooks(t, 1)
	require.NoError(t, s.SaveInspection(t.Context(), trust.Inspection{Pin: trust.Pin{Address: hooks[0], Status: "changed"}}))
	err := s.SaveInspection(t.Context(), trust.Inspection{
		Pin: trust.Pin{Address: hooks[0], Status: "match"}, Events: []trust.PinEvent{{Event: "pinned"}}, Alerts: []trust.Alert{{}},
	})
	require.ErrorIs(t, err, trust.ErrPinMoved)

	held, err := s.Trust(t.Context(), hooks[0], common.Address{9})
	require.NoError(t, err)
	require.Len(t, held, 1)
	assert.Equal(t, "changed", held[hooks[0]].Status)
	events, err := s.PinEvents(t.Context(), trust.PinEventFilter{})
	require.NoError(t, err)
	assert.Empty(t, events)
}

func TestListsOfPinsAndEvents(t *testing.T) {
	s, hooks := indexOfHooks(t, 3)
	for i, pin := range []trust.Pin{{Status: "match"}, {Status: "match", Name: "weth"}, {Status: "changed", Codehash: common.Hash{1}}} {
		pin.Address = hooks[i]
		events := []trust.PinEvent{{Event: "seen"}, {Event: pin.Status, Block: uint64(i)}}
		require.NoError(t, s.SaveInspection(t.Context(), trust.Inspection{Pin: pin, Events: events}))
	}
	pins := func(f trust.PinFilter) (found []common.Address) {
		all, err := s.Pins(t.Context(), f)
		require.NoError(t, err)
		for _, pin := range all {
			found = append(found, pin.Address)
		}
		return found
	}
	assert.Equal(t, []common.Address{hooks[2], hooks[1], hooks[0]}, pins(trust.PinFilter{}))
	assert.Equal(t, hooks[:1], pins(trust.PinFilter{Status: "match", Limit: 1, Offset: 1}))
	assert.Equal(t, hooks[1:2], pins(trust.PinFilter{Addresses: hooks[1:2]}))

	feed, err := s.PinEvents(t.Context(), trust.PinEventFilter{Event: "changed"})
	require.NoError(t, err)
	assert.Equal(t, []trust.PinEvent{{Address: hooks[2], Block: 2, Event: "changed"}}, feed)
	history, err := s.PinEvents(t.Context(), trust.PinEventFilter{Address: &hooks[0]})
	require.NoError(t, err)
	assert.Equal(t, []trust.PinEvent{{Address: hooks[0], Event: "match"}, {Address: hooks[0], Event: "seen"}}, history)
}

func TestFailedWorkIsDueAgainAtARestart(t *testing.T) {
	s, hooks := indexOfHooks(t, 2)
	require.NoError(t, s.Reschedule(t.Context(), map[common.Address]trust.Due{hooks[0]: {At: 100}, hooks[1]: {At: 100, Retry: true}}))
	due := func(now uint64) int {
		hooks, err := s.ProbesDue(t.Context(), trust.Deadlines{Now: now}, 10)
		require.NoError(t, err)
		return len(hooks)
	}
	assert.Equal(t, []int{0, 2}, []int{due(99), due(100)})
	require.NoError(t, s.ResumeWork(t.Context(), 0))
	assert.Equal(t, 1, due(99))
}

func TestNoBacklogHoldsUpANewOrTradingHook(t *testing.T) {
	const now, block = 1_000_000, 10_000
	s, hooks := indexOfHooks(t, 1000)
	key := func(hook common.Address, spacing int32) uniswap.PoolKey {
		return uniswap.PoolKey{Currency1: common.Address{1}, TickSpacing: spacing, Hooks: hook}
	}
	newHook, launchpad, busy, busier, overdue := common.Address{7}, hooks[1], hooks[2], hooks[3], hooks[4]
	batch := &ingest.Batch{
		Range: store.Range{From: block, To: block}, Streams: []store.Stream{store.V4Pools, store.Swaps}, Head: &chain.Header{Number: block, Time: now},
	}
	for _, k := range []uniswap.PoolKey{key(newHook, 1), key(launchpad, 2)} {
		batch.Pools = append(batch.Pools, ingest.NewPool{Pool: uniswap.Pool{Protocol: uniswap.V4, Key: k}, Block: block})
	}
	for n, hook := range []common.Address{busy, busier, busier, overdue} {
		batch.Swaps = append(batch.Swaps, ingest.Swap{
			Origin: ingest.Origin{Block: block, Index: uint32(n), Time: now}, Swap: uniswap.Swap{PoolID: key(hook, 1).ID()},
		})
	}
	require.NoError(t, ingest.Into(s.Store).Apply(t.Context(), batch))
	require.NoError(t, ingest.Into(s.Store).Rank(t.Context()))
	require.NoError(t, s.SaveInspection(t.Context(), trust.Inspection{
		Pin: trust.Pin{Address: launchpad}, Passport: &trust.Passport{}, Next: []trust.Due{{At: now + 1}},
	}))
	require.NoError(t, s.Reschedule(t.Context(), map[common.Address]trust.Due{overdue: {At: now - 60}}))

	deadlines := trust.Deadlines{Now: now, NewAfter: block - 1, TradingHook: 1200, Pool: 3600, IdleHook: 86_400}
	tasks, err := s.ProbesDue(t.Context(), deadlines, 6)
	require.NoError(t, err)
	var order []common.Address
	for _, task := range tasks {
		order = append(order, task.Address)
	}
	assert.Equal(t, []common.Address{newHook, launchpad, overdue, busier, busy, hooks[999]}, order)
	assert.Equal(t, key(launchpad, 2).ID(), tasks[1].Pool)

	deadlines.UrgentOnly = true
	urgent, err := s.ProbesDue(t.Context(), deadlines, 6)
	require.NoError(t, err)
	assert.Equal(t, tasks[:2], urgent)

	require.NoError(t, s.Reschedule(t.Context(), map[common.Address]trust.Due{
		busy: {Work: trust.CheckWork, At: now + 3600}, launchpad: {Work: trust.CheckWork, At: now + 3600},
	}))
	checks, err := s.ChecksDue(t.Context(), now, now+15, 10)
	require.NoError(t, err)
	require.Len(t, checks, 1)
	assert.Equal(t, busy, checks[0].Address, "a hook that wakes does not wait out its idle hour")
}

// BenchmarkProbesDue shows that finding nothing due does not depend on the number of hooks.
func BenchmarkProbesDue(b *testing.B) {
	for _, n := range []int{50, 50_000} {
		s, hooks := indexOfHooks(b, n)
		later := map[common.Address]trust.Due{}
		for _, hook := range hooks {
			later[hook] = trust.Due{At: 100}
		}
		require.NoError(b, s.Reschedule(b.Context(), later))
		for i, due := range []string{"none", "all"} {
			b.Run(fmt.Sprintf("hooks=%d/due=%s", n, due), func(b *testing.B) {
				for b.Loop() {
					_, err := s.ProbesDue(b.Context(), trust.Deadlines{Now: uint64(99 + i)}, 100)
					require.NoError(b, err)
				}
			})
		}
	}
}
