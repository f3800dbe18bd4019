package indexer_test

import (
	"math"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/indexer"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

func (r *rig) verify(repair bool) (found []indexer.Difference) {
	require.NoError(r.t, r.indexer().Verify(r.t.Context(), store.Range{To: math.MaxInt64}, repair, func(d indexer.Difference) { found = append(found, d) }))
	return found
}

func TestVerifyNamesAndRepairsWhatDiffers(t *testing.T) {
	swap := uniswap.Swap{PoolID: smallChain(1).Pools()[0].ID(), Amount0: uniswap.Int128{Lo: 1}}
	told, truth := smallChain(1), smallChain(1)
	told.Script(1000, told.Swap(swap))
	truth.Script(1200, truth.Swap(swap))
	v3Swap := told.Logs(chain.Filter{Addresses: []common.Address{told.Pools()[8].Address}}, 0, 3000)[0]
	truth.Script(1400, fakechain.Event{Log: v3Swap})
	truth.Script(1300, truth.Initialize(uniswap.PoolKey{Currency1: truth.Stocks()[0].Address, Fee: 7, TickSpacing: 7}))

	r := newRig(t, told, fakechain.Faults{}).once()
	assert.Empty(t, r.verify(false))

	r.chain, r.endpoints[0] = truth, fakechain.NewServer(truth, fakechain.Faults{})
	want := []indexer.Difference{
		{Stream: store.Swaps, Range: store.Range{From: 1000, To: 1200}, Missing: 1, Surplus: 1},
		{Stream: store.V4Pools, Range: store.Range{From: 1300, To: 1300}, Missing: 1},
		{Stream: store.V3Swaps, Range: store.Range{From: 1400, To: 1400}, Missing: 1},
	}
	assert.Equal(t, want, r.verify(false))
	want[0].Repaired, want[1].Repaired, want[2].Repaired = true, true, true
	assert.Equal(t, want, r.verify(true))
	assert.Empty(t, r.verify(false))
	r.once().requireClean()
}

func TestRepairDeletesNothingOnAPrunedNodesWord(t *testing.T) {
	r := newRig(t, smallChain(2), fakechain.Faults{}).once()
	r.server.SetFaults(fakechain.Faults{KeepBlocks: 1500, PruneSilently: true})
	var found []indexer.Difference
	err := r.indexer().Verify(t.Context(), store.Range{To: math.MaxInt64}, true, func(d indexer.Difference) { found = append(found, d) })
	assert.True(t, err != nil || len(found) > 0, "the endpoint's silence must not pass as agreement")
	r.requireClean()
}
