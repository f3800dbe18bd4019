package audit

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/swap"
)

// replay is a block run again on its parent's state.
type replay struct {
	*block
	manager    common.Address
	feeds      []common.Address
	start, end *evm.State
	// runs are those of the first transactions, for as long as they came out as on the chain.
	runs []run
	// diverged says why the next one did not.
	diverged string
	// reached is the state after them all, and rest goes on from there once [replay.writesFrom] needs it.
	reached *evm.State
	rest    *replay
	// shifts remembers [replay.shifted].
	shifts map[int64][][]swap.Swap
}

// run is one transaction of a replay.
type run struct {
	*tracer
	before *evm.State
}

// position names a swap by its transaction, and its place among that one's calls of PoolManager.swap.
type position struct{ tx, call int }

func (r *replay) swapAt(at position) swap.Swap { return r.runs[at.tx].watcher.Swaps()[at.call] }

// play runs the block's transactions, and stops at the first whose logs are not the chain's.
func (r *replay) play(ctx context.Context) error {
	r.runs, r.diverged, r.shifts = nil, "", map[int64][][]swap.Swap{}
	state := r.start.Fork()
	r.reached, r.rest = state, nil
	if err := r.prefetch(ctx, state); err != nil {
		return err
	}
	for _, t := range r.txs {
		this := run{tracer: newTracer(r.manager, t.From, r.feeds), before: state.Fork()}
		tx := t.local()
		tx.Tracer = this.hooks()
		result, err := apply(ctx, state, t, tx)
		switch {
		case evm.CannotRun(err):
			r.diverged = fmt.Sprintf("transaction %s cannot be replayed: %s", t.Hash, err)
			return nil
		case err != nil:
			return err
		case !sameLogs(result.Logs, t.logs) || result.Revert != nil && t.receipt != nil:
			r.diverged = fmt.Sprintf("transaction %s did not come out as it did on the chain", t.Hash)
			return nil
		}
		this.preimages = nil
		r.runs = append(r.runs, this)
	}
	return nil
}

func (r *replay) prefetch(ctx context.Context, state *evm.State) error {
	var txs []evm.Tx
	for _, t := range r.txs {
		if t.runs() {
			txs = append(txs, t.local())
		}
	}
	if err := state.Prefetch(ctx, txs...); !evm.CannotRun(err) {
		return err
	}
	return nil
}

func apply(ctx context.Context, state *evm.State, t transaction, tx evm.Tx) (evm.Result, error) {
	if t.runs() {
		return state.Apply(ctx, tx)
	}
	if t.Type == depositTx && tx.To != nil && tx.Value != nil {
		balance, err := state.Balance(ctx, *tx.To)
		if err != nil {
			return evm.Result{}, err
		}
		state.SetBalance(*tx.To, balance.Add(balance, tx.Value))
	}
	return evm.Result{}, nil
}

func sameLogs(ours []*types.Log, theirs []types.Log) bool {
	return slices.EqualFunc(ours, theirs, func(a *types.Log, b types.Log) bool {
		return a.Address == b.Address && slices.Equal(a.Topics, b.Topics) && bytes.Equal(a.Data, b.Data)
	})
}
