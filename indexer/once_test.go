package indexer_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/indexer"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

const strangeError = `"error":{"code":-32099,"message":"computer says no"}`

type rpcCall struct {
	ID     json.RawMessage   `json:"id"`
	Method string            `json:"method"`
	Params []json.RawMessage `json:"params"`
}

// censor answers the calls for which answer returns a member, and passes on the rest.
type censor struct {
	http.RoundTripper
	answer func(rpcCall) string
}

func (c censor) RoundTrip(r *http.Request) (*http.Response, error) {
	body, _ := io.ReadAll(r.Body)
	var raws []json.RawMessage
	batch := json.Unmarshal(body, &raws) == nil
	if !batch {
		raws = []json.RawMessage{body}
	}
	var replies [][]byte
	for _, raw := range raws {
		var call rpcCall
		if err := json.Unmarshal(raw, &call); err != nil {
			return nil, err
		}
		if member := c.answer(call); member != "" {
			replies = append(replies, []byte(`{"jsonrpc":"2.0","id":`+string(call.ID)+`,`+member+`}`))
			continue
		}
		single := r.Clone(r.Context())
		single.Body, single.ContentLength = io.NopCloser(bytes.NewReader(raw)), int64(len(raw))
		response, err := c.RoundTripper.RoundTrip(single)
		if err != nil {
			return nil, err
		}
		reply, _ := io.ReadAll(response.Body)
		response.Body.Close()
		replies = append(replies, reply)
	}
	if body = bytes.Join(replies, []byte(",")); batch {
		body = slices.Concat([]byte("["), body, []byte("]"))
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(body))}, nil
}

// failBlocks makes every log query that touches some blocks fail, until healed is set.
func (r *rig) failBlocks(from, to uint64) (healed *atomic.Bool) {
	healed = new(atomic.Bool)
	r.endpoints[0] = censor{r.server, func(call rpcCall) string {
		var query struct{ FromBlock, ToBlock hexutil.Uint64 }
		if call.Method == "eth_getLogs" && !healed.Load() && json.Unmarshal(call.Params[0], &query) == nil &&
			uint64(query.FromBlock) <= to && uint64(query.ToBlock) >= from {
			return strangeError
		}
		return ""
	}}
	return healed
}

func TestPoolsAndSwapsNeedOnlyBlocksAndLogs(t *testing.T) {
	for _, answer := range []string{strangeError, `"result":"0x"`, `"result":null`, `"error":{"code":-32601,"message":"no"}`} {
		r := newRig(t, smallChain(10), fakechain.Faults{})
		var calls atomic.Int32
		r.endpoints[0] = censor{r.server, func(call rpcCall) string {
			if slices.Contains([]string{"eth_chainId", "eth_blockNumber", "eth_getBlockByNumber", "eth_getLogs"}, call.Method) {
				return ""
			}
			calls.Add(1)
			return answer
		}}
		require.ErrorContains(t, r.indexer().Once(t.Context()), `the job "tokens" failed`)
		assert.Equal(t, r.trueTrades(), r.storedTrades(), answer)
		assert.Positive(t, calls.Load())
		assert.Empty(t, r.rows(`SELECT pool_id FROM v_pools WHERE few_accounts IS NOT NULL`), "no sample, no verdict")
	}
}

func TestBlocksThatFailHoldUpNoOthers(t *testing.T) {
	r := newRig(t, smallChain(11), fakechain.Faults{})
	healed := r.failBlocks(1500, 1540)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	require.ErrorContains(t, r.indexer().Once(ctx), "computer says no")

	_, stop := r.run()
	r.await("the older blocks", func() bool { return len(r.status().Missing(store.Swaps).Within(0, 1450)) == 0 })
	healed.Store(true)
	r.await("every swap", func() bool { return slices.Equal(r.trueSwaps(0), r.storedSwaps()) })
	stop()
	r.once().requireClean()
}

// On a local chain, days pass within the provisional blocks.
func TestHistoryShrinksAndGrowsAcrossATimeJump(t *testing.T) {
	c := fakechain.New(fakechain.Config{Seed: 12, Blocks: 200, Pools: 20, Swaps: 300})
	c.Script(150, c.ModifyLiquidity(uniswap.ModifyLiquidity{PoolID: c.Pools()[0].ID(), Delta: hexutil.MustDecodeBig("0x5")}))
	r := newRig(t, c, fakechain.Faults{}).once()
	c.Halt(72 * 3600)
	c.Mine(20)
	assert.Equal(t, r.trueSwaps(201), r.once().storedSwaps(), "one run ages out the old swaps")

	const counts = `SELECT pool_id, swaps, liquidity_adds, liquidity_removals FROM v_pools ORDER BY 1`
	counted := r.rows(counts)
	r.opts.History = indexer.KeepAll
	assert.Equal(t, r.trueSwaps(0), r.once().storedSwaps())
	assert.Equal(t, counted, r.once().rows(counts))
}

func TestTheServiceAgesOutSoonAfterItStarts(t *testing.T) {
	r := newRig(t, fakechain.New(fakechain.Config{Blocks: 50_000, Pools: 20, Swaps: 300}), fakechain.Faults{}).once()
	r.opts.History, r.opts.Poll = 30*time.Minute, 100*time.Millisecond // at which its second turn comes too late
	r.run()
	r.await("fewer swaps", func() bool { return len(r.storedSwaps()) < len(r.trueSwaps(0)) })
}

// As after a local chain's snapshot is restored: it ends before the index does,
// and differs only in blocks that had no logs.
func TestAShorterBranchIsAReorg(t *testing.T) {
	for name, diverge := range map[string]func(*fakechain.Chain){
		"a new log":    func(c *fakechain.Chain) { c.MineWith(c.Swap(uniswap.Swap{Amount0: uniswap.Int128{Lo: 1}})) },
		"a later time": func(c *fakechain.Chain) { c.Halt(500); c.Mine(1) },
	} {
		r := newRig(t, fakechain.New(fakechain.Config{Blocks: 100}), fakechain.Faults{})
		r.chain.Mine(30)
		r.once()
		r.chain = fakechain.New(fakechain.Config{Blocks: 100})
		r.endpoints[0] = fakechain.NewServer(r.chain, fakechain.Faults{})
		require.ErrorContains(t, r.indexer().Once(t.Context()), "behind the index", "the same blocks, but fewer, may be a node that lags")
		diverge(r.chain)
		assert.EqualValues(t, 101, r.once().status().HeadBlock, name)
		r.requireClean()
	}
}
