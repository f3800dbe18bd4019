package signer

import (
	"cmp"
	"context"
	"fmt"
	"math/big"
	"math/rand/v2"
	"time"

	"github.com/ethereum/go-ethereum/core/types"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/internal/tools"
	"github.com/hookline/hookline/internal/trade"
)

const (
	// The margins cover a price that moves across more ticks, and a base fee that
	// rises, before the transaction is mined. What is not used is not paid.
	gasMarginPercent = 130
	feeCapFactor     = 2

	// Signatures are deterministic, so two traders on one key could sign the very
	// same transaction, and both take it for their own. Random additions to the
	// margins, up to these, tell them apart.
	gasSalt    = 1000
	feeCapSalt = 1_000_000 // wei
)

// sign prices a call and signs it with the turn's next nonce. Nothing leaves
// the process, so after an error nothing has been spent.
func (t *turn) sign(ctx context.Context, call trade.Call) (sent, error) {
	var (
		head           chain.Header
		gas            uint64
		price, balance big.Int
	)
	message := chain.Message{From: t.address, To: &call.To, Data: call.Data, Value: call.Value}
	estimate := chain.EstimateGas(message, chain.Latest, &gas)
	calls := []*chain.Call{chain.HeaderAt(chain.Latest, &head), chain.GasPrice(&price), chain.Balance(t.address, chain.Latest, &balance), estimate}
	err := t.client.Batch(ctx, calls...)
	if err = cmp.Or(err, calls[0].Err, calls[1].Err, calls[2].Err, t.profile.CheckBlockAge(head, time.Now())); err != nil {
		return sent{}, fmt.Errorf("nothing was sent: %w", err)
	}
	failed := estimate.Err
	if t.last.Block != 0 {
		// That node may lack our last transaction: this swap's approval, or the swap that
		// spent the last one. Its estimate then fails, or is too low.
		var again uint64
		if t.client.Do(ctx, chain.EstimateGas(message, max(head.Number, t.last.Block), &again)) == nil {
			gas, failed = max(gas, again), nil
		}
	}
	if failed != nil {
		return sent{}, tools.Errorf(codeWouldFail, "nothing was sent, as the transaction would fail: %v", failed)
	}
	chainID := new(big.Int).SetUint64(t.profile.ChainID)
	feeCap := price.Mul(&price, big.NewInt(feeCapFactor))
	tx := types.NewTx(&types.DynamicFeeTx{
		ChainID: chainID, Nonce: t.nonce, To: &call.To, Data: call.Data, Value: call.Value,
		Gas: gas*gasMarginPercent/100 + rand.Uint64N(gasSalt), GasFeeCap: feeCap.Add(feeCap, big.NewInt(rand.Int64N(feeCapSalt))),
		GasTipCap: new(big.Int), // a tip buys nothing on this chain
	})
	if cost := tx.Cost(); balance.Cmp(cost) < 0 {
		return sent{}, tools.Errorf(codeWouldFail, "nothing was sent: with gas the transaction needs up to %s ETH, and the wallet holds %s",
			units.Format(cost, etherDecimals), units.Format(&balance, etherDecimals))
	}
	if tx, err = types.SignTx(tx, types.LatestSignerForChainID(chainID), t.key); err != nil {
		return sent{}, err
	}
	raw, err := tx.MarshalBinary()
	return sent{Hash: tx.Hash(), Raw: raw, Nonce: tx.Nonce(), At: time.Now()}, err
}
