package indexer_test

import (
	"testing"

	"github.com/hookline/hookline/indexer"
	"github.com/hookline/hookline/internal/testkit/fakechain"
)

// BenchmarkBackfill is for profiles. The comparisons are in bench/indexer.
func BenchmarkBackfill(b *testing.B) {
	c := fakechain.New(fakechain.Config{Blocks: 440_000, Pools: 50_000, Swaps: 1_000_000})
	var logs uint64
	for b.Loop() {
		r := newRig(b, c, fakechain.Official())
		r.opts = indexer.Options{}
		x := r.indexer()
		if err := x.Once(b.Context()); err != nil {
			b.Fatal(err)
		}
		logs += x.Stats().Logs
	}
	b.ReportMetric(float64(logs)/b.Elapsed().Seconds(), "logs/s")
}
