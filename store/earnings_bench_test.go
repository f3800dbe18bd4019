package store_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/ethereum/go-ethereum/common"
)

// BenchmarkRank ranks after each second's swaps, at mainnet's 80,000 swaps and 5,000 pools an hour.
// Pools without a verdict show what that costs without earnings.
func BenchmarkRank(b *testing.B) {
	const pools, perSecond = 5000, 22
	for _, verdicts := range []string{"none", "all"} {
		b.Run("verdicts="+verdicts, func(b *testing.B) {
			x, dice, head := newIndex(b), rand.New(rand.NewPCG(1, 1)), uint64(hour+hour/2)
			inPool := func(n int64) trade {
				return trade{pool: v4(common.BigToAddress(big.NewInt(n)), usdg, 3000, takesOutput), usd: 100, take: 0.01, fee: 3000, sell: dice.IntN(2) == 0}
			}
			swaps := func(block uint64) (logs []any) {
				for i := range uint32(perSecond) {
					t := inPool(int64(math.Pow(pools, dice.Float64())))
					t.block, t.index = block, i
					logs = append(logs, t.log())
				}
				return logs
			}
			var logs []any
			for n := range int64(pools) {
				logs = append(logs, created(inPool(n+1).pool, 1))
			}
			for block := range head {
				logs = append(logs, swaps(block+1)...)
			}
			x.advance(0, head, logs...)
			if verdicts == "all" {
				x.exec(`INSERT INTO pool_verdicts (pool_id, hook, block, time, verdict, take_bps, detail, evidence)
					SELECT pool_id, ?, 1, ?, 'clean', 100, '', '{}' FROM pools`, takesOutput[:], genesis)
			}
			for b.Loop() {
				head++
				x.advance(head, head, swaps(head)...)
			}
		})
	}
}
