package chain_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/uniswap"
)

func TestLogsSurviveEveryFaultAtOnce(t *testing.T) {
	to := small.Head() - 20 // what is older than the lag must be whole
	want := small.Logs(chain.Filter{Addresses: manager}, 0, to)
	for seed := range uint64(40) {
		run(t, fmt.Sprint("seed ", seed), func(t *testing.T) {
			providers := []faults{fakechain.Chaos(seed), fakechain.Chaos(seed + 1000), {NoLogs: true}}
			client, servers := serve(small, providers[:1+seed%3]...)
			requireSame(t, want, readAll(t, client.Background(), chain.Filter{Addresses: manager}, 0, to))
			assert.Zero(t, servers[0].Counts().PastHead)
		})
	}
}

func TestALocalChainsHistoryTakesOneRequest(t *testing.T) {
	client, servers := serve(small, faults{})
	page, err := client.Logs(t.Context(), swaps, 0, chain.Latest)
	require.NoError(t, err)
	assert.Equal(t, chain.Page{To: small.Head(), Logs: small.Logs(swaps, 0, small.Head())}, page)
	assert.Equal(t, map[string]int{"eth_chainId": 1, "eth_blockNumber": 1, "eth_getLogs": 1, "eth_getBlockByNumber": 1}, servers[0].Counts().Methods)
}

func TestRangesAdaptToTheOfficialEndpoint(t *testing.T) {
	c := fakechain.New(fakechain.Config{Blocks: 150_000_000, Pools: 3000, Swaps: 60_000, SwapBlocks: 26_000})
	client, servers := serve(c, fakechain.Official())
	cost := func(f chain.Filter, from uint64) fakechain.Counts {
		servers[0].Reset()
		requireSame(t, c.Logs(f, from, c.Head()), readAll(t, client, f, from, c.Head()))
		return servers[0].Counts()
	}

	// The small caps of other shapes must not hold back the sparse filter.
	several := cost(chain.Filter{Addresses: manager, Topics: [][]common.Hash{{uniswap.TopicInitialize, {1}}}, Provisional: true}, c.Head()-999_999)
	assert.Equal(t, []int{10, 1}, []int{several.Methods["eth_getLogs"] - several.Refused, several.Refused})
	pools := chain.Filter{Addresses: manager, Topics: [][]common.Hash{{uniswap.TopicInitialize}}}
	sparse := cost(pools, 1)
	assert.LessOrEqual(t, sparse.Requests, 18)
	assert.EqualValues(t, 10_000_000, client.Span(pools))

	dense := cost(swaps, c.Head()-25_999)
	assert.LessOrEqual(t, dense.Refused, 1)
	assert.LessOrEqual(t, dense.Requests, 11)
}

func TestCapsInAnyWordsWasteFewRequests(t *testing.T) {
	c := fakechain.New(fakechain.Config{Blocks: 20_000, Swaps: 10_000})
	want := c.Logs(swaps, 0, c.Head())
	for wording := range fakechain.StrangeWords + 1 {
		for _, f := range []faults{{Wording: wording, MaxRange: 101}, {Wording: wording, MaxLogs: 50}} {
			run(t, fmt.Sprint(wording, f.MaxRange, f.MaxLogs), func(t *testing.T) {
				client, servers := serve(c, f)
				requireSame(t, want, readAll(t, client.Background(), swaps, 0, c.Head()))
				assert.Less(t, servers[0].Counts().Requests, 360, "200 would be perfect")
			})
		}
	}
}

func TestOnlyACapSplitsARange(t *testing.T) {
	for name, f := range map[string]faults{
		"throttle": {Throttled: 1}, "throttle with status 200": {Throttled: 1, Wording: fakechain.DRPCWords},
		"our timeout": {Hang: true}, "outage": {Down: true},
	} {
		run(t, name, func(t *testing.T) {
			client, servers := serve(small, faults{})
			require.NoError(t, client.Do(t.Context(), chain.HeaderAt(chain.Latest, new(chain.Header))))
			servers[0].SetFaults(f)
			time.AfterFunc(100*time.Second, func() { servers[0].SetFaults(faults{}) })
			page, err := client.Background().Logs(t.Context(), swaps, 0, small.Head())
			require.NoError(t, err)
			assert.Zero(t, page.From)
		})
	}
}

