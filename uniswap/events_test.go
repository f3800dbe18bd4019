package uniswap_test

import (
	"math/big"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/math"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/uniswap"
)

func words(values ...int64) (data []byte) {
	for _, v := range values {
		data = append(data, math.U256Bytes(big.NewInt(v))...)
	}
	return data
}

func swapLog() *chain.Log {
	return &chain.Log{
		Topics: []common.Hash{uniswap.TopicSwap, {1}, common.BytesToHash(nvda[:])},
		Data:   words(-5, 7, 1<<62, 99, -200_000, 3000),
	}
}

func TestEventsOfTheRealContracts(t *testing.T) {
	c := localChain(t)
	head, err := c.Head(t.Context())
	require.NoError(t, err)
	position := devnet.Position{TickLower: -300_000, TickUpper: 600, Liquidity: big.NewInt(1e15)}
	spec := devnet.PoolSpec{A: c.Tokens["WETH"], B: c.Tokens["USDG"], Fee: 3000, Positions: []devnet.Position{position}}
	v3Spec := spec
	v3Spec.Protocol = uniswap.V3
	pools, err := c.NewPools(t.Context(), spec, v3Spec)
	require.NoError(t, err)
	out, err := c.Swap(t.Context(), pools[0], true, big.NewInt(1e15))
	require.NoError(t, err)

	latest := func(topic common.Hash) *chain.Log {
		var logs []types.Log
		filter := map[string]any{"fromBlock": "0x" + head.Number.Text(16), "topics": []common.Hash{topic}}
		require.NoError(t, c.RPC(t.Context(), &logs, "eth_getLogs", filter))
		require.NotEmpty(t, logs)
		return &chain.Log{Topics: logs[len(logs)-1].Topics, Data: logs[len(logs)-1].Data}
	}
	v4, err := uniswap.ParseInitialize(latest(uniswap.TopicInitialize))
	require.NoError(t, err)
	v3, err := uniswap.ParsePoolCreated(latest(uniswap.TopicPoolCreated))
	require.NoError(t, err)
	assert.Equal(t, pools, []uniswap.Pool{v4, v3})

	change, err := uniswap.ParseModifyLiquidity(latest(uniswap.TopicModifyLiquidity))
	require.NoError(t, err)
	assert.Equal(t, v4.ID(), change.PoolID)
	assert.Equal(t, position, devnet.Position{TickLower: change.TickLower, TickUpper: change.TickUpper, Liquidity: change.Delta})

	swap, err := uniswap.ParseSwap(latest(uniswap.TopicSwap))
	require.NoError(t, err)
	state := readState(t, c, v4, nil)
	assert.Equal(t, uniswap.Swap{
		PoolID: v4.ID(), Sender: change.Sender, Amount0: int128(big.NewInt(-1e15)), Amount1: int128(out),
		SqrtPriceX96: state.SqrtPriceX96, Liquidity: state.Liquidity, Tick: state.Tick, Fee: 3000,
	}, swap)
}

func TestMalformedSwapsAreRefused(t *testing.T) {
	for name, spoil := range map[string]func(*chain.Log){
		"no topics":       func(l *chain.Log) { l.Topics = nil },
		"another event":   func(l *chain.Log) { l.Topics[0] = uniswap.TopicModifyLiquidity },
		"a missing topic": func(l *chain.Log) { l.Topics = l.Topics[:2] },
		"short data":      func(l *chain.Log) { l.Data = l.Data[:191] },
		"long data":       func(l *chain.Log) { l.Data = append(l.Data, 0) },
		"a wide sender":   func(l *chain.Log) { l.Topics[2][11] = 1 },
		"a wide amount":   func(l *chain.Log) { l.Data[32+16] = 0x80 },
		"a wide price":    func(l *chain.Log) { l.Data[64+11] = 1 },
		"a wide tick":     func(l *chain.Log) { l.Data[128+29] = 0x7f },
		"a wide fee":      func(l *chain.Log) { l.Data[160+28] = 1 },
	} {
		log := swapLog()
		spoil(log)
		_, err := uniswap.ParseSwap(log)
		assert.ErrorContains(t, err, "is not a valid Swap", name)
	}
}

func TestInitializeMustMatchItsID(t *testing.T) {
	key := uniswap.PoolKey{Currency1: usdg, Fee: 100, TickSpacing: 1}
	_, err := uniswap.ParseInitialize(&chain.Log{
		Topics: []common.Hash{uniswap.TopicInitialize, key.ID(), {}, common.BytesToHash(usdg[:])},
		Data:   words(500, 1, 0, 1<<62, 0),
	})
	assert.ErrorContains(t, err, "not the hash of the key")
}

func TestParseSwapDoesNotAllocate(t *testing.T) {
	log := swapLog()
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		if swap, _ := uniswap.ParseSwap(log); swap.Tick != -200_000 {
			t.Fail()
		}
	}))
}

func FuzzEvents(f *testing.F) {
	f.Add(words(1, 2), swapLog().Data)
	f.Add(words(1, 2), words(-60, 60, -5, 0))
	f.Add(words(1, 2, 500), words(10, 3))
	f.Add(words(1, 0, 2), words(500, 10, 0, 1<<62, 0))
	f.Fuzz(func(t *testing.T, topics, data []byte) {
		log := func(first common.Hash) *chain.Log {
			l := &chain.Log{Topics: []common.Hash{first}, Data: data}
			for topic := range slices.Chunk(topics, 32) {
				l.Topics = append(l.Topics, common.BytesToHash(topic))
			}
			return l
		}
		// Whatever is accepted must have lost nothing.
		if s, err := uniswap.ParseSwap(log(uniswap.TopicSwap)); err == nil {
			again := devnet.Calldata("", s.Amount0.Big(), s.Amount1.Big(), s.SqrtPriceX96.ToBig(), s.Liquidity.ToBig(), s.Tick, s.Fee)
			assert.Equal(t, data, again[4:])
		}
		if m, err := uniswap.ParseModifyLiquidity(log(uniswap.TopicModifyLiquidity)); err == nil {
			assert.Equal(t, data, devnet.Calldata("", m.TickLower, m.TickUpper, m.Delta, m.Salt)[4:])
		}
		if p, err := uniswap.ParsePoolCreated(log(uniswap.TopicPoolCreated)); err == nil {
			assert.Equal(t, data, devnet.Calldata("", p.Key.TickSpacing, p.Address)[4:])
		}
		if p, err := uniswap.ParseInitialize(log(uniswap.TopicInitialize)); err == nil {
			assert.Equal(t, common.BytesToHash(topics[:32]), p.ID())
		}
	})
}

// BenchmarkParseSwap is the reason that swaps, nearly all of a backfill's logs, are not read by accounts/abi.
func BenchmarkParseSwap(b *testing.B) {
	log := swapLog()
	b.Run("ours", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if _, err := uniswap.ParseSwap(log); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("accounts/abi", func(b *testing.B) {
		var fields abi.Arguments
		for _, name := range []string{"int128", "int128", "uint160", "uint128", "int24", "uint24"} {
			kind, err := abi.NewType(name, "", nil)
			require.NoError(b, err)
			fields = append(fields, abi.Argument{Type: kind})
		}
		b.ReportAllocs()
		for b.Loop() {
			if _, err := fields.Unpack(log.Data); err != nil {
				b.Fatal(err)
			}
		}
	})
}
