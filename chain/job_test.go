package chain_test

import (
	"context"
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/testkit/fakechain"
)

var limitedFor = flag.Duration("limited-for", 10*time.Minute, "how long, on a virtual clock, an indexer and a quoter share a rate limit")

const keyedURL = "http://rpc.invalid/v2/Kx81mQz7TTa0bb9"

func dial(t *testing.T, endpoint http.RoundTripper, stated float64, limitsFile string) *chain.Client {
	profile := small.Profile()
	profile.RPCURLs, profile.RateLimits = []string{keyedURL}, map[string]float64{"rpc.invalid": stated}
	client, err := chain.NewClient(profile, chain.Options{Transport: endpoint, LimitsFile: limitsFile})
	require.NoError(t, err)
	return client
}

func prices(n int) (calls []*chain.Call) {
	for range n {
		calls = append(calls, &chain.Call{Method: "eth_gasPrice"})
	}
	return calls
}

// saturate keeps a job asking for batches of a size, from four workers, until ctx ends.
func saturate(ctx context.Context, workers *sync.WaitGroup, client *chain.Client, job chain.Job, size int) {
	for range 4 {
		workers.Go(func() {
			for ctx.Err() == nil {
				_ = client.Background().Batch(chain.WithJob(ctx, job), prices(size)...) // the limiter counts what is refused
			}
		})
	}
}

// index works as hard as an indexer can, for a while, beside whatever else is given.
func index(t *testing.T, client *chain.Client, d time.Duration, beside func(ctx context.Context)) {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	defer cancel()
	var workers sync.WaitGroup
	saturate(ctx, &workers, client, chain.Job{Name: "backfill"}, 1)
	saturate(ctx, &workers, client, chain.Job{Name: "probes"}, 60)
	saturate(ctx, &workers, client, chain.Job{Name: "audit", Share: 0.2}, 5)
	for beside != nil && ctx.Err() == nil {
		beside(ctx)
	}
	workers.Wait()
}

func TestAnIndexerNeverLocksQuotesOut(t *testing.T) {
	run(t, "from a stated limit", func(t *testing.T) {
		// The official endpoint throttles some requests at any rate.
		limiter := fakechain.NewLimiter(fakechain.NewServer(small, faults{Throttled: 0.015}), fakechain.OfficialLimit())
		indexer, quoter := dial(t, limiter, 10, ""), dial(t, limiter, 10, "")
		index(t, indexer, *limitedFor, func(context.Context) {
			for range 3 * 8 { // eight quotes in a row, each of three round trips
				assert.NoError(t, quoter.Batch(t.Context(), prices(4)...))
			}
			time.Sleep(time.Minute)
		})
		assert.Zero(t, limiter.Usage().Refused)
		assert.EqualValues(t, 10, indexer.Stats()[0].RateLimit)
		t.Logf("%+v; indexer %v; quoter %v", limiter.Usage(), indexer.JobStats(), quoter.JobStats())
	})
	for name, limit := range map[string]fakechain.RateLimit{
		"learnt":                  fakechain.OfficialLimit(),
		"learnt from Retry-After": {Rate: 10, Burst: 150, PerCall: 0.6, Lockout: time.Minute, RetryAfter: true, Latency: 20 * time.Millisecond},
		"learnt of another shape": {Rate: 25, Burst: 100, PerCall: 1, Lockout: 10 * time.Second, Latency: 50 * time.Millisecond},
	} {
		run(t, name, func(t *testing.T) {
			limiter, file := fakechain.NewLimiter(fakechain.NewServer(small, faults{}), limit), filepath.Join(t.TempDir(), "limits.json")
			index(t, dial(t, limiter, 0, file), 20*time.Second, nil)
			time.Sleep(time.Minute)
			first := limiter.Usage()
			require.Equal(t, 1, first.Lockouts)

			index(t, dial(t, limiter, 0, file), 5*time.Minute, nil)
			assert.Equal(t, first.Refused, limiter.Usage().Refused, "after a restart")
			assert.Greater(t, limiter.Usage().Units-first.Units, 7.5*300)
			kept, err := os.ReadFile(file)
			require.NoError(t, err)
			assert.NotContains(t, string(kept), "Kx81")
		})
	}
}

func TestALimitFarBelowTheOfficialOneIsLearntToo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limit := fakechain.RateLimit{Rate: 4, Burst: 10, PerCall: 1, Lockout: 10 * time.Second, Latency: 50 * time.Millisecond}
		limiter := fakechain.NewLimiter(fakechain.NewServer(small, faults{}), limit)
		client := dial(t, limiter, 0, "")
		assert.Greater(t, backfill(t, client, 10*time.Minute), 600)
		assert.LessOrEqual(t, limiter.Usage().Lockouts, 4)
	})
}

func TestJobsShareALimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := fakechain.NewLimiter(fakechain.NewServer(small, faults{}), fakechain.OfficialLimit())
		client := dial(t, limiter, 10, "")
		const seconds = 300
		var slowest time.Duration
		index(t, client, seconds*time.Second, func(context.Context) {
			time.Sleep(2 * time.Second)
			start := time.Now()
			assert.NoError(t, ping(chain.WithJob(t.Context(), chain.Job{Name: "head", Urgent: true}), client))
			slowest = max(slowest, time.Since(start))
		})
		jobs := client.JobStats()
		assert.Less(t, slowest, 500*time.Millisecond, "the head waits for no backfill")
		assert.InDelta(t, 1.9, jobs["audit"].Units/seconds, 0.13, "at most a fifth")
		assert.InEpsilon(t, jobs["backfill"].Units, jobs["probes"].Units, 0.1, "whatever the size of their requests")
		assert.InDelta(t, 8, limiter.Usage().Units/seconds, 0.2)
		assert.InDelta(t, limiter.Usage().Units, jobs["head"].Units+jobs["audit"].Units+jobs["backfill"].Units+jobs["probes"].Units, 0.01)
	})
}

func TestALimitWithoutLockoutsIsFoundAndKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limit := fakechain.RateLimit{Rate: 30, Burst: 30, PerCall: 1, Latency: 20 * time.Millisecond}
		limiter := fakechain.NewLimiter(fakechain.NewServer(small, faults{}), limit)
		client := dial(t, limiter, 0, "")
		backfill(t, client, 5*time.Minute)
		refused := limiter.Usage().Refused
		assert.Greater(t, backfill(t, client, 2*time.Minute), 15*120, "half the limit")
		assert.Equal(t, refused, limiter.Usage().Refused)
	})
}

func TestAnEndpointWithoutALimitHoldsNoJobBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "limits.json")
		client := dial(t, fakechain.NewServer(small, faults{Latency: 10 * time.Millisecond}), 0, file)
		index(t, client, time.Second, nil)
		var requests uint64
		for _, job := range client.JobStats() {
			requests += job.Requests
		}
		assert.InDelta(t, 4*100, requests, 12)
		assert.NoFileExists(t, file)
	})
}
