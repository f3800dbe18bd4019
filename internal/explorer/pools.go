package explorer

import (
	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// poolRow is a pool with its tokens and, once a probe has judged it, its verdict.
type poolRow struct {
	store.Pool
	Token0, Token1 token
	Judged         *trust.PoolVerdict
	// HookChanged means that nothing trades here, whatever the verdict.
	HookChanged bool
}

// Verdict is that of a hooked pool.
func (p poolRow) Verdict() string {
	if p.Judged == nil {
		return string(passport.Unknown)
	}
	return p.Judged.Verdict
}

// Cost is the LP fee and the take together. A hooked pool's own fee says nothing of it.
func (p poolRow) Cost() string {
	switch j := p.Judged; {
	case !p.Hooked():
		return uniswap.FeeLabel(p.Key.Fee)
	case j == nil || j.TakeBps == nil || j.LPFeeBps == nil:
		return "unknown"
	default:
		return report.Percent(min(*j.TakeBps+*j.LPFeeBps, 10_000))
	}
}

// poolTable is one page of Total pools, the busiest first.
type poolTable struct {
	Rows      []poolRow
	Total     int
	OfOneHook bool
	Pager     pager
}

func (v *visit) poolTable(f store.PoolFilter) (t poolTable, err error) {
	f.Limit = pageSize
	if f.Offset, err = v.offset(); err != nil {
		return t, err
	}
	pools, total, err := v.index.Pools(v.ctx(), f)
	if err != nil {
		return t, err
	}
	t = poolTable{Total: total, OfOneHook: f.Hook != nil, Pager: v.pager(f.Offset, f.Offset+pageSize < total)}
	t.Pager.Anchor = "#pools"
	t.Rows, err = v.poolRows(pools...)
	return t, err
}

func (v *visit) poolRows(pools ...store.Pool) ([]poolRow, error) {
	ids, hooks := make([]common.Hash, len(pools)), make([]common.Address, len(pools))
	for i, pool := range pools {
		ids[i], hooks[i] = pool.ID(), pool.Key.Hooks
	}
	pins, err := trust.In(v.index).Trust(v.ctx(), hooks...)
	if err != nil {
		return nil, err
	}
	verdicts, err := trust.In(v.index).PoolVerdicts(v.ctx(), ids...)
	if err != nil {
		return nil, err
	}
	rows := make([]poolRow, len(pools))
	for i, pool := range pools {
		row := poolRow{Pool: pool, HookChanged: pins[hooks[i]].Status == string(passport.Changed)}
		if verdict, judged := verdicts[ids[i]]; judged {
			row.Judged = &verdict
		}
		if row.Token0, err = v.lookUp(pool.Key.Currency0); err != nil {
			return nil, err
		}
		if row.Token1, err = v.lookUp(pool.Key.Currency1); err != nil {
			return nil, err
		}
		rows[i] = row
	}
	return rows, nil
}
