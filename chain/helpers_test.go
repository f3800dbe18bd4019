package chain_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/uniswap"
)

type faults = fakechain.Faults

var (
	small   = fakechain.New(fakechain.Config{Seed: 1, Blocks: 3000, Pools: 200, Swaps: 2000})
	manager = []common.Address{small.Profile().Contracts.PoolManager.Address}
	swaps   = chain.Filter{Addresses: manager, Topics: [][]common.Hash{{uniswap.TopicSwap}}}
	// realTime is the default options, for use on a test's own clock.
	realTime = chain.Options{Backoff: 250 * time.Millisecond, Timeout: 10 * time.Second}
)

// run gives a subtest a clock that moves only when everything waits, so that
// real pauses take no time and can be measured exactly.
func run(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

// serve connects a client to one server for each set of faults.
func serve(c *fakechain.Chain, each ...faults) (*chain.Client, []*fakechain.Server) {
	var servers []*fakechain.Server
	var transports []http.RoundTripper
	for _, f := range each {
		server := fakechain.NewServer(c, f)
		servers, transports = append(servers, server), append(transports, server)
	}
	return fakechain.Connect(c.Profile(), realTime, transports...), servers
}

// readAll reads a range page by page.
func readAll(t *testing.T, client *chain.Client, f chain.Filter, from, to uint64) (logs []chain.Log) {
	t.Helper()
	for next := to + 1; next > from; {
		page, err := client.Logs(t.Context(), f, from, next-1)
		require.NoError(t, err)
		require.Equal(t, next-1, page.To)
		require.True(t, from <= page.From && page.From <= page.To)
		logs, next = append(page.Logs, logs...), page.From
	}
	return logs
}

// requireSame compares without the diff, which would take minutes to print.
func requireSame(t *testing.T, want, got []chain.Log) {
	t.Helper()
	require.Equal(t, len(want), len(got), "the number of logs")
	for i, w := range want {
		if g := got[i]; w.TxHash != g.TxHash || w.Index != g.Index || w.BlockHash != g.BlockHash || string(w.Data) != string(g.Data) {
			require.Equal(t, w, g)
		}
	}
}

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// intercept answers in the server's place whenever answer returns a status.
func intercept(server http.RoundTripper, answer func(request string) (status int, body string)) transport {
	return func(r *http.Request) (*http.Response, error) {
		request, _ := io.ReadAll(r.Body)
		if status, body := answer(string(request)); status != 0 {
			return &http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader(body)), ContentLength: -1}, nil
		}
		r.Body = io.NopCloser(strings.NewReader(string(request)))
		return server.RoundTrip(r)
	}
}

func headers(n int) ([]*chain.Call, []chain.Header) {
	calls, out := make([]*chain.Call, n), make([]chain.Header, n)
	for i := range calls {
		calls[i] = chain.HeaderAt(uint64(i), &out[i])
	}
	return calls, out
}
