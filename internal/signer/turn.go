package signer

import (
	"context"
	"crypto/ecdsa"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/gofrs/flock"

	"github.com/hookline/hookline/chain"
)

const (
	lockPoll = 10 * time.Millisecond

	// patience is how long an unmined transaction holds up the wallet. By then a
	// swap is past its deadline, and the next transaction takes over the nonce,
	// so that only one of the two can ever be mined.
	patience = 20 * time.Minute
	// memory is how long an outcome waits for the retry that asks for it.
	memory = 24 * time.Hour
)

// wallet is a key and the means to send with it.
type wallet struct {
	key         *ecdsa.PrivateKey
	address     common.Address
	profile     *chain.Profile
	client      *chain.Client
	log         *slog.Logger
	journalPath string
	receiptWait time.Duration
}

// turn is the sole right to send from a wallet, among all calls and processes
// that share its journal. One call's approvals and swap all happen in one turn,
// so calls can share neither a nonce nor an exact allowance.
type turn struct {
	*wallet
	*journal
	lock  *flock.Flock
	nonce uint64 // of the next transaction
	last  lastMined
}

// takeTurn waits for the wallet. The caller must end the turn.
func (w *wallet) takeTurn(ctx context.Context) (_ *turn, err error) {
	if err := os.MkdirAll(filepath.Dir(w.journalPath), 0o700); err != nil {
		return nil, err
	}
	t := &turn{wallet: w, lock: flock.New(w.journalPath + ".lock")}
	defer func() {
		if err != nil {
			t.end()
		}
	}()
	if _, err := t.lock.TryLockContext(ctx, lockPoll); err != nil {
		return nil, fmt.Errorf("nothing was sent, as the wallet did not become free: %w", err)
	}
	if t.journal, err = openJournal(w.journalPath); err != nil {
		return nil, err
	}
	// The nonce is read before any receipt. If an earlier transaction is mined
	// after it was last looked for, the next one then collides with it.
	if t.nonce, err = w.nonceAt(ctx, chain.Latest); err != nil {
		return nil, err
	}
	if t.last = w.readLastMined(); t.last.NextNonce > t.nonce && w.undone(ctx, t.last) {
		t.last = lastMined{}
	}
	t.nonce = max(t.nonce, t.last.NextNonce)
	return t, nil
}

func (t *turn) end() { t.lock.Close() }

// mined is a transaction with its receipt.
type mined struct {
	sent
	*receipt
}

// catchUp looks at what earlier calls left unfinished. It returns the
// transaction that has already answered this request, if there is one, and an
// error if sending now could pay twice.
func (t *turn) catchUp(ctx context.Context, asked request) (earlier *mined, err error) {
	var doubt error
	stale := map[common.Hash]bool{}
	for _, s := range t.entries {
		r, err := t.outcome(ctx, s)
		age, nonceUsed := time.Since(s.At), s.Nonce < t.nonce
		switch {
		case errors.Is(err, errReplaced):
			stale[s.Hash] = true
		case err != nil:
			return nil, heldUp(err)
		case r != nil && asked.repeats(s.request):
			earlier = &mined{s, r}
		case r != nil:
			stale[s.Hash] = s.Meaning == "" || age > memory
		case age > patience:
			stale[s.Hash] = nonceUsed || age > memory
		case nonceUsed && asked.repeats(s.request):
			doubt = heldUp(t.failure(codePending, s, "its nonce is used, but the node has no receipt for it yet"))
		}
	}
	if earlier == nil && doubt != nil {
		return nil, doubt
	}
	return earlier, t.remove(func(s sent) bool { return stale[s.Hash] })
}

// outcome returns an earlier transaction's receipt, if it has one. One that still
// holds up the wallet is sent again and waited for.
func (t *turn) outcome(ctx context.Context, s sent) (*receipt, error) {
	r, err := t.receiptOf(ctx, s.Hash)
	switch {
	case err != nil:
		return nil, t.failure(codePending, s, fmt.Sprintf("its receipt cannot be read: %v", err))
	case r != nil:
		t.noteMined(s, r)
	case time.Since(s.At) > patience:
	case s.Nonce < t.nonce:
		if t.replaced(ctx, s) {
			return nil, errReplaced
		}
	case !s.Rejected:
		return t.deliver(ctx, s, true)
	}
	return r, nil
}

// heldUp says that a failure is about an earlier call's transaction.
func heldUp(err error) error {
	return explain("nothing new was sent, because of an earlier transaction", err)
}

// forget drops a mined transaction, and any that it replaced. A failure is only
// logged: it makes a later call report this outcome again, which is safe.
func (t *turn) forget(done sent) {
	if err := t.remove(func(s sent) bool { return s.Nonce == done.Nonce }); err != nil {
		t.log.Warn("a mined transaction stays listed", "cause", err)
	}
}
