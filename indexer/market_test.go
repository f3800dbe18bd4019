package indexer_test

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"slices"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/indexer"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/internal/testkit/indextest"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// market asks Uniswap's own contracts for what the index works out from logs and storage.
type market struct {
	*testing.T
	*devnet.Chain
}

func (m market) word(to common.Address, n int, signature string, args ...any) float64 {
	out, err := m.Call(m.Context(), to, signature, args...)
	require.NoError(m, err)
	f, _ := new(big.Int).SetBytes(out[32*n:][:32]).Float64()
	return f
}

func (m market) price(pool uniswap.Pool, tokens [2]devnet.Token) float64 {
	var root float64
	if pool.Protocol == uniswap.V3 {
		root = m.word(pool.Address, 0, "slot0()")
	} else {
		root = m.word(m.Profile.Contracts.StateView.Address, 0, "getSlot0(bytes32)", pool.ID())
	}
	return root * root / 0x1p192 * math.Pow10(int(tokens[0].Decimals)-int(tokens[1].Decimals))
}

// money returns, in whole tokens, a pool's balances and the protocol's fees among
// them. The token is in no other v4 pool, nor is USDG.
func (m market) money(pool uniswap.Pool, tokens [2]devnet.Token) (held, protocol [2]float64) {
	for i, token := range tokens {
		manager, unit := m.Profile.Contracts.PoolManager.Address, math.Pow10(int(token.Decimals))
		if pool.Protocol == uniswap.V3 {
			held[i], protocol[i] = m.word(token.Address, 0, "balanceOf(address)", pool.Address)/unit, m.word(pool.Address, i, "protocolFees()")/unit
		} else {
			held[i], protocol[i] = m.word(token.Address, 0, "balanceOf(address)", manager)/unit, m.word(manager, 0, "protocolFeesAccrued(address)", token.Address)/unit
		}
	}
	return held, protocol
}

