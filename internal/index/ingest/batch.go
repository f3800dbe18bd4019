package ingest

import (
	"context"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// Batch is everything that happened in a range of blocks, for some streams.
type Batch struct {
	store.Range
	// Streams are those that the batch is complete for: any of
	// store.LogStreams, or Provisional alone, which stands for all of them, or
	// SwapPrices alone.
	Streams []store.Stream
	Pools   []NewPool
	Swaps   []Swap
	// V3Swaps may be of any contract. Only those of known v3 pools are stored.
	V3Swaps []V3Swap
	Changes []LiquidityChange
	// Blocks are those that have logs, in order. A provisional batch's are kept
	// as its witnesses.
	Blocks []BlockID
	// Head, if set, is the chain's newest block, and becomes the index's.
	Head *chain.Header
}

// BlockID names a block on one branch of the chain.
type BlockID struct {
	Number uint64
	Hash   common.Hash
}

// Origin says where a log stands in the chain.
type Origin struct {
	Block  uint64
	Index  uint32
	Time   uint64
	TxHash common.Hash
}

// NewPool is a pool and the block that created it, or 0 if that is not known.
type NewPool struct {
	uniswap.Pool
	Block uint64
}

// Swap is a Swap log.
type Swap struct {
	Origin
	uniswap.Swap
}

// V3Swap is a log in the form of a v3 pool's Swap.
type V3Swap struct {
	Origin
	uniswap.V3Swap
}

// LiquidityChange is a ModifyLiquidity log.
type LiquidityChange struct {
	Origin
	uniswap.ModifyLiquidity
}

func (b *Batch) holds(stream store.Stream) bool {
	return slices.Contains(b.Streams, stream) || slices.Contains(b.Streams, store.Provisional)
}

// Apply makes the index agree with each batch over its range: rows that it
// lacks are added and rows that the batch lacks are removed, so applying a
// batch twice changes nothing. Rows, rollups and coverage commit together.
func (s Index) Apply(ctx context.Context, batches ...*Batch) error {
	return s.file().Update(ctx, "store logs", func(t *index.Txn) {
		w := newWriter(t)
		for _, b := range batches {
			w.apply(b)
		}
		w.finish()
	})
}

// writer changes rows, and gathers what that does to the aggregates so that
// each is written once per transaction.
type writer struct {
	*index.Txn
	covered store.Coverage
	rollup  rollup
	counts  poolCounts
}

func newWriter(t *index.Txn) *writer {
	return &writer{Txn: t, covered: readCoverage(t), rollup: newRollup(), counts: newPoolCounts()}
}

func (w *writer) apply(b *Batch) {
	if b.holds(store.V3Pools) {
		w.replacePools(uniswap.V3, b.Range, b.Pools)
	}
	if b.holds(store.V4Pools) {
		w.replacePools(uniswap.V4, b.Range, b.Pools)
	}
	if b.holds(store.Swaps) {
		w.replaceSwaps(v4Swaps, b.Range, w.v4Rows(b.Swaps))
		w.replaceChanges(b.Range, b.Changes)
	}
	if b.holds(store.V3Swaps) {
		w.replaceSwaps(v3Swaps, b.Range, w.v3Rows(b.V3Swaps))
	}
	if slices.Contains(b.Streams, store.SwapPrices) {
		w.fillPrices(b.Swaps)
	}
	w.cover(b)
	if b.Head != nil {
		now := time.Now().Unix()
		w.Exec(`INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?)`, b.Head.Number, b.Head.Hash[:], b.Head.Time)
		w.Exec(`UPDATE meta SET head_block = ?, head_time = ?, checked_at = ?, advanced_at = ?`, b.Head.Number, b.Head.Time, now, now)
	}
}

func (w *writer) cover(b *Batch) {
	if b.holds(store.V3Pools) && b.holds(store.V4Pools) && b.holds(store.Swaps) {
		w.Exec(`DELETE FROM witnesses WHERE block BETWEEN ? AND ?`, b.From, b.To)
		w.covered[store.Provisional] = w.covered[store.Provisional].Without(b.Range)
	}
	if slices.Contains(b.Streams, store.Provisional) {
		for _, block := range b.Blocks {
			// A fork's swap is no witness: a query by address leaves it out.
			w.Exec(`
				INSERT INTO witnesses SELECT ?1, ?2 WHERE EXISTS (
					SELECT 1 FROM swaps WHERE block = ?1 UNION ALL SELECT 1 FROM v3_swaps WHERE block = ?1
					UNION ALL SELECT 1 FROM liquidity_changes WHERE block = ?1 UNION ALL SELECT 1 FROM pools WHERE created_block = ?1)`,
				block.Number, block.Hash[:])
		}
	}
	for _, stream := range b.Streams {
		switch stream {
		case store.SwapPrices:
			w.covered[stream] = w.covered[stream].Without(b.Range)
		case store.Swaps:
			w.coverSwaps(v4Swaps, b.Range)
			// One checkpoint in each settled stretch is enough to find a deep fork.
			w.Exec(`DELETE FROM checkpoints WHERE block >= ?1 AND block < (SELECT max(block) FROM checkpoints WHERE block <= ?2)`, b.From, b.To)
		case store.V3Swaps:
			// A swap of a pool that is not known yet was taken for a fork's.
			for _, r := range w.covered.V3PoolsKnown(uint64(w.Number(`SELECT start_block FROM meta`))).Within(b.From, b.To) {
				w.coverSwaps(v3Swaps, r)
			}
		default:
			w.covered[stream] = union(w.covered[stream], b.Range)
		}
	}
}

func (w *writer) coverSwaps(table swapTable, r store.Range) {
	w.covered[table.raw], w.covered[table.counted] = union(w.covered[table.raw], r), union(w.covered[table.counted], r)
}

func (w *writer) finish() {
	w.saveRollup()
	w.savePoolCounts()
	saveCoverage(w.Txn, w.covered)
}