func TestAnOutageInUnknownWordsLeavesNoScar(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, servers := serve(small, faults{})
		require.NoError(t, client.Do(t.Context(), chain.HeaderAt(chain.Latest, new(chain.Header))))
		servers[0].SetFaults(faults{CallFailed: 1})
		_, err := client.Background().Logs(t.Context(), swaps, 0, small.Head())
		require.ErrorContains(t, err, "E5001")
		assert.Greater(t, client.Span(swaps), small.Head())
	})
}

func TestLogsWaitForALaggingHead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := fakechain.New(fakechain.Config{Blocks: 100, Swaps: 300})
		client, servers := serve(c, faults{})
		_, err := client.Logs(t.Context(), swaps, 90, 105)
		require.ErrorContains(t, err, "has reached block 100, not yet 105")

		time.AfterFunc(time.Second, func() { c.Mine(5) })
		got := readAll(t, client, swaps, 90, 105)
		requireSame(t, c.Logs(swaps, 90, 105), got)
		assert.Zero(t, servers[0].Counts().PastHead)
	})
}

func TestWhatSilenceCosts(t *testing.T) {
	client, servers := serve(small, faults{})
	require.NoError(t, client.Do(t.Context(), chain.HeaderAt(chain.Latest, new(chain.Header))))
	for provisional, requests := range map[bool]int{true: 1, false: 2} {
		servers[0].Reset()
		assert.Empty(t, readAll(t, client, chain.Filter{Addresses: []common.Address{{1}}, Provisional: provisional}, 0, small.Head()))
		assert.Equal(t, requests, servers[0].Counts().Requests)
	}
}

// cutting makes the first so many log queries reach a node that has only the blocks from..to.
func cutting(times int, from, to uint64) http.RoundTripper {
	server := fakechain.NewServer(small, faults{})
	return transport(func(r *http.Request) (*http.Response, error) {
		var call struct {
			Method string
			Params []struct{ FromBlock, ToBlock hexutil.Uint64 }
		}
		body, _ := r.GetBody()
		if json.NewDecoder(body).Decode(&call) != nil || call.Method != "eth_getLogs" || times == 0 {
			return server.RoundTrip(r)
		}
		times--
		logs := []any{}
		for _, l := range small.Logs(swaps, max(from, uint64(call.Params[0].FromBlock)), min(to, uint64(call.Params[0].ToBlock))) {
			logs = append(logs, map[string]any{
				"address": l.Address, "topics": l.Topics, "data": hexutil.Bytes(l.Data), "blockHash": l.BlockHash, "transactionHash": l.TxHash,
				"blockNumber": hexutil.Uint64(l.Block), "logIndex": hexutil.Uint64(l.Index),
			})
		}
		reply, _ := json.Marshal(map[string]any{"id": 1, "result": logs})
		return intercept(nil, func(string) (int, string) { return 200, string(reply) }).RoundTrip(r)
	})
}

func TestSilenceIsNotProof(t *testing.T) {
	const always = -1
	good := func() http.RoundTripper { return fakechain.NewServer(small, faults{}) }
	for name, endpoints := range map[string]func() []http.RoundTripper{
		"one empty answer":   func() []http.RoundTripper { return []http.RoundTripper{cutting(1, 0, 0)} },
		"one partial answer": func() []http.RoundTripper { return []http.RoundTripper{cutting(1, 0, 2900)} },
		"headers but no old logs": func() []http.RoundTripper {
			return []http.RoundTripper{cutting(always, 2000, 3000), good()}
		},
		"a witness that is pruned": func() []http.RoundTripper {
			return []http.RoundTripper{cutting(1, 0, 2900), fakechain.NewServer(small, faults{KeepBlocks: 1, PruneSilently: true})}
		},
		"pruned in silence": func() []http.RoundTripper {
			return []http.RoundTripper{fakechain.NewServer(small, faults{KeepBlocks: 500, PruneSilently: true}), good()}
		},
	} {
		run(t, name, func(t *testing.T) {
			client := fakechain.Connect(small.Profile(), realTime, endpoints()...)
			requireSame(t, small.Logs(swaps, 0, 3000), readAll(t, client, swaps, 0, 3000))
		})
	}
}

