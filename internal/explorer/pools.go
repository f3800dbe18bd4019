package explorer

import (
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// poolRow is a pool with its tokens.
type poolRow struct {
	store.Pool
	Token0, Token1 token
}

// IsV4 tells the pools whose swaps are indexed.
func (p poolRow) IsV4() bool { return p.Protocol == uniswap.V4 }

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
	t.Rows, err = v.poolRows(pools)
	return t, err
}

func (v *visit) poolRow(pool store.Pool) (row poolRow, err error) {
	row.Pool = pool
	if row.Token0, err = v.lookUp(pool.Key.Currency0); err != nil {
		return row, err
	}
	row.Token1, err = v.lookUp(pool.Key.Currency1)
	return row, err
}

func (v *visit) poolRows(pools []store.Pool) (rows []poolRow, err error) {
	rows = make([]poolRow, len(pools))
	for i := 0; i < len(pools) && err == nil; i++ {
		rows[i], err = v.poolRow(pools[i])
	}
	return rows, err
}
