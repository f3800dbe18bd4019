package explorer

import (
	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index/fills"
)

// shownFills is how many audited fills a page lists.
const shownFills = 10

type fillRow struct {
	fills.Row
	Outside string
}

// fills lists the audited fills of a hook, or of one of its pools.
func (v *visit) fills(hook common.Address, pool *common.Hash) (rows []fillRow, err error) {
	latest, err := fills.In(v.index).Latest(v.ctx(), hook, pool, shownFills)
	for _, fill := range latest {
		rows = append(rows, fillRow{fill, v.outside("tx", fill.TxHash.Hex())})
	}
	return rows, err
}
