package fills

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
)

// Row is a fill as v_fills shows it.
type Row struct {
	Block, Time     uint64
	TxHash, PoolID  common.Hash
	TakeBps, GapBps *int
	TakeUSD         *float64
	Verdict         Verdict
	Detail          string
}

// Latest lists a hook's newest fills, the worse ones first. A pool, unless nil, narrows the list.
func (s Index) Latest(ctx context.Context, hook common.Address, pool *common.Hash, limit int) ([]Row, error) {
	var only string
	if pool != nil {
		only = pool.Hex()
	}
	newest := func(v Verdict) string {
		return `SELECT * FROM (SELECT block, log_index FROM fills
			WHERE hook = ?1 AND verdict = '` + string(v) + `' AND ?2 IN ('', pool_id) ORDER BY time DESC LIMIT ?3)`
	}
	return index.List(ctx, s.file(), func(r *Row) []any {
		return []any{&r.Block, &r.Time, &r.TxHash, index.HexHash(&r.PoolID), &r.TakeBps, &r.GapBps, &r.TakeUSD, &r.Verdict, &r.Detail}
	}, `
		SELECT block, time, tx_hash, pool_id, CAST(round(take * 10000) AS INTEGER), gap_bps, take_usd, verdict, detail
		FROM (`+newest(Worse)+` UNION ALL `+newest(AsQuoted)+` UNION ALL `+newest(Inconclusive)+`) CROSS JOIN valued_fills USING (block, log_index)
		ORDER BY verdict != 'worse', block DESC, log_index DESC LIMIT ?3`, hook.Bytes(), only, limit)
}
