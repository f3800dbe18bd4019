package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
)

// FillStatus is how far a transaction has come.
type FillStatus string

// The statuses of a fill.
const (
	Pending  FillStatus = "pending"
	Success  FillStatus = "success"
	Reverted FillStatus = "reverted"
)

// Fill is a transaction that carried a trade's calldata. Its JSON is part of the
// ledger's format.
type Fill struct {
	TxHash common.Hash `json:"txHash"`
	Status FillStatus  `json:"status"`

	Block     uint64      `json:"block,omitzero"`
	BlockHash common.Hash `json:"blockHash,omitzero"`
	Index     uint64      `json:"index,omitzero"` // in its block
	Time      time.Time   `json:"time,omitzero"`
	GasWei    *big.Int    `json:"gasWei,omitzero"`

	// AmountIn and AmountOut left and reached the wallet.
	AmountIn    *big.Int `json:"amountIn,omitzero"`
	AmountOut   *big.Int `json:"amountOut,omitzero"`
	HookTakeBps *float64 `json:"hookTakeBps,omitzero"` // nil: not known

	// Estimated is set when an amount is the pools' or the quote's figure, since the
	// wallet's own could not be read.
	Estimated bool `json:"estimated,omitzero"`
}

// ShortfallBps is how much worse a successful fill's price was than the quote's.
// A better price is negative.
func (q Quote) ShortfallBps(f Fill) float64 {
	quoted, got := new(big.Int).Mul(q.Out.Amount, f.AmountIn), new(big.Int).Mul(f.AmountOut, q.In.Amount)
	if quoted.Sign() == 0 {
		return 0
	}
	share, _ := new(big.Rat).SetFrac(got.Sub(quoted, got), quoted).Float64()
	return share * 10_000
}

// A fill is bad once it has used half of its slippage, within these bounds.
const minBadBps, maxBadBps = 10, 50

// fault says what an owner should hear about a fill, or is empty.
func (t Trade) fault(f Fill) string {
	switch {
	case f.Status == Pending:
		return ""
	case f.Status == Reverted:
		return "reverted"
	case slices.ContainsFunc(t.Fills, func(other Fill) bool { return other.Status == Success && other.TxHash != f.TxHash }):
		return "filled a second time, which no cap counted"
	case t.ShortfallBps(f) >= min(max(float64(t.SlippageBps)/2, minBadBps), maxBadBps):
		return fmt.Sprintf("filled %.0f bps worse than quoted", t.ShortfallBps(f))
	}
	return ""
}

// RecordFill keeps a fill of a trade, in place of what was known of that
// transaction. A mined one never becomes pending again. A bad one raises an alert.
func (l *Ledger) RecordFill(ctx context.Context, t Trade, f Fill) error {
	outcome, err := json.Marshal(f)
	if err != nil {
		return err
	}
	return l.write(ctx, func(tx *sql.Tx) error {
		var mined bool
		err := tx.QueryRowContext(ctx, `SELECT count(*) FROM fills WHERE trade_id = ? AND tx_hash = ? AND status != 'pending'`,
			t.ID, f.TxHash.Hex()).Scan(&mined)
		if err != nil || mined && f.Status == Pending {
			return err
		}
		_, err = tx.ExecContext(ctx, `INSERT OR REPLACE INTO fills VALUES (?, ?, ?, ?, ?)`, t.ID, f.TxHash.Hex(), f.Status, f.Block, string(outcome))
		if fault := t.fault(f); err == nil && !mined && fault != "" {
			return raise(ctx, tx, AlertBadFill, t.Wallet.Hex(), fmt.Sprintf("trade %d, %q for %q, %s: %s", t.ID, t.In.Symbol, t.Out.Symbol, fault, f.TxHash))
		}
		return err
	})
}

// DropFill forgets a transaction that a reorganisation has taken out of the chain.
func (l *Ledger) DropFill(ctx context.Context, hash common.Hash) error {
	return l.exec(ctx, `DELETE FROM fills WHERE tx_hash = ?`, hash.Hex())
}
