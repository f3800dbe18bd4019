package signer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/ledger/durable"
)

// maxNodeLag is how long our own record of the wallet counts for more than a
// node's. Nodes behind one load balancer have been seen a second apart.
const maxNodeLag = 5 * time.Minute

// lastMined is the wallet's newest transaction that a receipt has shown. A node
// that lags does not know of it, and would hand out its nonce again.
type lastMined struct {
	NextNonce uint64      `json:"nextNonce"`
	Block     uint64      `json:"block"`
	BlockHash common.Hash `json:"blockHash"`
	At        time.Time   `json:"at"`
}

func (w *wallet) lastMinedPath() string { return w.journalPath + ".mined" }

// readLastMined returns zero if there is no recent record. Doing without one risks
// only a nonce that is taken, which submit finds out.
func (w *wallet) readLastMined() (last lastMined) {
	content, err := os.ReadFile(w.lastMinedPath())
	if err == nil {
		err = json.Unmarshal(content, &last)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		w.log.Warn("the record of the last nonce is ignored", "cause", err)
	}
	if err != nil || time.Since(last.At).Abs() > maxNodeLag {
		return lastMined{}
	}
	return last
}

// undone reports whether a reorg has taken the block away, and perhaps the transaction with it.
func (w *wallet) undone(ctx context.Context, last lastMined) bool {
	var header chain.Header
	return w.client.Do(ctx, chain.HeaderAt(last.Block, &header)) == nil && header.Hash != last.BlockHash
}

// noteMined moves the turn, and those that follow it, past a transaction.
func (t *turn) noteMined(s sent, r *receipt) {
	t.nonce = max(t.nonce, s.Nonce+1)
	if s.Nonce < t.last.NextNonce {
		return
	}
	t.last = lastMined{NextNonce: s.Nonce + 1, Block: uint64(*r.BlockNumber), BlockHash: r.BlockHash, At: time.Now()}
	content, err := json.Marshal(t.last)
	if err == nil {
		err = durable.WriteFile(t.lastMinedPath(), content)
	}
	if err != nil {
		t.log.Warn("the last nonce is not recorded", "cause", err)
	}
}

// nonceAt returns how many of the wallet's transactions were mined up to a block.
func (w *wallet) nonceAt(ctx context.Context, block uint64) (nonce uint64, err error) {
	if err := w.client.Do(ctx, chain.Nonce(w.address, block, &nonce)); err != nil {
		return 0, fmt.Errorf("read the wallet's nonce: %w", err)
	}
	return nonce, nil
}

// replaced reports whether the chain holds another transaction with this one's
// nonce, so that it can never be mined. A missing receipt does not prove that,
// since its node may lag. So this finds the other transaction, asking only about
// numbered blocks, for which a node that lags has no answer.
func (t *turn) replaced(ctx context.Context, s sent) bool {
	var head chain.Header
	if t.client.Do(ctx, chain.HeaderAt(chain.Latest, &head)) != nil {
		return false
	}
	next, err := t.nonceAt(ctx, head.Number)
	if err != nil || next <= s.Nonce {
		return false
	}
	number, err := t.blockOfNonce(ctx, s.Nonce, head.Number)
	if err != nil {
		return false
	}
	var block struct {
		Transactions []struct {
			Hash  common.Hash
			From  common.Address
			Nonce hexutil.Uint64
		}
	}
	if t.client.Do(ctx, &chain.Call{Method: "eth_getBlockByNumber", Params: []any{hexutil.Uint64(number), true}, Result: &block}) != nil {
		return false
	}
	for _, tx := range block.Transactions {
		if tx.From == t.address && uint64(tx.Nonce) == s.Nonce && tx.Hash != s.Hash && tx.Hash != (common.Hash{}) {
			t.nonce = max(t.nonce, next)
			return true
		}
	}
	return false
}

// blockOfNonce finds the block that used a nonce, given a later one. It searches
// back in doubling steps, because nodes keep only recent state.
func (w *wallet) blockOfNonce(ctx context.Context, nonce, usedBy uint64) (uint64, error) {
	var earliest uint64
	for step := uint64(1); earliest < usedBy; step = min(2*step, usedBy) {
		block := usedBy - min(step, (usedBy-earliest+1)/2)
		count, err := w.nonceAt(ctx, block)
		switch {
		case err != nil:
			return 0, err
		case count > nonce:
			usedBy = block
		default:
			earliest = block + 1
		}
	}
	return usedBy, nil
}
