package indexer_test

import (
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/indexer"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

func TestAnEndpointThatNeedsAddressesGivesEveryTrade(t *testing.T) {
	t.Parallel()
	c := smallChain(1)
	r := newRig(t, c, fakechain.Faults{}).once() // which saw the swaps of forks too
	r.endpoints[0] = fakechain.NewServer(c, fakechain.Faults{NeedsAddress: true, Wording: fakechain.StrangeWords, MaxSelectors: 20})
	once := func() []string {
		x := r.indexer()
		x.ListPoolsBy(8)
		require.NoError(t, x.Once(t.Context()))
		return r.storedTrades()
	}

	// More pools than one filter holds, each with a swap in its own block and one later.
	pool := c.Pools()[slices.IndexFunc(c.Pools(), func(p fakechain.Pool) bool { return p.Protocol == uniswap.V3 })].Pool
	swap := c.Logs(chain.Filter{Addresses: []common.Address{pool.Address}}, 0, c.Head())[0]
	var created, swaps []fakechain.Event
	for i := range 30 {
		pool.Address = common.Address{0xee, byte(i)}
		swap.Address = pool.Address
		created, swaps = append(created, c.PoolCreated(pool)), append(swaps, fakechain.Event{Log: swap})
	}
	c.MineWith(slices.Concat(created, swaps)...)
	require.Equal(t, r.trueTrades(), once())

	c.MineWith(swaps...)
	require.Equal(t, r.trueTrades(), once())
	c.MineWith(swaps...)
	c.Mine(2 * store.ProvisionalBlocks)
	require.Equal(t, r.trueTrades(), once())
	require.NoError(t, r.indexer().Verify(t.Context(), store.Range{To: c.Head()}, false, func(d indexer.Difference) {
		t.Errorf("verify found %+v", d)
	}))
}
