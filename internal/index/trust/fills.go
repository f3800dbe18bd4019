package trust

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
)

// WorseFill is a settled swap that got less than its trader could have been quoted.
type WorseFill struct {
	Pool, Tx    common.Hash
	Block, Time uint64
	GapBps      int
	Detail      string
}

// WorseFills lists the latest worse fill of each of a hook's pools from a chain time on, newest first.
func (s Index) WorseFills(ctx context.Context, hook common.Address, since uint64) ([]WorseFill, error) {
	fields := func(f *WorseFill) []any {
		return []any{index.HexHash(&f.Pool), &f.Tx, &f.Block, &f.Time, &f.GapBps, &f.Detail}
	}
	return index.List(ctx, s.file(), fields, `
		SELECT pool_id, tx_hash, max(block), time, coalesce(gap_bps, 0), detail FROM fills
		WHERE hook = ? AND verdict = 'worse' AND time >= ? GROUP BY pool_id ORDER BY 3 DESC`, hook.Bytes(), since)
}

// CountFills counts a hook's conclusive audits, and the worse among them.
func (s Index) CountFills(ctx context.Context, hook common.Address) (audited, worse int, err error) {
	_, err = index.List(ctx, s.file(), func(*struct{}) []any { return []any{&audited, &worse} }, `
		SELECT count(*), count(*) FILTER (WHERE verdict = 'worse') FROM fills WHERE hook = ? AND verdict IN ('as_quoted', 'worse')`, hook.Bytes())
	return audited, worse, err
}

// PoolsOutOfStep lists a hook's pools whose verdicts lack a worse fill from a
// chain time on, or rest on one that has aged out or that a reorg undid.
func (s Index) PoolsOutOfStep(ctx context.Context, hook common.Address, since uint64) ([]common.Hash, error) {
	return index.List(ctx, s.file(), poolID, `
		WITH worse AS (SELECT pool_id FROM fills WHERE hook = ?1 AND verdict = 'worse' AND time >= ?2),
			held AS (SELECT pool_id FROM pool_verdicts WHERE hook = ?1 AND verdict = 'cheats' AND evidence ->> 'fill' IS NOT NULL)
		SELECT * FROM (SELECT * FROM worse EXCEPT SELECT * FROM held)
		UNION SELECT * FROM (SELECT * FROM held EXCEPT SELECT * FROM worse)`, hook.Bytes(), since)
}
