package audit

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/fills"
	"github.com/hookline/hookline/uniswap"
)

// idsPerFilter stays under the 1,000 topics that the public endpoint takes in one filter.
const idsPerFilter = 900

// Search reads the chain's logs for the swaps of some pools within a span up to
// the newest block. Of more than most, it returns a random sample, and how many there are.
func (a *Auditor) Search(ctx context.Context, pools []common.Hash, span time.Duration, most int) (swaps []fills.Swap, total int, err error) {
	from, to, err := a.blocksWithin(ctx, span)
	if err != nil {
		return nil, 0, err
	}
	wanted, filter := map[common.Hash]bool{}, a.swapFilter()
	for _, id := range pools {
		wanted[id] = true
	}
	if len(pools) <= idsPerFilter {
		filter.Topics = append(filter.Topics, pools)
	}
	for {
		page, err := a.client.Logs(ctx, filter, from, to)
		if err != nil {
			return nil, 0, err
		}
		for _, l := range page.Logs {
			if len(l.Topics) < 2 || !wanted[l.Topics[1]] {
				continue
			}
			total++
			if s := (fills.Swap{Block: l.Block, LogIndex: l.Index, TxHash: l.TxHash}); len(swaps) < most {
				swaps = append(swaps, s)
			} else if i := rand.IntN(total); i < most {
				swaps[i] = s
			}
		}
		if page.From <= from {
			return swaps, total, nil
		}
		to = page.From - 1
	}
}

func (a *Auditor) swapFilter() chain.Filter {
	return chain.Filter{Addresses: []common.Address{a.manager}, Topics: [][]common.Hash{{uniswap.TopicSwap}}}
}

// blocksWithin finds the first block of a span by bisection.
func (a *Auditor) blocksWithin(ctx context.Context, span time.Duration) (from, to uint64, err error) {
	var head, middle chain.Header
	if err := a.client.Do(ctx, chain.HeaderAt(chain.Latest, &head)); err != nil {
		return 0, 0, err
	}
	since := head.Time - min(head.Time, uint64(span.Seconds()))
	for high := head.Number; from < high; {
		if err := a.client.Do(ctx, chain.HeaderAt(from+(high-from)/2, &middle)); err != nil {
			return 0, 0, err
		}
		if middle.Time < since {
			from = middle.Number + 1
		} else {
			high = middle.Number
		}
	}
	return from, head.Number, nil
}

// Newest audits the transaction with the newest swap of the last minutes. It returns nothing if there is none.
func (a *Auditor) Newest(ctx context.Context) ([]fills.Fill, error) {
	const recentBlocks = 1000
	var head chain.Header
	if err := a.client.Do(ctx, chain.HeaderAt(chain.Latest, &head)); err != nil {
		return nil, err
	}
	filter := a.swapFilter()
	filter.Provisional = true
	page, err := a.client.Logs(ctx, filter, head.Number-min(head.Number, recentBlocks), head.Number)
	if err != nil || len(page.Logs) == 0 {
		return nil, err
	}
	return a.Transaction(ctx, page.Logs[len(page.Logs)-1].TxHash)
}
