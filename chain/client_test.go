package chain_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/big"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/testkit/fakechain"
)

func ping(ctx context.Context, client *chain.Client) error {
	return client.Do(ctx, chain.GasPrice(new(big.Int)))
}

func TestAForegroundCallFailsSoonAndSaysWhy(t *testing.T) {
	for want, f := range map[string]faults{
		"connection reset": {Down: true},
		"no answer":        {Hang: true},
		"HTTP 429":         {Throttled: 1},
		"429":              {Throttled: 1, RetryAfter: 60},
		"E5001":            {CallFailed: 1},
	} {
		run(t, want, func(t *testing.T) {
			client, _ := serve(small, f, f)
			start := time.Now()
			err := ping(t.Context(), client)
			require.ErrorContains(t, err, want)
			assert.NotContains(t, err.Error(), "\n")
			assert.LessOrEqual(t, time.Since(start), realTime.Timeout)
		})
	}
}

func TestFailoverAndReturn(t *testing.T) {
	for name, f := range map[string]faults{"down": {Down: true}, "hanging": {Hang: true}, "broken": {Broken: 1}, "throttled": {Throttled: 1, RetryAfter: 20}} {
		run(t, name, func(t *testing.T) {
			client, servers := serve(small, f, faults{})
			for range 10 {
				require.NoError(t, ping(t.Context(), client))
			}
			assert.Equal(t, 1, servers[0].Counts().Requests, "a bad endpoint is not tried on every call")

			servers[0].SetFaults(faults{})
			time.Sleep(time.Minute)
			require.NoError(t, ping(t.Context(), client))
			assert.Equal(t, 1, servers[0].Counts().Methods["eth_gasPrice"])
		})
	}
}

func TestAnotherChainIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		wrong := faults{ChainID: 46630}
		client, servers := serve(small, wrong)
		err := ping(t.Context(), client.Background())
		require.ErrorIs(t, err, chain.ErrWrongChain)
		assert.ErrorContains(t, err, "serves chain 46630, but the profile is for chain 4663")
		assert.Equal(t, map[string]int{"eth_chainId": 1}, servers[0].Counts().Methods)

		client, servers = serve(small, wrong, faults{})
		require.NoError(t, ping(t.Context(), client))
		servers[1].SetFaults(faults{Down: true})
		err = ping(t.Context(), client)
		require.Error(t, err)
		assert.NotErrorIs(t, err, chain.ErrWrongChain, "the good endpoint may come back")

		servers[1].SetFaults(wrong)
		assert.ErrorIs(t, ping(t.Context(), client), chain.ErrWrongChain, "it came back as another node")
	})
}

func TestRetryAfterIsHonoured(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, servers := serve(small, faults{Throttled: 1, RetryAfter: 45})
		time.AfterFunc(time.Second, func() { servers[0].SetFaults(faults{}) })
		start := time.Now()
		require.NoError(t, ping(t.Context(), client.Background()))
		assert.Equal(t, 45*time.Second, time.Since(start))
		assert.Equal(t, []chain.EndpointStats{{Name: "rpc1.invalid", Requests: 3, Calls: 3, Throttles: 1}}, client.Stats())
	})
}

func TestCancellingEndsAWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, f := range []faults{{Hang: true}, {Throttled: 1, RetryAfter: 500}} {
			client, _ := serve(small, f)
			ctx, cancel := context.WithCancel(t.Context())
			time.AfterFunc(time.Second, cancel)
			start := time.Now()
			assert.ErrorIs(t, ping(ctx, client.Background()), context.Canceled)
			assert.Equal(t, time.Second, time.Since(start))
		}
	})
}

// backfill keeps eight workers busy for a while, and returns the calls they completed.
func backfill(t *testing.T, client *chain.Client, d time.Duration) int {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	defer cancel()
	var done atomic.Int64
	var workers sync.WaitGroup
	for range 8 {
		workers.Go(func() {
			for ctx.Err() == nil {
				if ping(ctx, client.Background()) == nil {
					done.Add(1)
				}
			}
		})
	}
	workers.Wait()
	return int(done.Load())
}

