package indexer_test

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/indexer"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/store"
)

func TestAnOutageLongerThanTheHistoryLeavesNoHole(t *testing.T) {
	r := newRig(t, fakechain.New(fakechain.Config{Seed: 4, Blocks: 10_000, Pools: 20, Swaps: 100, V3Share: 0.4}), fakechain.Faults{})
	archived := map[string]bool{}
	r.opts.History, r.opts.Archive = 30*time.Minute, func(context.Context) error {
		for _, trade := range r.storedTrades() {
			archived[trade] = true
		}
		return nil
	}
	r.once().chain.Mine(100_000)

	// It is stopped during the catch-up, after the start of the history has moved on.
	healed := r.failBlocks(20_000, 60_000)
	_, stop := r.run()
	r.await("the history to move", func() bool { return r.status().HistoryBlock > 60_000 })
	stop()
	healed.Store(true)
	assert.Less(t, r.status().SwapProgress(), 1.0)
	assert.NotEqual(t, "The index is current.", r.status().Summary())
	assert.NotEmpty(t, r.verify(false))

	status, truth := r.once().status(), r.trueTrades()
	assert.EqualValues(t, len(truth), status.Swaps+status.V3Swaps)
	assert.Equal(t, []string{fmt.Sprint(len(truth))}, r.rows(`SELECT sum(swaps) FROM v_pool_hours`))
	assert.Len(t, archived, len(truth))
	assert.Less(t, len(r.storedTrades()), len(truth)/3)
	assert.Empty(t, r.verify(false))
}

func TestHealthFollowsTheEndpointAndTheJobs(t *testing.T) {
	r := newRig(t, smallChain(3), fakechain.Faults{Down: true})
	var broken atomic.Bool
	r.opts.Jobs = []indexer.Job{{Name: "pins", Every: time.Second, Critical: true, Run: func(context.Context) (bool, error) {
		if broken.Load() {
			return false, assert.AnError
		}
		return false, nil
	}}}
	becomes := func(cause store.Cause) {
		r.await(string(cause), func() bool { return r.status().Health().Cause == cause })
	}
	_, stop := r.run()
	becomes(store.EndpointFailing)
	r.server.SetFaults(fakechain.Faults{})
	becomes("")
	broken.Store(true)
	becomes(store.JobFailing)
	broken.Store(false)
	becomes("")
	stop()

	broken.Store(true)
	require.ErrorContains(t, r.indexer().Once(t.Context()), `the job "pins" failed`)
	assert.Equal(t, store.JobFailing, r.status().Health().Cause)
}

func TestADeletedFileEndsTheService(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be deleted")
	}
	for _, suffix := range []string{"", "-wal"} {
		r := newRig(t, smallChain(3), fakechain.Faults{}).once()
		done := make(chan error)
		go func() { done <- r.indexer().Run(t.Context()) }()
		head := r.chain.Mine(10)
		r.await("the head", func() bool { return r.status().HeadBlock == head })
		require.NoError(t, os.Remove(r.index.Path()+suffix))
		require.ErrorContains(t, <-done, r.index.Path()+suffix+" was deleted")
		if suffix != "" {
			assert.Equal(t, r.trueSwaps(0), r.storedSwaps(), "what the log held is saved")
		}
	}
}

func TestATokenThatKeepsTradingIsFoundByItsNewSymbol(t *testing.T) {
	r := newRig(t, smallChain(3), fakechain.Faults{}).once()
	renamed := r.chain.Stocks()[0]
	renamed.Symbol = "NEWCO"
	r.chain.SetToken(renamed)
	r.chain.Mine(300)
	found, err := r.once().index.LookAlikes(t.Context(), "newc0", 5)
	require.NoError(t, err)
	require.Len(t, found, 1)
	assert.Equal(t, renamed.Address, found[0].Address)
}
