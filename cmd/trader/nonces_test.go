package main

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/cmdtest"
	"github.com/hookline/hookline/internal/testkit/fakechain"
)

func laggingNodes(t *testing.T, d *desk) {
	a, sale := d.start(), swap("10", "USDG", "ETH")
	a.call(swapTool, sale)
	require.NoError(t, d.Mine(t.Context(), 10))
	balancer := fakechain.NewProxy(d.URL, fakechain.Faults{Seed: 1, Lagging: 0.3, MaxLag: 8})
	frozen := fakechain.NewProxy(d.URL, fakechain.Faults{FrozenAt: d.head()})
	var sends atomic.Int32
	d.node.Store(new(http.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if bytes.Contains(body, []byte("eth_sendRawTransaction")) {
			sends.Add(1)
		}
		if bytes.Contains(body, []byte("eth_getTransactionCount")) {
			frozen.ServeHTTP(w, r)
		} else {
			balancer.ServeHTTP(w, r)
		}
	}))))

	a.execute(transferTool, pay("1"))
	a.Close()
	a = d.start()
	a.execute(transferTool, pay("2"))
	assert.EqualValues(t, 3e6, d.balance("USDG", friend).Int64())
	for range 2 {
		assert.Equal(t, "success", a.execute(swapTool, sale).Status)
	}
	assert.Equal(t, []int{8, 8}, []int{d.nonce(), int(sends.Load())}, "no nonce was tried twice")
	assert.EqualValues(t, 23, d.spentToday())
}

func reorgedPayment(t *testing.T, d *desk) {
	a := d.start(impatient)
	fork, err := d.Snapshot(t.Context())
	require.NoError(t, err)
	a.execute(transferTool, pay("1"))
	require.NoError(t, d.Revert(t.Context(), fork))
	require.NoError(t, d.Mine(t.Context(), 2))
	a.execute(transferTool, pay("2"))
	assert.Equal(t, 1, d.nonce(), "the nonce is free again")
}

func (d *desk) head() uint64 {
	head, err := d.Eth.BlockNumber(d.t.Context())
	require.NoError(d.t, err)
	return head
}

// twoTraders has both sign the same payment with the same nonce before either sends.
func twoTraders(t *testing.T, d *desk) {
	var (
		signed, confirms sync.WaitGroup
		sends            atomic.Int32
		oneAtATime       sync.Mutex
		hashes           [2]string
	)
	signed.Add(2)
	d.intercept(func(w http.ResponseWriter, r *http.Request, node http.Handler) {
		if sends.Add(1) <= 2 {
			signed.Done()
			signed.Wait()
		}
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		node.ServeHTTP(w, r)
		assert.NoError(t, d.Mine(r.Context(), 5))
	})
	for i := range hashes {
		a := d.start("HOOKLINE_LEDGER_FILE=" + filepath.Join(t.TempDir(), "ledger.sqlite"))
		a.call(transferTool, pay("10"))
		confirms.Go(func() { hashes[i] = a.call(transferTool, confirmed(pay("10"))).TransactionHash })
	}
	confirms.Wait()
	assert.NotEqual(t, hashes[0], hashes[1])
	assert.EqualValues(t, 20e6, d.balance("USDG", friend).Int64())
	assert.Equal(t, 2, d.nonce())
}

func staleBlock(t *testing.T, d *desk) {
	profile := d.profile
	profile.MaxBlockAgeSeconds = 60
	content, err := json.Marshal(profile)
	require.NoError(t, err)
	require.NoError(t, d.RPC(t.Context(), nil, "evm_mine", time.Now().Add(72*time.Hour).Unix()))
	a := d.start("HOOKLINE_CHAIN_FILE=" + cmdtest.WriteFile(t, "chain.json", string(content)))
	for _, arguments := range []args{pay("1"), confirmed(pay("1"))} {
		assert.Regexp(t, "this machine's clock.*RPC endpoint", a.blocked(transferTool, arguments).Error)
	}
}
