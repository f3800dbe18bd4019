package trust

import (
	"context"
	"encoding/json"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
)

// PoolVerdict is the stored judgement of one hooked pool.
type PoolVerdict struct {
	Pool common.Hash
	Hook common.Address
	// Block and Time are those of its latest probe.
	Block, Time uint64
	// Verdict is clean, restricted, cheats or unknown. Detail explains it.
	Verdict, Detail   string
	TakeBps, LPFeeBps *int
	// Due is when to probe it again, if sooner than by routine, and CheckDue when
	// to compare the code that is its own. Zero means never.
	Due, CheckDue uint64
	// Evidence is what package passport derives the rest from.
	Evidence json.RawMessage

	// Trading is true if it had a swap in the last day, and Age counts the seconds
	// from Time to the index's head. They are read, not stored.
	Trading bool
	Age     int64
}

const selectVerdicts = `
	SELECT v.pool_id, v.hook, v.block, v.time, v.verdict, v.detail, v.take_bps, v.lp_fee_bps, coalesce(v.due, 0), coalesce(v.check_due, 0), v.evidence,
		EXISTS (SELECT 1 FROM pools p CROSS JOIN busy_pools b ON b.pool = p.id WHERE p.pool_id = v.pool_id), (SELECT head_time FROM meta) - v.time
	FROM pool_verdicts v `

func (v *PoolVerdict) fields() []any {
	return []any{
		index.HexHash(&v.Pool), &v.Hook, &v.Block, &v.Time, &v.Verdict, &v.Detail, &v.TakeBps, &v.LPFeeBps, &v.Due, &v.CheckDue, (*[]byte)(&v.Evidence),
		&v.Trading, &v.Age,
	}
}

// PoolVerdicts reads several pools in one query, and leaves out those without a verdict.
func (s Index) PoolVerdicts(ctx context.Context, pools ...common.Hash) (map[common.Hash]PoolVerdict, error) {
	rows, err := index.List(ctx, s.file(), (*PoolVerdict).fields,
		selectVerdicts+`WHERE v.pool_id IN (SELECT value FROM json_each(?))`, index.JSONList(pools))
	found := make(map[common.Hash]PoolVerdict, len(rows))
	for _, row := range rows {
		found[row.Pool] = row
	}
	return found, err
}

// LatestPools lists a hook's most recently judged pools, up to limit for each of some verdicts.
func (s Index) LatestPools(ctx context.Context, hook common.Address, limit int, verdicts ...string) (pools []common.Hash, err error) {
	for _, verdict := range verdicts {
		found, err := index.List(ctx, s.file(), poolID,
			`SELECT pool_id FROM pool_verdicts WHERE hook = ? AND verdict = ? ORDER BY time DESC LIMIT ?`, hook.Bytes(), verdict, limit)
		if err != nil {
			return nil, err
		}
		pools = append(pools, found...)
	}
	return pools, nil
}

// ChangedPools lists a hook's pools whose own code has changed.
func (s Index) ChangedPools(ctx context.Context, hook common.Address) ([]common.Hash, error) {
	return index.List(ctx, s.file(), poolID,
		`SELECT pool_id FROM pool_verdicts WHERE hook = ? AND verdict IN ('unknown', 'cheats') AND evidence ->> 'changed' IS NOT NULL`, hook.Bytes())
}

func poolID(id *common.Hash) []any { return []any{index.HexHash(id)} }

// CountVerdicts counts a hook's pools by verdict.
func (s Index) CountVerdicts(ctx context.Context, hook common.Address) (map[string]int, error) {
	type count struct {
		verdict string
		pools   int
	}
	rows, err := index.List(ctx, s.file(), func(c *count) []any { return []any{&c.verdict, &c.pools} },
		`SELECT verdict, count(*) FROM pool_verdicts WHERE hook = ? GROUP BY verdict`, hook.Bytes())
	counts := map[string]int{}
	for _, row := range rows {
		counts[row.verdict] = row.pools
	}
	return counts, err
}

// PoolChecksDue lists the pools whose own code is due for a comparison, the longest due first.
func (s Index) PoolChecksDue(ctx context.Context, now uint64, limit int) ([]PoolVerdict, error) {
	return index.List(ctx, s.file(), (*PoolVerdict).fields, selectVerdicts+`WHERE v.check_due <= ? ORDER BY v.check_due LIMIT ?`, now, limit)
}

// ReschedulePoolChecks sets the CheckDue of pools.
func (s Index) ReschedulePoolChecks(ctx context.Context, next map[common.Hash]uint64) error {
	return s.file().Update(ctx, "schedule work on pools", func(t *index.Txn) {
		for pool, at := range next {
			t.Exec(`UPDATE pool_verdicts SET check_due = nullif(?, 0) WHERE pool_id = ?`, at, pool.Hex())
		}
	})
}

func savePoolVerdict(t *index.Txn, v PoolVerdict) {
	t.Exec(`INSERT OR REPLACE INTO pool_verdicts VALUES (?, ?, ?, ?, ?, nullif(?, 0), nullif(?, 0), ?, ?, ?, ?)`,
		v.Pool.Hex(), v.Hook.Bytes(), v.Block, v.Time, v.Verdict, v.Due, v.CheckDue, v.TakeBps, v.LPFeeBps, v.Detail, string(v.Evidence))
}

// outdateVerdicts drops what was found of a hook's pools under other code. A cheat and a change outlive that.
func outdateVerdicts(t *index.Txn, hook []byte) {
	t.Exec(`DELETE FROM pool_verdicts WHERE hook = ? AND verdict != 'cheats' AND evidence ->> 'changed' IS NULL`, hook)
}