func TestConcurrencyIsTheOnlyLimitOnAnEndpointThatNeverThrottles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _ := serve(small, faults{Latency: 10 * time.Millisecond})
		assert.InDelta(t, 4*100, backfill(t, client, time.Second), 12)
	})
}

func TestKeysNeverLeak(t *testing.T) {
	const url = "https://alice:pa55%2Fword@rpc.invalid/v2/Kx81mQz7TTa0bb9?apikey=s3cr3t%2Bvalue"
	echo := func(r *http.Request) string {
		return fmt.Sprintf("bad key kx81mqz7tta0bb9 (Kx81mQz7TT…) s3cr3t+value pa55/word\x1b[2J\n%s %s", r.URL, r.Header.Get("Authorization"))
	}
	reply := func(status int, format string) transport {
		return func(r *http.Request) (*http.Response, error) {
			return intercept(fakechain.NewServer(small, faults{}), func(request string) (int, string) {
				if strings.Contains(request, "eth_chainId") {
					return 0, ""
				}
				return status, fmt.Sprintf(format, strings.NewReplacer("\x1b", `\u001b`, "\n", `\n`).Replace(echo(r)))
			}).RoundTrip(r)
		}
	}
	for _, leaky := range []transport{
		func(r *http.Request) (*http.Response, error) { return nil, errors.New(echo(r)) },
		reply(401, "%s"),
		reply(200, `{"id":1,"error":{"code":-1,"message":"%s"}}`),
		reply(200, `{"id":1,"error":{"code":3,"message":"execution reverted: %s"}}`),
		reply(200, `{"id":1,"error":{"message":"invalid params","data":"%s"}}`),
	} {
		var seen bytes.Buffer
		profile := small.Profile()
		profile.RPCURLs = []string{url}
		client, err := chain.NewClient(profile, chain.Options{
			Transport: leaky, Backoff: time.Microsecond, Logger: slog.New(slog.NewTextHandler(&seen, &slog.HandlerOptions{Level: slog.LevelDebug})),
		})
		require.NoError(t, err)
		err = client.Do(t.Context(), chain.EthCall(chain.Message{}, 1, new([]byte)))
		require.ErrorContains(t, err, "bad key ***")
		assert.False(t, strings.ContainsAny(err.Error(), "\x1b\n"))
		fmt.Fprintf(&seen, "%+v %+v %+v", err, client.Stats(), client.Diagnose(t.Context()))
		for _, secret := range []string{"alice", "pa55", "kx81", "s3cr3t", "ywxpy2u6"} {
			assert.NotContains(t, strings.ToLower(seen.String()), secret)
		}
	}
}

func TestDiagnose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := fakechain.New(fakechain.Config{Blocks: 150_000_000})
		client, _ := serve(c, fakechain.Official(),
			faults{MaxRange: 10, MaxBatch: 1, NoOverrides: true, KeepBlocks: 128, Wording: fakechain.AlchemyWords},
			faults{NoLogs: true}, faults{ChainID: 1}, faults{Down: true})
		d := client.Diagnose(t.Context())

		assert.Equal(t, chain.Diagnosis{
			Name: "rpc1.invalid", ChainID: 4663, Head: c.Header(c.Head()), LogRange: 10_000_000,
			Features: chain.Features{StateOverrides: true, Batches: true},
		}, d[0])
		assert.Equal(t, []any{uint64(10), chain.Features{}, nil}, []any{d[1].LogRange, d[1].Features, d[1].LogsErr})
		assert.ErrorContains(t, d[1].HistoryErr, "pruned")
		assert.ErrorContains(t, d[2].LogsErr, "does not exist")
		assert.ErrorIs(t, d[3].Err, chain.ErrWrongChain)
		assert.EqualValues(t, 1, d[3].ChainID)
		assert.ErrorContains(t, d[4].Err, "connection reset")
	})
}
