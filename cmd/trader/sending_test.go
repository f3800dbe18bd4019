package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/cmdtest"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/text"
)

const impatient = "HOOKLINE_RECEIPT_SECONDS=1"

// concurrentCalls confirms every preview twice at once, in two processes with one wallet.
func concurrentCalls(t *testing.T, d *desk) {
	var (
		calls sync.WaitGroup
		sent  [2]atomic.Int32
	)
	before := d.balance("USDG", d.wallet.Address)
	start := make(chan struct{})
	for i := range sent {
		c, err := client.NewStdioMCPClient(cmdtest.Build(t, "trader"), d.env.With("HOOD_MCP_MAX_SESSION_USDG=35", "HOOKLINE_LOG=error"))
		require.NoError(t, err)
		t.Cleanup(func() { c.Close() })
		_, err = c.Initialize(t.Context(), mcp.InitializeRequest{})
		require.NoError(t, err)
		succeeds := func(tool string, arguments args) bool {
			result, err := c.CallTool(t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: arguments}})
			return assert.NoError(t, err) && !result.IsError
		}
		for n := range 4 {
			tool, arguments := swapTool, with(swap("10", "USDG", "ETH"), "slippageBps", 50-n)
			if n == 0 {
				tool, arguments = transferTool, pay("10")
			}
			require.True(t, succeeds(tool, arguments))
			for range 2 {
				calls.Go(func() {
					if <-start; succeeds(tool, confirmed(arguments)) {
						sent[i].Add(1)
					}
				})
			}
		}
	}
	close(start)
	calls.Wait()

	assert.Equal(t, []int32{3, 3}, []int32{sent[0].Load(), sent[1].Load()}, "three of the four fit each session")
	assert.EqualValues(t, 60e6, before.Sub(before, d.balance("USDG", d.wallet.Address)).Int64())
	transfers := int(d.balance("USDG", friend).Int64() / 10e6)
	assert.Equal(t, transfers+3*(6-transfers), d.nonce(), "a swap takes two approvals")
	assert.EqualValues(t, 60, d.spentToday())
}

func lostAnswer(t *testing.T, d *desk) {
	require.NoError(t, d.RPC(t.Context(), nil, "evm_setAutomine", false))
	t.Cleanup(func() { require.NoError(t, d.Eth.Client().Call(nil, "evm_setAutomine", true)) })
	d.intercept(func(_ http.ResponseWriter, r *http.Request, node http.Handler) {
		node.ServeHTTP(httptest.NewRecorder(), r.WithContext(t.Context()))
		<-r.Context().Done()
	})
	a := d.start(impatient)
	a.call(transferTool, pay("10"))
	first := a.fail(transferTool, confirmed(pay("10")))
	require.Equal(t, "pending", first.Code)
	assert.EqualValues(t, 10, d.spentToday())

	d.onSend.Store(nil)
	assert.EqualValues(t, 90, a.call(transferTool, pay("10")).Caps.SessionRemainingUSD)
	assert.Equal(t, first.TransactionHash, a.fail(transferTool, confirmed(pay("10"))).TransactionHash)
	a.call(transferTool, pay("7"))
	assert.Contains(t, a.fail(transferTool, confirmed(pay("7"))).Error, "nothing new was sent")
	a.Close()

	// It is mined while no trader runs, and other business comes before the retry.
	require.NoError(t, d.Mine(t.Context(), 1))
	require.NoError(t, d.RPC(t.Context(), nil, "evm_setAutomine", true))
	a = d.start()
	a.execute(transferTool, pay("1"))
	retry := a.execute(transferTool, pay("10"))
	assert.Equal(t, first.TransactionHash, retry.TransactionHash)
	assert.Contains(t, retry.Message, "Nothing new was sent")
	assert.EqualValues(t, 11e6, d.balance("USDG", friend).Int64())
	assert.Equal(t, 2, d.nonce())

	a.execute(transferTool, pay("10"))
	assert.EqualValues(t, 21e6, d.balance("USDG", friend).Int64(), "once its outcome is known, the same payment can be made anew")
}

