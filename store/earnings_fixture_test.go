package store_test

import (
	"fmt"
	"math/big"
	"strconv"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/internal/index/fills"
	"github.com/hookline/hookline/internal/index/ingest"
	"github.com/hookline/hookline/uniswap"
)

var (
	takesOutput = common.HexToAddress("0xd000000000000000000000000000000000000044")
	takesInput  = common.HexToAddress("0xd000000000000000000000000000000000000088")
	router      = common.Address{0x11}
)

// trade is a swap in a pool of meme and USDG, which trade one for one, with all that the chain knows of it.
type trade struct {
	pool           uniswap.Pool
	block          uint64
	index          uint32
	usd            float64
	sell           bool
	take           float64
	fee            uint32
	sender, caller common.Address
	own, worse     bool
	filledByHook   bool
}

// amounts are what the trader paid and got, and what the hook kept of each.
func (t trade) amounts() (in, out, keptIn, keptOut int64) {
	in = int64(t.usd * 1e6)
	kept := int64(float64(in) * t.take)
	if t.pool.Key.Hooks == takesInput {
		return in, in - kept, kept, 0
	}
	return in, in - kept, 0, kept
}

func (t trade) keptUSD() float64 { return t.usd * t.take }

func (t trade) log() ingest.Swap {
	in, out, keptIn, keptOut := t.amounts()
	amount0, amount1 := keptIn-in, out+keptOut
	if t.filledByHook {
		amount0, amount1 = 0, 0
	} else if !t.sell {
		amount0, amount1 = amount1, amount0
	}
	s := swap(t.pool, t.block, fmt.Sprint(amount0), fmt.Sprint(amount1), deep)
	s.Index, s.Sender, s.Fee = t.index, t.sender, t.fee
	return s
}

func (t trade) fill() fills.Fill {
	in, out, keptIn, keptOut := t.amounts()
	o := origin(t.block, t.index)
	f := fills.Fill{
		Block: o.Block, LogIndex: o.Index, Time: o.Time, TxHash: o.TxHash, PoolID: t.pool.ID(), Sender: t.sender, Caller: t.caller, Fee: t.fee, Verdict: fills.AsQuoted,
		Trade: &fills.Trade{Key: t.pool.Key, ZeroForOne: t.sell, In: big.NewInt(in), Out: big.NewInt(out)},
	}
	if !t.filledByHook {
		f.Trade.Take = &fills.Take{In: big.NewInt(keptIn), Out: big.NewInt(keptOut), Fraction: t.take}
	}
	if t.worse {
		f.Verdict = fills.Worse
	}
	if t.own {
		f.MadeBy, f.Verdict = t.pool.Key.Hooks, ""
	}
	return f
}

// trade indexes the blocks up to a head, which hold these trades and the creation of their pool.
func (x testIndex) trade(head uint64, trades ...trade) {
	logs := []any{created(trades[0].pool, 1)}
	for _, t := range trades {
		logs = append(logs, t.log())
	}
	x.advance(0, head, logs...)
}

func (x testIndex) audit(trades ...trade) {
	var audited []fills.Fill
	for _, t := range trades {
		audited = append(audited, t.fill())
	}
	require.NoError(x.t, fills.In(x.Store).Save(x.t.Context(), audited))
	x.apply()
}

// judge takes the take that a probe found, or its lowest and highest.
func (x testIndex) judge(pool uniswap.Pool, block uint64, verdict string, takeBps ...int) {
	x.exec(`INSERT OR REPLACE INTO pool_verdicts (pool_id, hook, block, time, verdict, take_bps, detail, evidence) VALUES (?, ?, ?, ?, ?, ?, '', json_object('leastTakeBps', ?))`,
		pool.String(), pool.Key.Hooks[:], block, genesis+block, verdict, takeBps[len(takeBps)-1], takeBps[0])
}

func (x testIndex) exec(statement string, args ...any) {
	require.NoError(x.t, (*index.File)(x.Store).Update(x.t.Context(), "write", func(t *index.Txn) { t.Exec(statement, args...) }))
	x.apply()
}

func (x testIndex) number(query string) float64 {
	n, err := strconv.ParseFloat(x.rows(query)[0], 64)
	require.NoError(x.t, err, query)
	return n
}

// ranked reads columns of the only hook's ranking.
func (x testIndex) ranked(span, columns string) string {
	return x.rows(`SELECT ` + columns + ` FROM v_hook_ranks WHERE span = '` + span + `'`)[0]
}
