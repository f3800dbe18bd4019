package signer

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"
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

	firstPoll = 50 * time.Millisecond
	lastPoll  = time.Second
	// rejectionWait is how long a rejected transaction is still looked for. The
	// client retries, so the rejection may be of a second copy.
	rejectionWait = time.Second
)

// sign prices a call and signs it with the turn's next nonce. Nothing leaves
// the process, so after an error nothing has been spent.
func (t *turn) sign(ctx context.Context, call trade.Call) (sent, error) {
	var (
		gas            uint64
		price, balance big.Int
	)
	estimate := chain.EstimateGas(chain.Message{From: t.address, To: &call.To, Data: call.Data, Value: call.Value}, chain.Latest, &gas)
	calls := []*chain.Call{estimate, chain.GasPrice(&price), chain.Balance(t.address, chain.Latest, &balance)}
	if err := t.client.Batch(ctx, calls...); err != nil {
		return sent{}, fmt.Errorf("nothing was sent: %w", err)
	}
	if err := errors.Join(calls[1].Err, calls[2].Err); err != nil {
		return sent{}, fmt.Errorf("nothing was sent: %w", err)
	}
	if estimate.Err != nil {
		return sent{}, tools.Errorf(codeWouldFail, "nothing was sent, as the transaction would fail: %v", estimate.Err)
	}
	chainID := new(big.Int).SetUint64(t.profile.ChainID)
	tx := types.NewTx(&types.DynamicFeeTx{
		ChainID: chainID, Nonce: t.nonce, To: &call.To, Data: call.Data, Value: call.Value,
		Gas: gas * gasMarginPercent / 100, GasFeeCap: price.Mul(&price, big.NewInt(feeCapFactor)),
		GasTipCap: new(big.Int), // a tip buys nothing on this chain
	})
	if cost := tx.Cost(); balance.Cmp(cost) < 0 {
		return sent{}, tools.Errorf(codeWouldFail, "nothing was sent: with gas the transaction needs up to %s ETH, and the wallet holds %s",
			units.Format(cost, etherDecimals), units.Format(&balance, etherDecimals))
	}
	tx, err := types.SignTx(tx, types.LatestSignerForChainID(chainID), t.key)
	if err != nil {
		return sent{}, err
	}
	raw, err := tx.MarshalBinary()
	t.nonce++
	return sent{Hash: tx.Hash(), Raw: raw, Nonce: tx.Nonce(), At: time.Now()}, err
}

// deliver sends a transaction that is in the journal, and waits for its receipt.
// Sending it again is harmless. Every failure names its hash.
func (t *turn) deliver(ctx context.Context, s sent) (*receipt, *tools.Error) {
	ctx, cancel := context.WithTimeout(ctx, t.receiptWait)
	defer cancel()
	t.log.Info("sending", "hash", s.Hash, "nonce", s.Nonce)
	send := &chain.Call{Method: "eth_sendRawTransaction", Params: []any{s.Raw}}
	answered := t.client.Batch(ctx, send) == nil
	rejected := answered && send.Err != nil && isRejection(send.Err)
	if rejected {
		ctx, cancel = context.WithTimeout(ctx, rejectionWait)
		defer cancel()
	}
	if r := t.await(ctx, s.Hash); r != nil {
		return r, nil
	}
	if !rejected {
		return nil, t.failure(codePending, s, "sent, but not mined yet. "+
			"Repeat the call with confirm: true to learn the outcome; that cannot pay twice")
	}
	s.Rejected = true
	if err := t.put(s); err != nil {
		t.log.Warn("a rejected transaction stays listed as pending", "cause", err)
	}
	return nil, t.failure(codeRejected, s, fmt.Sprintf("the node rejected the transaction: %v", send.Err))
}

// undecided matches the errors after which a transaction may be mined all the same.
var undecided = regexp.MustCompile(strings.Join([]string{
	// A node has it in its pool.
	`already`, `\bknown transaction`,
	// Nitro has no pool. This is its answer to a second copy, and the node that
	// serves receipts may be behind the sequencer.
	`nonce too low`,
	// A Nitro node passes it on to the sequencer, and lost the answer.
	`failed to publish transaction`, `\bpost "`, `context canceled`, `bad gateway`, `service unavailable`,
}, "|"))

// isRejection reports whether an error of eth_sendRawTransaction turns the
// transaction down. A sequencer may refuse one that reverts, with any reason.
func isRejection(err error) bool {
	message := strings.ToLower(err.Error())
	return strings.Contains(message, "execution reverted") || !undecided.MatchString(message)
}

// await polls for a receipt, through any failure, and returns nil when ctx ends.
func (w *wallet) await(ctx context.Context, hash common.Hash) *receipt {
	for pause := firstPoll; ; pause = min(2*pause, lastPoll) {
		if r, _ := w.receiptOf(ctx, hash); r != nil {
			return r
		}
		if !sleep(ctx, pause) {
			return nil
		}
	}
}

// sleep reports whether the whole pause passed.
func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}

// approve sends one approval and waits until it is mined.
func (t *turn) approve(ctx context.Context, call trade.Call) (common.Hash, error) {
	s, err := t.sign(ctx, call)
	if err != nil {
		return s.Hash, err
	}
	if err := t.put(s); err != nil {
		return s.Hash, err
	}
	r, failure := t.deliver(ctx, s)
	if failure != nil {
		failure.Message = "the swap was not sent, because of its approval: " + failure.Message
		return s.Hash, failure
	}
	t.forget(s)
	if !r.succeeded() {
		return s.Hash, t.failure(codeReverted, s, "an approval reverted, so the swap was not sent")
	}
	return s.Hash, nil
}

// failure is an error about a transaction that has left the process.
func (w *wallet) failure(status string, s sent, message string) *tools.Error {
	return &tools.Error{Code: status, Message: fmt.Sprintf("%s (transaction %s)", message, s.Hash), Details: struct {
		Status          string `json:"status"`
		TransactionHash string `json:"transactionHash"`
		Explorer        string `json:"explorer,omitempty"`
	}{status, s.Hash.Hex(), w.link(s.Hash)}}
}

// link is the transaction's page in the chain's explorer, if it has one.
func (w *wallet) link(hash common.Hash) string {
	if w.profile.ExplorerURL == "" {
		return ""
	}
	return strings.TrimSuffix(w.profile.ExplorerURL, "/") + "/tx/" + hash.Hex()
}
