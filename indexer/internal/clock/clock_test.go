package clock_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/indexer/internal/clock"
	"github.com/hookline/hookline/internal/testkit/fakechain"
)

func TestTimesAndBlocksAcrossHalts(t *testing.T) {
	for seed := range uint64(20) {
		dice := rand.New(rand.NewPCG(seed, 0))
		head := 1 + dice.Uint64N(4000)
		var halts []fakechain.Halt
		for block := 1 + dice.Uint64N(900); block <= head; block += 1 + dice.Uint64N(900) {
			halts = append(halts, fakechain.Halt{Block: block, Seconds: dice.Uint64N(1 << dice.UintN(14))})
		}
		c := fakechain.New(fakechain.Config{Blocks: head, Halts: halts})
		client := fakechain.Connect(c.Profile(), chain.Options{}, fakechain.NewServer(c, fakechain.Faults{}))

		blocks := make([]uint64, head)
		for i := range blocks {
			blocks[i] = uint64(i + 1)
		}
		times, err := clock.New(client).Times(t.Context(), blocks, head)
		require.NoError(t, err)
		require.IsNonDecreasing(t, times)
		for i, block := range blocks {
			require.InDelta(t, c.Time(block), times[i], clock.MaxError, "seed %d, block %d", seed, block)
		}

		block := 1 + dice.Uint64N(head)
		alone, err := clock.New(client).Times(t.Context(), []uint64{block}, head)
		require.NoError(t, err)
		require.Equal(t, times[block-1], alone[0], "a time must not depend on the other blocks")

		wanted := c.Time(block) - dice.Uint64N(3)
		found, err := clock.New(client).BlockAt(t.Context(), wanted, 1, head)
		require.NoError(t, err)
		require.GreaterOrEqual(t, c.Time(found)+clock.MaxError, wanted)
		require.True(t, found == 1 || c.Time(found-1) < wanted, "seed %d: block %d is late enough too", seed, found-1)
	}
}

func TestFindingABlockOnALongChainTakesFewHeaders(t *testing.T) {
	c := fakechain.New(fakechain.Config{Blocks: 150_000_000})
	server := fakechain.NewServer(c, fakechain.Faults{})
	found, err := clock.New(fakechain.Connect(c.Profile(), chain.Options{}, server)).BlockAt(t.Context(), c.Time(148_000_000), 8930, c.Head())
	require.NoError(t, err)
	require.InDelta(t, 148_000_000, found, clock.CellSize)
	require.LessOrEqual(t, server.Counts().Methods["eth_getBlockByNumber"], 8)
}
