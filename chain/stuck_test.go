package chain_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/testkit/fakechain"
)

const latency = 100 * time.Millisecond

func headOf(ctx context.Context, t *testing.T, client *chain.Client) uint64 {
	t.Helper()
	var head chain.Header
	require.NoError(t, client.Do(ctx, chain.HeaderAt(chain.Latest, &head)))
	return head.Number
}

// liveChain makes ten blocks a second, dated by the test's clock.
func liveChain(t *testing.T) *fakechain.Chain {
	c := fakechain.New(fakechain.Config{Blocks: 1000})
	time.Sleep(time.Until(time.Unix(int64(c.Header(c.Head()).Time), 0)))
	go func() {
		for tick := time.Tick(100 * time.Millisecond); t.Context().Err() == nil; {
			select {
			case <-tick:
				c.Mine(1)
			case <-t.Context().Done():
			}
		}
	}()
	return c
}

func TestOneBlockIsEnoughToLeaveAnEndpointThatStandsStill(t *testing.T) {
	for name, warm := range map[string]bool{"at the first call": false, "at a later one": true} {
		run(t, name, func(t *testing.T) {
			c := fakechain.New(fakechain.Config{Blocks: 100})
			client, servers := serve(c, faults{FrozenAt: 100}, faults{})
			if warm {
				require.EqualValues(t, 100, headOf(t.Context(), t, client))
			}
			c.Mine(1)
			require.NoError(t, client.Do(t.Context(), chain.Code(manager[0], chain.Latest, new([]byte))))
			assert.Equal(t, 1, servers[1].Counts().Methods["eth_getCode"])

			time.Sleep(5 * time.Second)
			assert.EqualValues(t, 101, headOf(t.Context(), t, client))
			assert.True(t, client.Stats()[0].Stuck)

			servers[1].SetFaults(faults{Down: true})
			err := client.Do(t.Context(), chain.Code(manager[0], chain.Latest, new([]byte)))
			require.ErrorIs(t, err, chain.ErrStuck)
			assert.ErrorContains(t, err, "rpc1.invalid: is stuck at block 100, while rpc2.invalid has reached block 101")
			assert.Contains(t, client.Stats()[1].Failure, "connection reset")
		})
	}
}

func TestAJobLeavesAStuckEndpointAndComesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := liveChain(t)
		client, servers := serve(c, faults{}, faults{})
		ctx := chain.WithJob(t.Context(), chain.Job{Name: "head", Urgent: true})
		follow := func(seconds int) (behind uint64) {
			for range seconds {
				time.Sleep(time.Second)
				head := headOf(ctx, t, client)
				behind = max(behind, c.Head()-head)
			}
			return behind
		}
		follow(30)
		servers[0].SetFaults(faults{FrozenAt: c.Head()})
		assert.Less(t, follow(60), uint64(50), "blocks")

		servers[0].SetFaults(faults{})
		follow(30)
		servers[1].Reset()
		follow(30)
		assert.Zero(t, servers[1].Counts().Requests)
		assert.False(t, client.Stats()[0].Stuck)
	})
}

func TestComparingHeadsCostsAWarmCallNoRoundTrip(t *testing.T) {
	run(t, "live, eight blocks apart", func(t *testing.T) {
		checkRoundTrips(t, liveChain(t), faults{Latency: latency, Lagging: 1, MaxLag: 8})
	})
	run(t, "blocks on demand", func(t *testing.T) { checkRoundTrips(t, small, faults{Latency: latency}) })
}

func checkRoundTrips(t *testing.T, c *fakechain.Chain, first faults) {
	client, servers := serve(c, first, faults{Latency: latency})
	for i := range 40 {
		start := time.Now()
		require.NoError(t, client.Do(t.Context(), chain.Code(manager[0], chain.Latest, new([]byte))))
		if i > 1 {
			require.Equal(t, latency, time.Since(start), "call %d", i)
		}
		time.Sleep(3 * time.Second)
	}
	assert.LessOrEqual(t, servers[1].Counts().Methods["eth_getCode"], 2, "the order of preference holds")
}

func TestASilentSecondEndpointDelaysOneCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _ := serve(small, faults{}, faults{Hang: true})
		start := time.Now()
		for range 5 {
			headOf(t.Context(), t, client)
		}
		assert.Equal(t, 2*time.Second, time.Since(start))
	})
}