func TestCandlesAndValuesMatchTheChainsState(t *testing.T) {
	c := devnettest.Start(t, devnet.Options{Bare: true})
	m, ctx, usdg := market{t, c}, t.Context(), c.Tokens["USDG"]
	client, err := chain.NewClient(c.Profile, chain.Options{Timeout: time.Minute})
	require.NoError(t, err)
	index, err := store.Open(ctx, t.TempDir()+"/index.db", c.Profile)
	require.NoError(t, err)
	defer index.Close()
	x, err := indexer.New(client, c.Profile, index, indexer.Options{Poll: 20 * time.Millisecond, History: time.Hour})
	require.NoError(t, err)
	numbers := func(query string, args ...any) []float64 {
		row := make([]float64, 4)
		_, err := fmt.Sscan(indextest.Rows(t, index.Path(), query, args...)[0], &row[0], &row[1], &row[2], &row[3])
		require.NoError(t, err, query)
		return row
	}

	for protocol, protocolFee := range map[uniswap.Protocol]uint32{uniswap.V3: 4, uniswap.V4: 1000} {
		// The token is currency0 in v3, and currency1 in v4.
		side := int(protocol - uniswap.V3)
		coin, err := c.NewToken(ctx, devnet.Token{Address: common.Address{byte(1 + 254*side), 19: 7}, Symbol: "COIN", Decimals: 9, USD: 0.02})
		require.NoError(t, err)
		tokens := [2]devnet.Token{usdg, usdg}
		tokens[side] = coin
		pool, err := c.NewPool(ctx, devnet.PoolSpec{Protocol: protocol, A: coin, B: usdg, Fee: 3000, DepthUSD: 1e6})
		require.NoError(t, err)
		require.NoError(t, c.SetProtocolFee(ctx, pool, protocolFee, protocolFee))
		head, err := c.Head(ctx)
		require.NoError(t, err)
		require.NoError(t, c.Advance(ctx, time.Duration(3700-head.Time%3600)*time.Second))

		var prices []float64
		var feesUSD float64
		for i, usd := range []float64{1000, 90_000, 60_000, 500} { // the large ones cross ticks
			paid := tokens[i/2]
			_, err := c.Swap(ctx, pool, i/2 == 0, paid.Worth(usd))
			require.NoError(t, err)
			prices, feesUSD = append(prices, m.price(pool, tokens)), feesUSD+usd*0.003
		}
		require.NoError(t, x.Once(ctx))

		want := []float64{prices[0], max(prices[0], prices[3]), prices[1], prices[3]}
		const candle = `SELECT open, high, low, close FROM `
		assert.InEpsilonSlice(t, want, numbers(candle+`v_pool_days WHERE pool_id = ?`, pool.String()), 1e-9)
		trade := numbers(`SELECT price, amount0, amount1, usd FROM v_trades WHERE pool_id = ? ORDER BY block_number`, pool.String())
		assert.InEpsilon(t, prices[0], trade[0], 1e-9)
		assert.Equal(t, tokens[0].Worth(1000).String(), fmt.Sprintf("%.0f", -trade[1]), "the trader paid currency0")
		assert.InEpsilon(t, 1000, trade[3], 0.01)

		coinUSD := math.Pow(prices[3], float64(1-2*side))
		candles, err := index.TokenCandles(ctx, coin.Address, 0)
		require.NoError(t, err)
		require.Len(t, candles, 1)
		assert.InEpsilon(t, coinUSD, candles[0].Close, 1e-9)

		held, protocolFees := m.money(pool, tokens)
		value := func(amounts [2]float64) float64 { return amounts[side]*coinUSD + amounts[1-side] }
		got, tvl := numbers(`SELECT tvl_usd, lp_fees_usd_24h, fee_apr_pct, swaps_24h FROM v_pools WHERE pool_id = ?`, pool.String()), value(held)
		if protocol == uniswap.V3 {
			feesUSD -= value(protocolFees)
		} else {
			tvl -= feesUSD + value(protocolFees) // which are no part of any position
		}
		assert.InEpsilon(t, tvl, got[0], 2e-5, protocol)
		assert.InEpsilon(t, feesUSD, got[1], 0.02, protocol)
		assert.InEpsilon(t, 100*365*feesUSD/tvl, got[2], 0.02)

		require.NoError(t, c.AddLiquidity(ctx, pool, devnet.Position{TickLower: -600_000, TickUpper: 600_000, Liquidity: big.NewInt(1e14)}))
		require.NoError(t, x.Once(ctx))
		deposited, _ := m.money(pool, tokens)
		got = numbers(`SELECT tvl_usd, 0, 0, 0 FROM v_pools WHERE pool_id = ?`, pool.String())
		assert.InEpsilon(t, value(deposited)-value(held), got[0]-tvl, 1e-3, "a deposit with no swap after it")

		require.NoError(t, c.Advance(ctx, 3*time.Hour))
		require.NoError(t, x.Once(ctx))
		assert.Empty(t, indextest.Rows(t, index.Path(), `SELECT * FROM v_trades`))
		assert.InEpsilonSlice(t, want, numbers(candle+`v_pool_hours WHERE pool_id = ?`, pool.String()), 1e-9)
	}
}

func TestAFeedBoundsWhatPoolsSay(t *testing.T) {
	feed := chain.Robinhood().Contracts.Permit2.Address // it needs an address with code
	r := newRig(t, fakechain.New(fakechain.Config{Blocks: 3000, Pools: 20, Swaps: 300, Call: func(to common.Address, data []byte, _ uint64) []byte {
		word := func(n int64) []byte { return common.BigToHash(big.NewInt(n)).Bytes() }
		switch {
		case to != feed:
			return nil
		case bytes.Equal(data, devnet.Calldata("decimals()")):
			return word(8)
		}
		return slices.Concat(word(1), word(30e8), word(0), word(1_798_000_000), word(1))
	}}), fakechain.Faults{})
	profile, stock := r.chain.Profile(), r.chain.Stocks()[0].Address // which trades at $180
	profile.PriceFeeds = map[common.Address]common.Address{stock: feed}
	x, err := indexer.New(fakechain.Connect(profile, chain.Options{}, r.server), profile, r.index, r.opts)
	require.NoError(t, err)
	require.NoError(t, x.Once(t.Context()))
	assert.Equal(t, []string{"30"}, r.rows(`SELECT DISTINCT round(price_usd, 6) FROM v_prices WHERE token = ?`, text.Hex(stock)))
}
