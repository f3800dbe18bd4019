package main

import (
	"math/big"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/internal/trade/fills"
	books "github.com/hookline/hookline/internal/trade/portfolio"
)

func unreportedFills(t *testing.T, e errand) {
	twice := e.build(e.order("0.02", "ETH", "HOOKED")).Tx
	e.send(twice.To, twice.Data, twice.Value)
	e.send(twice.To, twice.Data, twice.Value)
	sale := e.build(e.order("50", "HOOKED", "ETH")).Tx
	_, err := e.Swap(t.Context(), e.Pools["ETH/HOOKED fee"], false, e.Tokens["HOOKED"].Worth(1000))
	require.NoError(t, err)
	e.send(sale.To, sale.Data, sale.Value)
	exact := e.build(args{"tokenIn": "ETH", "tokenOut": e.address("USDG"), "amountOut": "20", "from": e.wallet.Address}).Tx
	e.send(exact.To, exact.Data, exact.Value)
	e.build(e.order("0.01", "ETH", "USDG"))

	var history books.History
	e.Call("trade_history", args{"wallet": e.wallet.Address}, &history)
	require.Len(t, history.Trades, 5)
	assert.EqualValues(t, "unsent", history.Trades[0].Status)
	e.checkFill(history.Trades[1], "ETH", "USDG")
	e.checkFill(history.Trades[2], "HOOKED", "ETH")
	assert.Greater(t, *history.Trades[2].ShortfallBps, 1.0, "another trade came first")
	e.checkFill(history.Trades[3], "ETH", "HOOKED")
	e.checkFill(history.Trades[4], "ETH", "HOOKED")
	assert.Equal(t, history.Trades[3].LedgerID, history.Trades[4].LedgerID)

	require.NoError(t, e.Mint(t.Context(), e.Tokens["HOOKED"].Address, e.wallet.Address, e.Tokens["HOOKED"].Amount(7)))
	_, held := e.positions()
	assert.Nil(t, held["HOOKED"].CostUSD, "a gift is no profit")
	assert.Equal(t, e.whole("HOOKED", new(big.Int).Sub(e.held("HOOKED"), e.Tokens["HOOKED"].Amount(7))), held["HOOKED"].Bought.Balance)

	require.NoError(t, e.Mint(t.Context(), e.Tokens["HONEY"].Address, e.wallet.Address, e.Tokens["HONEY"].Amount(1000)))
	assert.Regexp(t, `"symbol":"HONEY"[^}]*"exitUsd":0,[^}]*cannot be sold`, e.Call("portfolio", args{"wallet": e.wallet.Address}, nil))
	e.twoSalesInOneBlock(t)
	e.otherOutcomes(t)
}

// ETH leaves no log, and the wallet's balance shows only the sum of the two.
func (e errand) twoSalesInOneBlock(t *testing.T) {
	e.build(e.order("10", "HOOKED", "ETH")) // for its approvals
	tx := e.build(e.order("5", "HOOKED", "ETH")).Tx
	sale := devnet.Tx{From: e.wallet.Address, To: common.HexToAddress(tx.To), Data: common.FromHex(tx.Data), Gas: 1_000_000}
	unaccounted := e.held("ETH")
	receipts, err := e.SendAll(t.Context(), sale, sale)
	require.NoError(t, err)
	require.Equal(t, receipts[0].BlockHash, receipts[1].BlockHash)
	unaccounted.Sub(e.held("ETH"), unaccounted)
	for _, receipt := range receipts {
		var status fills.Report
		e.Call("trade_status", args{"txHash": receipt.TxHash}, &status)
		require.False(t, status.Estimated)
		assert.InDelta(t, e.Hooks["fee"].TakeBps, *status.HookTakeBps, 0.01)
		got, err := units.Parse(*status.AmountOut, 18)
		require.NoError(t, err)
		unaccounted.Sub(unaccounted, got).Add(unaccounted, new(big.Int).Mul(receipt.EffectiveGasPrice, new(big.Int).SetUint64(receipt.GasUsed)))
	}
	assert.Zero(t, unaccounted.Sign())
}

func (e errand) otherOutcomes(t *testing.T) {
	statusOf := func(hash common.Hash) (status fills.Report) {
		e.Call("trade_status", args{"txHash": hash}, &status)
		return status
	}
	assert.Equal(t, fills.Unknown, statusOf(common.Hash{1}).Status)
	assert.Nil(t, statusOf(e.send(friend.Hex(), "0x", "1").TxHash).LedgerID)

	built := e.build(e.order("0.01", "ETH", "HOOKED"))
	snapshot, err := e.Snapshot(t.Context())
	require.NoError(t, err)
	undone := e.send(built.Tx.To, built.Tx.Data, built.Tx.Value).TxHash
	assert.Equal(t, built.LedgerID, *statusOf(undone).LedgerID)
	require.NoError(t, e.Revert(t.Context(), snapshot))
	require.NoError(t, e.Mine(t.Context(), 2))
	assert.NotContains(t, e.Call("trade_history", nil, nil), undone.Hex(), "a reorganisation undid it")

	var hash common.Hash
	require.NoError(t, e.RPC(t.Context(), nil, "evm_setAutomine", false))
	unpaid := args{"from": e.wallet.Address, "to": built.Tx.To, "data": built.Tx.Data, "gas": "0x100000", "gasPrice": "0x10000000"}
	require.NoError(t, e.RPC(t.Context(), &hash, "eth_sendTransaction", unpaid))
	assert.EqualValues(t, "pending", statusOf(hash).Status)
	require.NoError(t, e.RPC(t.Context(), nil, "evm_mine"))
	require.NoError(t, e.RPC(t.Context(), nil, "evm_setAutomine", true))
	reverted := statusOf(hash)
	assert.EqualValues(t, "reverted", reverted.Status)
	assert.Equal(t, built.LedgerID, *reverted.LedgerID)
	assert.Nil(t, reverted.AmountOut)
	assert.Positive(t, *reverted.GasUSD)
}
