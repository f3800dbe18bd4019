package store_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/index/fills"
)

func TestOldFillsGoAlsoIfNoReplayWorks(t *testing.T) {
	x, pool := newIndex(t), v4(usdg, meme, 3000, hookA)
	x.advance(0, 10, created(pool, 1))
	var failed []fills.Fill
	for i := range uint32(1100) {
		failed = append(failed, fills.Fill{Block: 20, LogIndex: i, Time: uint64(i), PoolID: pool.ID(), Verdict: fills.Inconclusive})
	}
	require.NoError(t, fills.In(x.Store).Save(t.Context(), failed))
	assert.InDelta(t, 1000, x.number(`SELECT count(*) FROM v_fills`), 1)
}
