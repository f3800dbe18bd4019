package ledger

import (
	"errors"
	"fmt"
	"math/big"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/policy"
)

func TestAPauseHoldsForEveryProcessAndKind(t *testing.T) {
	l := newLedger(t)
	require.NoError(t, l.Pause(ctx))
	for _, kind := range []Kind{KindSwap, KindTransfer, KindPayment} {
		_, err := spend(openAt(t, l.Path()), Entry{Kind: kind}, policy.Dollar)
		assert.ErrorContains(t, err, "Paused: the owner paused")
	}
	require.NoError(t, l.Resume(ctx))
	mustSpend(t, l, swapOf(1))
}

// delivered sends the alerts that are due.
func delivered(t *testing.T, l *Ledger) (lines []string) {
	require.NoError(t, l.DeliverAlerts(ctx, func(a Alert) error {
		lines = append(lines, fmt.Sprint(a.Kind, " ", a.Events))
		return nil
	}))
	return lines
}

func TestEveryFillIsKept(t *testing.T) {
	l := newLedger(t)
	e := swapOf(1)
	e.Trade = &Trade{Wallet: common.Address{1}, Calldata: []byte{1, 0, 2}, Quote: Quote{
		Block: 7, SlippageBps: 50, In: Side{Amount: big.NewInt(100)}, Out: Side{Amount: big.NewInt(10_000)},
	}}
	id := mustSpend(t, l, e).ID
	find := func(f TradeFilter) []Trade {
		trades, err := l.Trades(ctx, f)
		require.NoError(t, err)
		return trades
	}
	fill := func(hash byte, status FillStatus, out int64) {
		f := Fill{TxHash: common.Hash{hash}, Status: status, Block: uint64(hash), AmountIn: big.NewInt(100), AmountOut: big.NewInt(out)}
		require.NoError(t, l.RecordFill(ctx, find(TradeFilter{})[0], f))
	}
	assert.Empty(t, find(TradeFilter{Filled: true}))
	fill(1, Success, 9990)
	fill(1, Pending, 0)
	assert.Empty(t, delivered(t, l), "10 of 50 bps is no bad fill")
	fill(2, Success, 10_000)
	assert.Equal(t, []string{"bad-fill 1"}, delivered(t, l))

	trade := find(TradeFilter{Wallet: common.Address{1}, WithinTx: []byte{9, 1, 0, 2}, TxHash: common.Hash{2}, Open: true})[0]
	require.Len(t, trade.Fills, 2)
	assert.InDelta(t, 10, trade.ShortfallBps(trade.Fills[0]), 1e-9)
	assert.EqualValues(t, 1, spent(t, l))
	assert.Empty(t, find(TradeFilter{WithinTx: []byte{1, 0, 3}}))

	require.NoError(t, l.MarkSearched(ctx, []Trade{{ID: id}, {ID: id, Open: true, SearchedTo: 9}}))
	assert.Empty(t, find(TradeFilter{Open: true}), "a closed trade stays closed")
}

func TestAlertsGatherAndAreTriedAgain(t *testing.T) {
	path := newLedger(t).Path()
	synctest.Test(t, func(t *testing.T) {
		l := openAt(t, path)
		refuse := func(rule string) {
			require.NoError(t, l.Log(ctx, swapOf(1), Refused, []policy.Rule{policy.Verdict(rule, false, "")}))
		}
		refuse(policy.RuleAllowlist)
		assert.Equal(t, []string{"refused 1"}, delivered(t, l))
		for range 5 {
			refuse(policy.RuleAllowlist)
		}
		refuse(policy.RuleDaily)
		assert.Equal(t, []string{"cap-spent 1"}, delivered(t, l))

		time.Sleep(quiet[AlertRefused])
		require.Error(t, l.DeliverAlerts(ctx, func(Alert) error { return errors.New("down") }))
		assert.Empty(t, delivered(t, openAt(t, path)), "it is claimed")
		time.Sleep(firstRetry)
		assert.Equal(t, []string{"refused 5"}, delivered(t, l))
		assert.Empty(t, delivered(t, l))
	})
}
