package store_test

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/store"
)

func TestEachFaultHasItsOwnCauseAndStep(t *testing.T) {
	now := time.Now()
	earlier := now.Add(-10 * time.Minute)
	head := func(cause store.Cause) []store.Failure {
		return []store.Failure{{Job: store.HeadJob, Cause: cause, Error: "what it said"}}
	}
	for name, c := range map[string]struct {
		status store.Status
		cause  store.Cause
		words  string
	}{
		"current":          {store.Status{CheckedAt: now, AdvancedAt: now}, "", "^$"},
		"one failed poll":  {store.Status{CheckedAt: now, AdvancedAt: now, AliveAt: now, Failures: head(store.EndpointFailing)}, "", "^$"},
		"stopped":          {store.Status{CheckedAt: earlier, AliveAt: earlier, Failures: head(store.EndpointFailing)}, store.IndexerStopped, "stopped.*`indexer run`"},
		"failing endpoint": {store.Status{CheckedAt: earlier, AliveAt: now, Failures: head(store.EndpointFailing)}, store.EndpointFailing, "failing \\(what it said.*--rpc"},
		"silent endpoint":  {store.Status{CheckedAt: earlier, AliveAt: now}, store.EndpointFailing, "no answer"},
		"endpoint behind":  {store.Status{CheckedAt: earlier, AliveAt: now, Failures: head(store.EndpointStuck)}, store.EndpointStuck, "stuck"},
		"frozen endpoint":  {store.Status{CheckedAt: now, AdvancedAt: earlier, AliveAt: now}, store.EndpointStuck, "no new block for 10m"},
		"a minor job":      {store.Status{CheckedAt: now, AdvancedAt: now, Failures: []store.Failure{{Job: "traders"}}}, "", "^$"},
		"pin checks": {
			store.Status{CheckedAt: now, AdvancedAt: now, Failures: []store.Failure{{Job: "pins", Cause: store.JobFailing, Error: "no eth_call"}}},
			store.JobFailing, `"pins".*no eth_call`,
		},
	} {
		c.status.HeadTime, c.status.StartBlock = 1, 1
		health := c.status.Health()
		assert.Equal(t, c.cause, health.Cause, name)
		assert.Regexp(t, c.words, health.Problem, name)
		assert.Equal(t, health.Problem, c.status.Problem(0), name)
	}
}

func TestHealthIsReadFromTheIndex(t *testing.T) {
	limited := chain.Robinhood()
	s, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "index.db"), limited)
	require.NoError(t, err)
	defer s.Close()
	x := ingest.Into(s)
	health := func() store.Health {
		status, err := s.Status(t.Context())
		require.NoError(t, err)
		return status.Health()
	}

	require.NoError(t, x.Begin(t.Context()))
	require.NoError(t, x.SetFailure(t.Context(), store.HeadJob, store.EndpointFailing, errors.New("no\x1b[2J route")))
	assert.Equal(t, store.EndpointFailing, health().Cause)
	assert.NotContains(t, health().Problem, "\x1b")

	require.NoError(t, x.Apply(t.Context(), &ingest.Batch{Head: &chain.Header{Number: 9000, Time: uint64(time.Now().Unix()) - 2*uint64(limited.MaxBlockAgeSeconds)}}))
	assert.Equal(t, store.EndpointStuck, health().Cause)
	assert.Contains(t, health().Problem, "clock")
	require.NoError(t, x.Apply(t.Context(), &ingest.Batch{Head: &chain.Header{Number: 9001, Time: uint64(time.Now().Unix())}}))
	assert.Zero(t, health())
}
