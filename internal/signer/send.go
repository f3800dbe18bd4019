package signer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/tools"
	"github.com/hookline/hookline/internal/trade"
)

const (
	// lagWait is how long a node that is behind is given to catch up: to show the
	// receipt of a transaction that it refused, or to accept the next nonce.
	lagWait = 2 * time.Second
	// maxSignings bounds how often a payment is signed anew because its nonce was taken.
	maxSignings = 5
)

var (
	errNotMined = errors.New("not mined yet")
	errReplaced = errors.New("another transaction from this wallet took its nonce")
)

// submit signs a call, writes it to the journal and delivers it. An approval has
// no request or terms. Unless left is true, nothing that can be mined has left the process.
func (t *turn) submit(ctx context.Context, call trade.Call, asked request, terms json.RawMessage) (done *mined, left bool, err error) {
	for signings := 1; ; signings++ {
		s, err := t.sign(ctx, call)
		if s.request, s.Terms = asked, terms; err == nil {
			err = t.put(s)
		}
		if err != nil {
			return nil, false, err
		}
		switch r, err := t.deliver(ctx, s, false); {
		case err == nil:
			return &mined{s, r}, true, nil
		case !errors.Is(err, errReplaced):
			return nil, true, err
		case t.lists(s.Nonce):
			return nil, true, t.failure(codeRejected, s, "an earlier transaction of ours, which had been given up, may have been mined in its place. "+
				"Repeat that call with confirm: true to learn its outcome")
		case signings == maxSignings:
			return nil, true, t.failure(codeRejected, s, err.Error()+", time after time; stop whatever else sends from it")
		}
	}
}

// deliver sends a transaction that is in the journal, and waits for its receipt.
// Sending it again is harmless. An error is errReplaced, or a failure that names its hash.
func (t *turn) deliver(ctx context.Context, s sent, again bool) (*receipt, error) {
	ctx, cancel := context.WithTimeout(ctx, t.receiptWait)
	defer cancel()
	t.log.Info("sending", "hash", s.Hash, "nonce", s.Nonce)
	inDoubt, refusal := t.broadcast(ctx, s)
	// A node's no is about the copy that it saw. An earlier one may yet be mined.
	rejected := refusal != nil && !again && !inDoubt && isRejection(refusal)
	if rejected {
		ctx, cancel = context.WithTimeout(ctx, lagWait)
		defer cancel()
	}
	r, err := t.await(ctx, s, refusal != nil)
	switch {
	case err == nil:
		t.noteMined(s, r)
		return r, nil
	case errors.Is(err, errReplaced):
		t.log.Warn("a transaction was replaced", "hash", s.Hash, "nonce", s.Nonce)
		if err := t.remove(func(other sent) bool { return other.Hash == s.Hash }); err != nil {
			t.log.Warn("a replaced transaction stays listed", "cause", err)
		}
		return nil, err
	case !rejected:
		message := "sent, but not mined yet."
		if refusal != nil {
			message = fmt.Sprintf("it may have been sent, and is not mined yet (%v).", refusal)
		}
		return nil, t.failure(codePending, s, message+" Repeat the call with confirm: true to learn the outcome; that cannot pay twice")
	}
	s.Rejected = true
	if err := t.put(s); err != nil {
		t.log.Warn("a rejected transaction stays listed as pending", "cause", err)
	}
	return nil, t.failure(codeRejected, s, fmt.Sprintf("the node rejected the transaction: %v", refusal))
}

// broadcast returns whether some copy went without a clear answer, and the node's last refusal.
func (w *wallet) broadcast(ctx context.Context, s sent) (inDoubt bool, refusal error) {
	send := &chain.Call{Method: "eth_sendRawTransaction", Params: []any{s.Raw}}
	_, _ = backoff.Retry(ctx, func() (any, error) { // the outcome is in the call
		// A node that has not seen our last transaction finds this one's nonce too high.
		if err := w.client.Do(ctx, send); err != nil && strings.Contains(strings.ToLower(err.Error()), "nonce too high") {
			return nil, err
		}
		return nil, nil
	}, polling(), backoff.WithMaxElapsedTime(lagWait))
	return send.InDoubt || errors.Is(send.Err, chain.ErrUnavailable), send.Err
}

// rejections are the words in which go-ethereum and Nitro turn a transaction down
// for good. "nonce too low" is not among them: a second copy of a mined one gets it too.
var rejections = regexp.MustCompile(strings.Join([]string{
	`execution reverted`, // a sequencer may refuse what would revert
	`nonce too high`, `insufficient funds for`, `intrinsic gas too low`, `exceeds block gas limit`,
	`max fee per gas less than block base fee`, `transaction underpriced`, `exceeds the configured cap`,
	`invalid sender`, `invalid chain id`, `oversized data`, `transaction type not supported`,
	`publishing transactions not supported`,
}, "|"))

// isRejection reports whether an error of eth_sendRawTransaction is known to be final.
func isRejection(err error) bool { return rejections.MatchString(strings.ToLower(err.Error())) }

func polling() backoff.RetryOption {
	return backoff.WithBackOff(&backoff.ExponentialBackOff{InitialInterval: 50 * time.Millisecond, Multiplier: 2, MaxInterval: time.Second})
}

// await polls for a receipt, through any failure, until ctx ends or the transaction
// is known to be replaced. It looks into that once the transaction is refused or late.
func (t *turn) await(ctx context.Context, s sent, refused bool) (*receipt, error) {
	began := time.Now()
	return backoff.Retry(ctx, func() (*receipt, error) {
		if r, _ := t.receiptOf(ctx, s.Hash); r != nil {
			return r, nil
		}
		if (refused || time.Since(began) > lagWait) && t.replaced(ctx, s) {
			return nil, backoff.Permanent(errReplaced)
		}
		return nil, errNotMined
	}, polling())
}

// approve sends one approval and waits until it is mined.
func (t *turn) approve(ctx context.Context, call trade.Call) (common.Hash, error) {
	done, left, err := t.submit(ctx, call, request{}, nil)
	if err != nil {
		if left {
			err = explain("the swap was not sent, because of its approval", err)
		}
		return common.Hash{}, err
	}
	t.forget(done.sent)
	if !done.succeeded() {
		return done.Hash, t.failure(codeReverted, done.sent, "an approval reverted, so the swap was not sent")
	}
	return done.Hash, nil
}

// explain puts a reason before a failure's message, and keeps its code and details.
func explain(reason string, err error) error {
	if failure, ok := errors.AsType[*tools.Error](err); ok {
		failure.Message = reason + ": " + failure.Message
	}
	return err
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
