package fills

import (
	"math/big"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/math"
	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/uniswap"
)

var (
	contracts          = &chain.Robinhood().Contracts
	router, manager    = contracts.UniversalRouter.Address, contracts.PoolManager.Address
	wallet, hook, coin = common.Address{1}, common.Address{2}, common.Address{0xff}
	pool               = common.Hash{3}
)

func word(n int64) []byte { return math.U256Bytes(big.NewInt(n)) }

func transferred(token, from, to common.Address, amount int64) log {
	return log{token, []common.Hash{topicTransfer, topicOf(from), topicOf(to)}, word(amount)}
}

// sold is the pool's log of a sale of the coin, which is its currency1.
func sold(sender common.Address, in, out int64) log {
	return log{manager, []common.Hash{uniswap.TopicSwap, pool, topicOf(sender)}, append(word(out), word(-in)...)}
}

// Each case sells 1,000 coins for ETH through a hook, on a quote of 9,900 wei.
func TestASaleForEther(t *testing.T) {
	paid, weth := transferred(coin, wallet, manager, 1000), contracts.WETH.Address
	for name, c := range map[string]struct {
		logs      []log
		gained    *big.Int
		pairedTo  common.Address
		feeBps    int
		out       int64
		take      *float64
		estimated bool
	}{
		"the hook swaps too":         {logs: []log{paid, sold(router, 1000, 10_000), sold(hook, 70, 600)}, gained: big.NewInt(9800), out: 9800, take: new(200.0)},
		"it keeps part of the input": {logs: []log{paid, sold(router, 990, 9850)}, gained: big.NewInt(9850), out: 9850, take: new(100.0)},
		"the token keeps a tax": {
			logs:   []log{transferred(coin, wallet, ether, 20), transferred(coin, wallet, manager, 980), sold(router, 980, 9800)},
			gained: big.NewInt(9702), out: 9702, take: new(100.0),
		},
		"and logs none":            {logs: []log{transferred(coin, wallet, manager, 980), sold(router, 980, 9800)}, gained: big.NewInt(9800), out: 9800, take: new(0.0)},
		"an integrator's fee":      {logs: []log{paid, sold(router, 1000, 10_000)}, gained: big.NewInt(9950), feeBps: 50, out: 9950, take: new(0.0)},
		"it fills the swap itself": {logs: []log{paid, sold(router, 0, 0)}, gained: big.NewInt(9800), out: 9800},
		"other ETH arrived":        {logs: []log{paid, sold(router, 1000, 10_000)}, gained: big.NewInt(50_000), out: 9900, estimated: true},
		"the state is gone":        {logs: []log{paid, sold(router, 1000, 10_000)}, out: 9900, estimated: true},
		"the state is gone, but WETH left logs": {
			logs:     []log{paid, sold(router, 1000, 10_000), transferred(weth, manager, router, 9800), transferred(weth, router, ether, 9800)},
			pairedTo: weth, out: 9800, take: new(200.0),
		},
	} {
		t.Run(name, func(t *testing.T) {
			trade := ledger.Trade{Wallet: wallet, Quote: ledger.Quote{
				In: ledger.Side{Token: coin, Amount: big.NewInt(1000)}, Out: ledger.Side{Amount: big.NewInt(9900)}, FeeBps: c.feeBps,
				MaxIn: big.NewInt(1000), MinOut: big.NewInt(9000), Route: []ledger.Leg{{Pool: pool, Hook: hook, In: coin, Out: c.pairedTo}},
			}}
			f := evidence{logs: c.logs, contracts: contracts, etherGained: c.gained}.measure(trade, ledger.Fill{Status: ledger.Success})
			assert.Equal(t, []any{int64(1000), c.out, c.estimated}, []any{f.AmountIn.Int64(), f.AmountOut.Int64(), f.Estimated})
			if c.take == nil {
				assert.Nil(t, f.HookTakeBps)
			} else {
				assert.InDelta(t, *c.take, *f.HookTakeBps, 1.01, "a wei is a basis point here")
			}
			assert.Equal(t, ledger.Reverted, evidence{contracts: contracts}.measure(trade, f).Status, "a smart wallet hid the failure")
		})
	}
}

