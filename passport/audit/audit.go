// Package audit checks settled swaps. It runs a swap's block again in our own
// EVM, which shows the hook's exact take, and compares the swap with what its
// trader could have been quoted. It needs the state before that block, and no
// trace method.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/index/fills"
	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/uniswap"
)

// Auditor replays swaps. It is safe for concurrent use, and gets cheaper as it
// learns what contracts read.
//
// Where the endpoint no longer has the state, its errors wrap [chain.ErrPruned].
type Auditor struct {
	client  *chain.Client
	manager common.Address
	feeds   []common.Address
	machine *evm.Machine
}

// New does no I/O.
func New(c *chain.Client, p *chain.Profile) *Auditor {
	return &Auditor{client: c, manager: p.Contracts.PoolManager.Address, feeds: slices.Collect(maps.Values(p.PriceFeeds)), machine: evm.NewMachine(c)}
}

// Transaction audits the v4 swaps of one transaction, in the order of their logs.
// One that is unknown or pending gives [chain.ErrNotFound].
func (a *Auditor) Transaction(ctx context.Context, hash common.Hash) ([]fills.Fill, error) {
	var r receipt
	if err := a.client.Do(ctx, receiptCall(hash, &r)); err != nil {
		return nil, fmt.Errorf("transaction %s: %w", hash, err)
	}
	if !slices.ContainsFunc(r.Logs, a.isSwap) {
		return nil, nil
	}
	audited, err := a.block(ctx, uint64(r.BlockNumber), []common.Hash{hash})
	return slices.DeleteFunc(audited, func(f fills.Fill) bool { return f.TxHash != hash }), err
}

func (a *Auditor) isSwap(l types.Log) bool {
	return l.Address == a.manager && len(l.Topics) > 0 && l.Topics[0] == uniswap.TopicSwap
}

// block audits every swap of a block up to the end of the wanted transactions.
func (a *Auditor) block(ctx context.Context, number uint64, wanted []common.Hash) ([]fills.Fill, error) {
	b, err := a.readBlock(ctx, number, wanted)
	if err != nil {
		return nil, err
	}
	r := &replay{block: b, manager: a.manager, feeds: a.feeds, start: a.machine.Before(b.header), end: a.machine.After(b.header)}
	audited, err := a.audit(ctx, r)
	if err != nil || r.diverged == "" && !slices.ContainsFunc(audited, func(f fills.Fill) bool { return f.Verdict == fills.Worse }) {
		return audited, err
	}
	// Logs do not show all that a transaction did. Receipts may mend a replay, and must bear out a finding.
	if err := a.readReceipts(ctx, b); err != nil {
		return nil, err
	}
	return a.audit(ctx, r)
}

func (a *Auditor) audit(ctx context.Context, r *replay) (audited []fills.Fill, err error) {
	if err := r.play(ctx); err != nil {
		return nil, fmt.Errorf("replay block %d: %w", r.header.Number, err)
	}
	for i, t := range r.txs {
		for n, l := range t.logs {
			if !a.isSwap(l) {
				continue
			}
			logged, err := uniswap.ParseSwap(&chain.Log{Block: r.header.Number, Address: l.Address, Topics: l.Topics, Data: l.Data})
			if err != nil {
				return nil, err
			}
			f := fills.Fill{
				Block: r.header.Number, Time: r.header.Time, LogIndex: uint32(l.Index), TxHash: t.Hash,
				PoolID: logged.PoolID, Account: t.From, Sender: logged.Sender, Fee: logged.Fee,
			}
			if i >= len(r.runs) {
				f.Verdict, f.Detail = fills.Inconclusive, r.diverged
			} else if err := r.describe(ctx, &f, i, n); err != nil {
				return nil, fmt.Errorf("audit transaction %s: %w", t.Hash, err)
			}
			audited = append(audited, f)
		}
	}
	return audited, nil
}

// describe fills in what the replay shows of the swap that made a transaction's nth log.
func (r *replay) describe(ctx context.Context, f *fills.Fill, tx, n int) error {
	at := position{tx, slices.IndexFunc(r.runs[tx].watcher.Swaps(), func(s swap.Swap) bool { return !s.Undone && s.Log == n })}
	if at.call < 0 {
		return errors.New("the PoolManager logged a swap that nobody called for")
	}
	s := r.swapAt(at)
	f.Trade = &fills.Trade{Key: s.Key, ZeroForOne: s.ZeroForOne, ExactOutput: s.Amount.Sign() > 0, HookData: s.HookData, In: s.In, Out: s.Out}
	if fraction, ok := s.Take(); ok {
		f.Trade.Take = &fills.Take{Fraction: fraction}
		f.Trade.Take.In, f.Trade.Take.Out = s.Kept()
	}
	f.Caller = r.runs[tx].inputs[at.call].caller
	if s.Own {
		f.MadeBy = cmp.Or(r.runs[tx].inputs[at.call].madeBy, s.Key.Hooks)
		return nil
	}
	found, err := r.judge(ctx, at)
	f.Verdict, f.GapBps, f.Detail, f.FeeChanged = found.verdict, found.gapBps, found.detail, found.feeChanged
	return err
}
