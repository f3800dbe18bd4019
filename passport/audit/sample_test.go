package audit_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/indexer"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/passport/audit"
	"github.com/hookline/hookline/store"
)

// indexed is a world with an index, and no job but the audit.
type indexed struct {
	world
	store *store.Store
}

func newIndexed(t *testing.T) indexed {
	w := newWorld(t)
	s, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "index.db"), w.Profile)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return indexed{w, s}
}

func (x indexed) once(faults fakechain.Faults) {
	client := x.client(faults)
	job := indexer.Job{Name: "audit", Every: time.Hour, Run: audit.NewSampler(audit.New(client, x.Profile), x.store).RunDue}
	follower, err := indexer.New(client, x.Profile, x.store, indexer.Options{History: indexer.MinHistory, Poll: 20 * time.Millisecond, Jobs: []indexer.Job{job}})
	require.NoError(x.t, err)
	require.NoError(x.t, follower.Once(x.t.Context()))
}

func (x indexed) query(sql string) [][]any {
	rows, err := x.store.Query(x.t.Context(), sql, store.QueryLimits{})
	require.NoError(x.t, err)
	return rows.Values
}

func TestFillsFollowTheChainAndOutliveItsSwaps(t *testing.T) {
	x := newIndexed(t)
	ambush := func() { x.mine(x.setFee("dial", 1000), x.swap(order{pool: "dial", usd: 2000}), x.setFee("dial", 30)) }
	const verdicts = `SELECT verdict, take_bps, count(*) FROM v_fills WHERE hook IS NOT NULL GROUP BY 1, 2 ORDER BY 1`
	for range 20 {
		x.mine(x.swap(order{pool: "hookless", usd: 5000}), x.swap(order{pool: "buyback", usd: 2000}))
	}
	ambush()
	before, err := x.Snapshot(t.Context())
	require.NoError(t, err)
	ambush()
	x.once(fakechain.Faults{})
	assert.Equal(t, [][]any{{"as_quoted", int64(100), int64(20)}, {"worse", int64(1000), int64(2)}}, x.query(verdicts), "a few fills are all audited")
	assert.InEpsilon(t, 200, x.query(`SELECT take_usd FROM v_fills WHERE verdict = 'worse'`)[0][0], 0.02)

	require.NoError(t, x.Revert(t.Context(), before))
	require.NoError(t, x.Mine(t.Context(), 2))
	x.once(fakechain.Faults{})
	want := [][]any{{"as_quoted", int64(100), int64(20)}, {"worse", int64(1000), int64(1)}}
	assert.Equal(t, want, x.query(verdicts), "a reorg takes back what it undid")

	require.NoError(t, x.Advance(t.Context(), 10*24*time.Hour))
	x.once(fakechain.Faults{})
	assert.Empty(t, x.query(`SELECT 1 FROM v_swaps`))
	assert.Equal(t, want, x.query(verdicts))
}

func TestOnceAuditsWhatTheEndpointStillHas(t *testing.T) {
	x := newIndexed(t)
	for range 6 {
		x.mine(x.swap(order{pool: "dial", usd: 10}))
	}
	x.once(fakechain.Faults{KeepState: 4})
	assert.Equal(t, [][]any{{"as_quoted", int64(3)}}, x.query(`SELECT verdict, count(*) FROM v_fills GROUP BY 1`))
}
