package main

import (
	"context"
	"fmt"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/uniswap"
)

func (s *soak) syntheticLogs(_ context.Context, from uint64) ([]chain.Log, error) {
	return s.synthetic.Logs(chain.Filter{}, from, s.synthetic.Head()), nil
}

func (s *soak) anvilLogs(ctx context.Context, from uint64) (logs []chain.Log, err error) {
	found, err := s.anvil.Eth.FilterLogs(ctx, ethereum.FilterQuery{
		FromBlock: new(big.Int).SetUint64(from), Addresses: []common.Address{s.anvil.Profile.Contracts.PoolManager.Address},
	})
	for _, l := range found {
		logs = append(logs, chain.Log{Block: l.BlockNumber, Index: uint32(l.Index), TxHash: l.TxHash, Topics: l.Topics, Data: l.Data})
	}
	return logs, err
}

// checkSwaps waits, with the chain still and the faults going on, until the kept
// history holds exactly the chain's swaps.
func (f *follower) checkSwaps(ctx context.Context) error {
	var count int
	if err := await(ctx, 90*time.Second, func() (err error) { count, err = f.compare(ctx); return err }); err != nil {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	m, err := f.metrics(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("\n%s: all %d kept swaps match the chain at block %.0f, after %.0f rollbacks, and %.0f errors and %.0f throttles in %.0f requests\n",
		f.name, count, m["hookline_head_block"], m["hookline_reorgs_total"],
		m["hookline_rpc_errors_total"], m["hookline_rpc_throttles_total"], m["hookline_rpc_requests_total"])
	if m["hookline_reorgs_total"] == 0 || m["hookline_rpc_errors_total"] == 0 {
		return fmt.Errorf("%s met no reorg or no fault, so this proves little; run for longer", f.name)
	}
	return nil
}

func (f *follower) compare(ctx context.Context) (count int, err error) {
	var from uint64
	if err := f.db.QueryRowContext(ctx, `SELECT history_block FROM v_status`).Scan(&from); err != nil {
		return 0, err
	}
	logs, err := f.truth(ctx, from)
	if err != nil {
		return 0, err
	}
	missing := map[string]bool{}
	for _, log := range logs {
		if s, err := uniswap.ParseSwap(&log); err == nil {
			missing[fmt.Sprint(log.Block, log.Index, log.TxHash, s.PoolID, s.Amount0, s.Amount1, s.Fee)] = true
		}
	}
	rows, err := f.db.QueryContext(ctx, `SELECT concat_ws(' ', block_number, log_index, tx_hash, pool_id, amount0, amount1, fee)
		FROM v_swaps WHERE block_number >= ?`, from)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	for ; rows.Next(); count++ {
		var swap string
		if err := rows.Scan(&swap); err != nil {
			return 0, err
		}
		if !missing[swap] {
			return 0, fmt.Errorf("the index has a swap that the chain does not: %s", swap)
		}
		delete(missing, swap)
	}
	if err := rows.Err(); err != nil || (count > 0 && len(missing) == 0) {
		return count, err
	}
	return 0, fmt.Errorf("the index has %d swaps and lacks %d", count, len(missing))
}
