package ingest

import (
	"cmp"
	"context"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/store"
)

// Mismatch is a log on which the index and a batch disagree.
type Mismatch struct {
	Block uint64
	// Surplus is true for a row that only the index has, and false for a log
	// that only the batch has. A row with wrong content is one of each.
	Surplus bool
}

// fact is a log of any kind, in a form that compares with ==.
type fact struct {
	block, index uint64
	pool         string
	txHash       common.Hash
	sender       common.Address
	numbers      [2]int64
	amounts      [2]amount
}

// Compare lists, in block order, what applying a batch would change. Times are
// estimates, and are not compared.
func (s Index) Compare(ctx context.Context, b *Batch) ([]Mismatch, error) {
	var stored, logged []fact
	if err := s.file().View(ctx, func(t *index.Txn) { stored, logged = storedFacts(t, b), b.facts(t) }); err != nil {
		return nil, err
	}
	balance := map[fact]int{}
	for _, f := range stored {
		balance[f]++
	}
	for _, f := range logged {
		balance[f]--
	}
	var found []Mismatch
	for f, n := range balance {
		if n != 0 {
			found = append(found, Mismatch{Block: f.block, Surplus: n > 0})
		}
	}
	slices.SortFunc(found, func(a, b Mismatch) int { return cmp.Compare(a.Block, b.Block) })
	return found, nil
}

func (b *Batch) facts(t *index.Txn) (facts []fact) {
	for _, p := range b.Pools {
		facts = append(facts, fact{block: p.Block, pool: p.String(), numbers: [2]int64{int64(p.Key.Fee), int64(p.Key.TickSpacing)}})
	}
	for _, s := range b.Swaps {
		facts = append(facts, fact{
			s.Block, uint64(s.Index), s.PoolID.Hex(), s.TxHash, s.Sender, [2]int64{int64(s.Fee)}, [2]amount{fromInt128(s.Amount0), fromInt128(s.Amount1)},
		})
	}
	pools := v3Pools{}
	for _, s := range b.V3Swaps {
		if pools.find(t, s.Pool).id != 0 {
			facts = append(facts, fact{s.Block, uint64(s.Index), text.Hex(s.Pool), s.TxHash, s.Sender, [2]int64{}, [2]amount{{s.Amount0}, {s.Amount1}}})
		}
	}
	for _, c := range b.Changes {
		facts = append(facts, fact{
			c.Block, uint64(c.Index), c.PoolID.Hex(), c.TxHash, c.Sender, [2]int64{int64(c.TickLower), int64(c.TickUpper)}, [2]amount{fromBig(c.Delta)},
		})
	}
	return facts
}

func storedFacts(t *index.Txn, b *Batch) []fact {
	return index.Rows(t, func(f *fact) []any {
		return []any{
			&f.block, &f.index, &f.pool, &f.txHash, index.HexAddress(&f.sender),
			&f.numbers[0], &f.numbers[1], &f.amounts[0], &f.amounts[1],
		}
	}, `
		SELECT created_block, 0, pool_id, zeroblob(32), NULL, fee, tick_spacing, 0, 0
		FROM pools WHERE created_block BETWEEN ?1 AND ?2 AND iif(protocol = 3, ?3, ?4)
		UNION ALL
		SELECT block, log_index, (SELECT pool_id FROM pools WHERE id = pool), tx_hash, (SELECT address FROM senders WHERE id = sender),
			fee, 0, amount0, amount1
		FROM swaps WHERE ?5 AND block BETWEEN ?1 AND ?2
		UNION ALL
		SELECT block, log_index, (SELECT pool_id FROM pools WHERE id = pool), tx_hash, (SELECT address FROM senders WHERE id = sender),
			0, 0, amount0, amount1
		FROM v3_swaps WHERE ?6 AND block BETWEEN ?1 AND ?2
		UNION ALL
		SELECT block, log_index, (SELECT pool_id FROM pools WHERE id = pool), tx_hash, (SELECT address FROM senders WHERE id = sender),
			tick_lower, tick_upper, delta, 0
		FROM liquidity_changes WHERE ?5 AND block BETWEEN ?1 AND ?2`,
		b.From, b.To, b.holds(store.V3Pools), b.holds(store.V4Pools), b.holds(store.Swaps), b.holds(store.V3Swaps))
}
