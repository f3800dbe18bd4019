package chain

import (
	"context"
	"math/big"
	"sync/atomic"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain/internal/refusal"
)

// Features says what the endpoints can do beyond plain calls.
type Features struct {
	// StateOverrides is true if some endpoint honours [Message.Overrides]. Calls
	// with overrides go only to those that do.
	StateOverrides bool
	// Batches is true if the endpoint in use takes several calls in one request.
	Batches bool
}

type featureCache = atomic.Pointer[Features]

// Features probes the endpoints the first time, and is free after that.
func (c *Client) Features(ctx context.Context) (Features, error) {
	if known := c.features.Load(); known != nil {
		return *known, nil
	}
	var found *Features
	err := c.retry(ctx, operation{name: "feature check", attempt: func(ctx context.Context, l link) *fault {
		f := l.requireOverrides(ctx)
		if f == nil || f.Kind == refusal.Unsupported && found == nil {
			found = &Features{StateOverrides: f == nil}
			l.locked(func() { found.Batches = l.batches.taken })
		}
		return f
	}})
	if found == nil || err != nil && ctx.Err() != nil {
		return Features{}, err
	}
	c.features.Store(found)
	return *found, nil
}

// requireOverrides returns a fault unless the endpoint honours state overrides.
// Some ignore them in silence, so the only proof is to read one back.
func (l link) requireOverrides(ctx context.Context) *fault {
	var state support
	if l.locked(func() { state = l.overrides }); state == untested {
		var f *fault
		if state, f = l.probeOverrides(ctx); f != nil {
			return f
		}
		l.locked(func() { l.overrides = state })
	}
	if state == unsupported {
		return l.fault(refusal.Unsupported, "does not honour state overrides")
	}
	return nil
}

// probeOverrides sends the probe twice in one batch, which tests batches too
// and tells a passing error from a refusal in words that we do not know.
func (l link) probeOverrides(ctx context.Context) (support, *fault) {
	var answers [2][]byte
	calls := []*Call{overrideProbe(&answers[0]), overrideProbe(&answers[1])}
	var f *fault
	for left, round := calls, 0; len(left) > 0 && round < 4; round++ {
		if left, f = l.send(ctx, left); f != nil && (f.Kind == refusal.Throttle || f.Kind == refusal.Unreachable) {
			return untested, f
		}
	}
	for i, call := range calls {
		if call.Err == nil && new(big.Int).SetBytes(answers[i]).Cmp(big.NewInt(probeSlot+probeBalance)) == 0 {
			return supported, nil
		}
	}
	if f == nil || f.Kind == refusal.Unknown || f.Kind == refusal.Unsupported || f.Kind == refusal.Denied {
		return unsupported, nil
	}
	return untested, f
}

const probeSlot, probeBalance = 0x4600, 0x63

// overrideProbe overrides an account's code, storage and balance at once.
func overrideProbe(out *[]byte) *Call {
	account := common.BytesToAddress([]byte("hookline probe"))
	return EthCall(Message{To: &account, Overrides: map[common.Address]Override{account: {
		// return sload(0) + selfbalance()
		Code:      []byte{0x60, 0x00, 0x54, 0x47, 0x01, 0x60, 0x00, 0x52, 0x60, 0x20, 0x60, 0x00, 0xf3},
		Balance:   big.NewInt(probeBalance),
		StateDiff: map[common.Hash]common.Hash{{}: common.BigToHash(big.NewInt(probeSlot))},
	}}}, Latest, out)
}
