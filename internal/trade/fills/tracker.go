// Package fills finds out what became of the calldata that left: it searches the
// chain for transactions that carried it, measures what they moved, and keeps
// that in the ledger.
package fills

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/ledger"
)

// Unknown is the status of a transaction that the node does not have.
const Unknown ledger.FillStatus = "unknown"

// Tracker keeps a ledger's fills. It is safe for concurrent use.
type Tracker struct {
	Client  *chain.Client
	Profile *chain.Profile
	Ledger  *ledger.Ledger

	// matching keeps two transactions with equal calldata from claiming one trade.
	matching sync.Mutex
}

// Observe looks a transaction up and records it with the trade whose calldata it
// carries. The trade is nil for any other transaction.
func (k *Tracker) Observe(ctx context.Context, hash common.Hash) (*ledger.Trade, ledger.Fill, error) {
	tx, err := k.transaction(ctx, hash)
	if errors.Is(err, chain.ErrNotFound) {
		return k.recall(ctx, hash)
	}
	if err != nil {
		return nil, ledger.Fill{}, err
	}
	k.matching.Lock()
	defer k.matching.Unlock()
	carried, err := k.Ledger.Trades(ctx, ledger.TradeFilter{WithinTx: append([]byte{}, tx.Input...)})
	if err != nil {
		return nil, ledger.Fill{}, err
	}
	trades := match(carried, tx, k.Profile.Contracts.UniversalRouter.Address)
	if len(trades) == 0 {
		return nil, tx.outcome(), nil
	}
	found := make([]ledger.Fill, len(trades))
	for i, t := range trades {
		if found[i], err = k.record(ctx, t, tx, len(trades) > 1); err != nil {
			return nil, ledger.Fill{}, err
		}
	}
	return &trades[0], found[0], nil
}

// match picks one trade for each calldata that a transaction carries, straight to
// the router or inside a smart wallet's call. Two builds in one block can give equal
// calldata: the newest that has no fill yet takes the transaction.
func match(carried []ledger.Trade, tx *transaction, router common.Address) (trades []ledger.Trade) {
	claim := func(t ledger.Trade) int {
		if _, known := fillOf(t, tx.Hash); known {
			return 0
		}
		if slices.ContainsFunc(t.Fills, func(f ledger.Fill) bool { return f.Status != ledger.Reverted }) {
			return 2
		}
		return 1
	}
	slices.SortStableFunc(carried, func(a, b ledger.Trade) int { return cmp.Compare(claim(a), claim(b)) })
	for _, t := range carried {
		// Calldata pays from whoever calls the router, so anyone can run a copy for themselves.
		relayed := tx.To != router && (tx.To == t.Wallet || bytes.Contains(tx.Input, t.Wallet[:]))
		anothers := tx.From != t.Wallet && !relayed
		earlier := tx.receipt != nil && uint64(tx.receipt.BlockNumber) <= t.Block
		if !anothers && !earlier && !slices.ContainsFunc(trades, func(taken ledger.Trade) bool { return bytes.Equal(taken.Calldata, t.Calldata) }) {
			trades = append(trades, t)
		}
	}
	return trades
}

func fillOf(t ledger.Trade, hash common.Hash) (ledger.Fill, bool) {
	if i := slices.IndexFunc(t.Fills, func(f ledger.Fill) bool { return f.TxHash == hash }); i >= 0 {
		return t.Fills[i], true
	}
	return ledger.Fill{}, false
}

// record measures a fill once, while the node still has its block's state.
func (k *Tracker) record(ctx context.Context, t ledger.Trade, tx *transaction, shared bool) (ledger.Fill, error) {
	f := tx.outcome()
	if known, ok := fillOf(t, tx.Hash); ok && (f.Status == ledger.Pending || known.BlockHash == f.BlockHash && !known.Estimated) {
		return known, nil
	}
	if f.Status != ledger.Pending {
		var header chain.Header
		if err := k.Client.Do(ctx, chain.HeaderAt(f.Block, &header)); err != nil {
			return f, err
		}
		f.Time = time.Unix(int64(header.Time), 0).UTC()
	}
	if f.Status == ledger.Success {
		e := evidence{logs: tx.receipt.Logs, contracts: &k.Profile.Contracts, shared: shared}
		if hooked(t.Quote) && tx.From == t.Wallet && (t.In.Token == ether || t.Out.Token == ether) {
			e.etherGained = k.etherGained(ctx, t.Wallet, f)
		}
		measured := e.measure(t, f)
		if measured.Estimated && !shared {
			e.replayed = k.replay(ctx, tx.Hash, e.swaps(t.Route))
			measured = e.measure(t, f)
		}
		f = measured
	}
	return f, k.Ledger.RecordFill(ctx, t, f)
}

// recall answers for a transaction that the node does not have. Nodes forget old
// ones, so a fill stands unless another block has taken the place of its own.
func (k *Tracker) recall(ctx context.Context, hash common.Hash) (*ledger.Trade, ledger.Fill, error) {
	unknown := ledger.Fill{TxHash: hash, Status: Unknown}
	trades, err := k.Ledger.Trades(ctx, ledger.TradeFilter{TxHash: hash, Limit: 1})
	if err != nil || len(trades) == 0 {
		return nil, unknown, err
	}
	t := &trades[0]
	f, _ := fillOf(*t, hash)
	if f.Status != ledger.Pending {
		var header chain.Header
		if k.Client.Do(ctx, chain.HeaderAt(f.Block, &header)) != nil || header.Hash == f.BlockHash {
			return t, f, nil
		}
	}
	return t, unknown, k.Ledger.DropFill(ctx, hash)
}