func TestAPrunedEndpointAloneServesWhatItHasAndSaysSo(t *testing.T) {
	for _, silently := range []bool{false, true} {
		run(t, fmt.Sprint("silently ", silently), func(t *testing.T) {
			client, _ := serve(small, faults{KeepBlocks: 500, PruneSilently: silently})
			page, err := client.Logs(t.Context(), swaps, 0, 3000)
			require.NoError(t, err)
			assert.Greater(t, page.From, uint64(2500))
			requireSame(t, small.Logs(swaps, page.From, 3000), page.Logs)

			_, err = client.Logs(t.Context(), swaps, 0, 2000)
			assert.Error(t, err)
		})
	}
}

func TestAFewLogsFromAPrunedEndpointAreNotTakenForAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sparse := chain.Filter{Topics: [][]common.Hash{{uniswap.TopicPoolCreated}}}
		require.Len(t, small.Logs(sparse, 2200, 3000), 2)
		client, _ := serve(small, faults{KeepBlocks: 800, PruneSilently: true}, faults{})
		requireSame(t, small.Logs(sparse, 0, 3000), readAll(t, client, sparse, 0, 3000))
	})
}

func TestLogsGoWhereTheyAreServedBest(t *testing.T) {
	for name, first := range map[string]faults{
		"call-only": {NoLogs: true}, "pruned": {KeepBlocks: 10}, "ten blocks a request": {MaxRange: 10, Wording: fakechain.AlchemyWords},
	} {
		run(t, name, func(t *testing.T) {
			client, servers := serve(small, first, faults{MaxRange: 500})
			requireSame(t, small.Logs(swaps, 0, 2900), readAll(t, client.Background(), swaps, 0, 2900))
			assert.LessOrEqual(t, servers[0].Counts().Methods["eth_getLogs"], 2)

			require.NoError(t, client.Do(t.Context(), chain.Code(manager[0], chain.Latest, new([]byte))))
			assert.Equal(t, 1, servers[0].Counts().Methods["eth_getCode"], "calls stay with the first endpoint")
		})
	}
}

func TestAFilterTooLargeIsSplit(t *testing.T) {
	var ids []common.Hash
	for _, pool := range small.Pools() {
		ids = append(ids, pool.ID())
	}
	f := chain.Filter{Addresses: manager, Topics: [][]common.Hash{nil, ids}}
	client, _ := serve(small, faults{MaxSelectors: 60, MaxLogs: 1000})
	requireSame(t, small.Logs(f, 0, 3000), readAll(t, client, f, 0, 3000))
}

func TestAnOversizedReplyIsCutOffAndTheRangeNarrowed(t *testing.T) {
	flooded := false
	client := fakechain.Connect(small.Profile(), chain.Options{}, intercept(fakechain.NewServer(small, faults{}), func(request string) (int, string) {
		if flooded || !strings.Contains(request, "eth_getLogs") {
			return 0, ""
		}
		flooded = true
		return 200, `{"id":1,"result":[` + strings.Repeat(" ", 33<<20) + `]}`
	}))
	page, err := client.Logs(t.Context(), swaps, 1, 3000)
	require.NoError(t, err)
	assert.EqualValues(t, 1501, page.From)
}

func TestLogEndpointsServeLogsAndNoCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reads, logs := fakechain.NewServer(small, faults{NoLogs: true}), fakechain.NewServer(small, faults{})
		profile := small.Profile()
		profile.RPCURLs, profile.LogURLs = []string{"http://reads.invalid"}, []string{"http://logs.invalid"}
		client, err := chain.NewClient(profile, chain.Options{Transport: transport(func(r *http.Request) (*http.Response, error) {
			return map[string]*fakechain.Server{"reads.invalid": reads, "logs.invalid": logs}[r.URL.Host].RoundTrip(r)
		})})
		require.NoError(t, err)
		assert.Len(t, readAll(t, client, swaps, 0, small.Head()), 2000)

		reads.SetFaults(faults{Down: true})
		assert.ErrorIs(t, ping(t.Context(), client), chain.ErrUnavailable)
	})
}
