package audit

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/fills"
)

// blocksAtOnce share their requests. At a fifth of the official limit they take about half a minute.
const blocksAtOnce = 16

// Report is the audit of some swaps.
type Report struct {
	// Fills are in the chain's order, and include every swap that was replayed on the way.
	Fills []fills.Fill
	// Pruned is the newest block whose state the endpoint no longer had, or 0.
	Pruned uint64
	// Moved are the swaps that the endpoint did not show where they were said to be.
	Moved []fills.Swap
}

// Swaps audits swaps, newest first, until it meets a block whose state is gone.
// The report holds what was done before an error.
func (a *Auditor) Swaps(ctx context.Context, swaps []fills.Swap) (report Report, err error) {
	byBlock := map[uint64][]fills.Swap{}
	for _, s := range swaps {
		byBlock[s.Block] = append(byBlock[s.Block], s)
	}
	for numbers := slices.Sorted(maps.Keys(byBlock)); len(numbers) > 0 && report.Pruned == 0 && err == nil; {
		newest := numbers[max(0, len(numbers)-blocksAtOnce):]
		numbers = numbers[:len(numbers)-len(newest)]

		audited, failures := make([][]fills.Fill, len(newest)), make([]error, len(newest))
		var all sync.WaitGroup
		for i, number := range newest {
			var wanted []common.Hash
			for _, s := range byBlock[number] {
				wanted = append(wanted, s.TxHash)
			}
			all.Go(func() {
				audited[i], failures[i] = a.block(ctx, number, wanted)
			})
		}
		all.Wait()
		report.Fills = append(slices.Concat(audited...), report.Fills...)
		for i, failure := range failures {
			switch {
			case errors.Is(failure, chain.ErrPruned):
				report.Pruned = newest[i]
			case errors.Is(failure, errMoved):
				report.Moved = append(report.Moved, byBlock[newest[i]]...)
			case failure != nil:
				err = failure
			}
		}
	}
	return report, err
}