func droppedTransaction(t *testing.T, d *desk) {
	d.intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusBadGateway) })
	a, trade := d.start(impatient), swap("0.005", "ETH", "USDG")
	a.call(swapTool, trade)
	first := a.blocked(swapTool, confirmed(trade))
	require.Equal(t, "pending", first.Code)
	a.Close()

	d.onSend.Store(nil)
	// The owner has changed the default slippage meanwhile, and the call is still the same.
	a = d.start(strings.Replace(d.policy(1000), `"maxSlippageBps": 50`, `"maxSlippageBps": 30`, 1))
	retry := a.call(swapTool, confirmed(trade))
	assert.Equal(t, first.TransactionHash, retry.TransactionHash)
	assert.Equal(t, retry.ReceiveEstimate, retry.AmountReceived+" USDG")
	assert.Equal(t, 1, d.nonce())

	// One that has been missing for long gives its nonce to the next.
	journal := d.journal()
	old, err := json.Marshal([]args{{"hash": common.Hash{1}, "raw": "0x00", "nonce": 1, "at": "2020-01-01T00:00:00Z", "request": "lost"}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(journal, old[:20], 0o600))
	a.call(transferTool, pay("1"))
	assert.Contains(t, a.blocked(transferTool, confirmed(pay("1"))).Error, "cannot be read")
	require.NoError(t, os.WriteFile(journal, old, 0o600))
	a.execute(transferTool, pay("1"))
	assert.Equal(t, 2, d.nonce())
}

func (d *desk) journal() string {
	return filepath.Join(filepath.Dir(d.ledger), fmt.Sprintf("pending-4663-%s.json", text.Hex(d.wallet.Address)))
}

// A trader that dies while it asks how much ETH arrived must still recognise the retry.
func listedUntilTheEnd(t *testing.T, d *desk) {
	var atLastRead atomic.Value
	d.onRequest.Store(new(func(body []byte) {
		if bytes.Contains(body, []byte("eth_getTransactionByHash")) {
			listed, _ := os.ReadFile(d.journal())
			atLastRead.Store(string(listed))
		}
	}))
	sold := d.start().execute(swapTool, swap("10", "USDG", "ETH"))
	assert.Contains(t, atLastRead.Load(), sold.TransactionHash)
}

func failedSends(t *testing.T, d *desk) {
	a, usdg := d.start(), d.Tokens["USDG"].Address

	// With gas money for the simulation but not for the margins, nothing is signed, so nothing counts.
	a.call(transferTool, pay("5"))
	require.NoError(t, d.RPC(t.Context(), nil, "anvil_setBalance", d.wallet.Address, hexutil.Uint64(100_000*devnet.BaseFee)))
	require.NoError(t, d.Mine(t.Context(), 1))
	assert.Contains(t, a.blocked(transferTool, confirmed(pay("5"))).Error, "with gas the transaction needs")
	assert.Zero(t, d.spentToday())
	require.NoError(t, d.Mint(t.Context(), common.Address{}, d.wallet.Address, big.NewInt(1e18)))

	d.intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		fmt.Fprint(w, `{"jsonrpc": "2.0", "id": 1, "error": {"code": -32000, "message": "max fee per gas less than block base fee"}}`)
	})
	a.call(transferTool, pay("5"))
	assert.Equal(t, "rejected", a.blocked(transferTool, confirmed(pay("5"))).Code)

	// The wallet's USDG vanishes between the simulation and the block.
	slot := crypto.Keccak256Hash(devnet.Calldata("", d.wallet.Address, 1)[4:])
	d.intercept(func(w http.ResponseWriter, r *http.Request, node http.Handler) {
		assert.NoError(t, d.RPC(r.Context(), nil, "anvil_setStorageAt", usdg, slot, common.Hash{}))
		node.ServeHTTP(w, r)
	})
	a.call(transferTool, pay("6"))
	reverted := a.fail(transferTool, confirmed(pay("6")))
	assert.Equal(t, "reverted", reverted.Code)
	receipt, err := d.Eth.TransactionReceipt(t.Context(), common.HexToHash(reverted.TransactionHash))
	require.NoError(t, err)
	assert.Zero(t, receipt.Status)
	assert.Equal(t, 1, d.nonce(), "the rejected transaction held nothing up")
	assert.Zero(t, d.balance("USDG", friend).Sign())
	assert.EqualValues(t, 11, d.spentToday(), "whatever was signed and left stays counted")
}