func TestARefundsFeesAreNoTake(t *testing.T) {
	other, otherPool := common.Address{0xfe}, common.Hash{4}
	swapped := func(pool common.Hash, ether, token int64) log {
		return log{manager, []common.Hash{uniswap.TopicSwap, pool, topicOf(router)}, append(word(ether), word(token)...)}
	}
	trade := ledger.Trade{Wallet: wallet, Quote: ledger.Quote{In: ledger.Side{Token: other}, Out: ledger.Side{Token: coin}, Route: []ledger.Leg{
		{Pool: otherPool, In: other, Out: ether}, {Pool: pool, Hook: hook, In: ether, Out: coin}, {Pool: otherPool, In: ether, Out: other},
	}}}
	// The first pool charges 1% each way, and a tenth of the input is slack.
	e := evidence{contracts: contracts, logs: []log{swapped(otherPool, 99_000, -100_000), swapped(pool, -89_000, 50_000), swapped(otherPool, -10_000, 9900)}}
	for got, take := range map[int64]float64{50_000: 0, 49_000: 200} {
		fill := ledger.Fill{AmountIn: big.NewInt(90_100), AmountOut: big.NewInt(got)}
		assert.InDelta(t, take, *e.take(trade, e.swaps(trade.Route), fill), 0.001)
	}
}

func TestTradesThatShareATransactionAndAPoolAreNotSummed(t *testing.T) {
	trade := ledger.Trade{Wallet: wallet, Quote: ledger.Quote{
		In: ledger.Side{Token: coin, Amount: big.NewInt(1000)}, Out: ledger.Side{Amount: big.NewInt(9900)}, Route: []ledger.Leg{{Pool: pool, In: coin}},
	}}
	f := evidence{logs: []log{sold(router, 1000, 9950), sold(router, 500, 4900)}, contracts: contracts, shared: true}.measure(trade, ledger.Fill{})
	assert.Equal(t, []any{int64(1000), int64(9900), true}, []any{f.AmountIn.Int64(), f.AmountOut.Int64(), f.Estimated})
}

func TestWhichTradeATransactionFills(t *testing.T) {
	trade := func(id int64, calldata byte, fills ...ledger.Fill) ledger.Trade {
		return ledger.Trade{ID: id, Wallet: wallet, Calldata: []byte{calldata}, Fills: fills, Quote: ledger.Quote{Block: 5}}
	}
	ids := func(tx transaction, carried ...ledger.Trade) (ids []int64) {
		for _, t := range match(carried, &tx, router) {
			ids = append(ids, t.ID)
		}
		return ids
	}
	direct, filled := transaction{Hash: common.Hash{9}, From: wallet, To: router}, ledger.Fill{TxHash: common.Hash{8}, Status: ledger.Success}
	assert.Equal(t, []int64{1}, ids(direct, trade(2, 'a', filled), trade(1, 'a')))
	assert.Equal(t, []int64{1}, ids(direct, trade(2, 'a'), trade(1, 'a', ledger.Fill{TxHash: direct.Hash})))
	assert.Equal(t, []int64{2, 1}, ids(transaction{From: hook, To: wallet}, trade(2, 'a'), trade(1, 'b')), "a smart wallet's batch")
	assert.Empty(t, ids(transaction{From: hook, To: router}, trade(1, 'a')), "another wallet paid")
	assert.Empty(t, ids(transaction{From: hook, To: coin}, trade(1, 'a')), "a stranger's contract ran a copy")
	assert.Equal(t, []int64{1}, ids(transaction{From: hook, To: coin, Input: wallet[:]}, trade(1, 'a')), "through an entry point")
	direct.receipt = &receipt{BlockNumber: 5}
	assert.Empty(t, ids(direct, trade(1, 'a')), "it was mined before the build")
}
