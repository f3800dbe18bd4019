package chain

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/hookline/hookline/chain/internal/refusal"
)

// link is a client's use of one endpoint for one attempt.
type link struct {
	client *Client
	*endpoint
	timeout time.Duration // of each request
}

// bodies recycles reply buffers, which a backfill would otherwise allocate by the gigabyte.
var bodies = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// checkChain makes sure, once, that the endpoint serves the profile's chain.
func (l link) checkChain(ctx context.Context) *fault {
	var id uint64
	if l.locked(func() { id = l.chainID }); id == 0 {
		var f *fault
		if id, f = l.askChainID(ctx); f != nil {
			return f
		}
	}
	if id == l.client.chainID {
		return nil
	}
	f := l.fault(refusal.Invalid, "serves chain %d, but the profile is for chain %d", id, l.client.chainID)
	f.wrongChain = true
	return f
}

func (l link) askChainID(ctx context.Context) (id uint64, f *fault) {
	start := time.Now()
	if f := l.acquire(ctx, l.checking); f != nil {
		return 0, f
	}
	defer func() { <-l.checking }()
	if l.locked(func() { id = l.chainID }); id != 0 {
		return id, nil
	}
	if !l.client.background {
		l.timeout = max(l.timeout-time.Since(start), l.timeout/10)
	}
	if f := l.ask(ctx, &Call{Method: "eth_chainId", Result: (*hexutil.Uint64)(&id)}); f != nil {
		if f.Kind != refusal.Throttle && f.Kind != refusal.Unreachable && f.Kind != refusal.Denied {
			f.Kind = refusal.Broken
		}
		return 0, f
	}
	l.locked(func() { l.chainID = id })
	if id != l.client.chainID {
		l.client.opts.Logger.Warn("RPC endpoint serves another chain", "endpoint", l.name, "chain", id, "expected", l.client.chainID)
	}
	return id, nil
}

// ask makes one call of the client's own, for which any failure is a fault.
func (l link) ask(ctx context.Context, call *Call) *fault {
	if _, f := l.exchange(ctx, []*Call{call}); f != nil {
		return f
	}
	return l.ownFailure(call)
}

// ownFailure makes a fault of a call's Err. The client's own calls are well
// formed, so a provider that calls one invalid means something else.
func (l link) ownFailure(call *Call) *fault {
	if call.Err == nil {
		return nil
	}
	if f, ok := errors.AsType[*fault](call.Err); ok {
		return l.fault(refusal.Unknown, "%s", f.message)
	}
	return l.fault(refusal.Unknown, "%v", call.Err)
}

// exchange sends the calls in one HTTP request. It returns those that got no
// final answer, and the fault that should decide what happens next.
func (l link) exchange(ctx context.Context, calls []*Call) (left []*Call, f *fault) {
	request, err := encodeRequest(calls)
	if err != nil {
		return calls, l.fault(refusal.Invalid, "encode the request: %v", err)
	}
	done, f := l.awaitTurn(ctx, len(calls))
	if f != nil {
		return calls, f
	}
	defer done()

	sent := time.Now()
	body := bodies.Get().(*bytes.Buffer)
	defer bodies.Put(body)
	body.Reset()
	status, retryAfter, f := l.post(ctx, request, body)
	if left = calls; f == nil {
		left, f = l.resolve(calls, status, body.Bytes())
		l.noteMethods(calls)
	}
	if f != nil {
		f.retryAfter = retryAfter
		for _, call := range left {
			call.InDoubt = call.InDoubt || f.Kind != refusal.Throttle
		}
	}
	if ctx.Err() != nil {
		return left, f
	}
	if learnt := l.record(sent, len(calls), f); learnt {
		l.client.limits.save(l.endpoint)
	}
	return left, f
}

// expiry fires when a wait has lasted too long. Only a foreground call tires of waiting.
func (l link) expiry() <-chan time.Time {
	if l.client.background {
		return nil
	}
	return time.After(l.timeout)
}

// acquire takes a place in a semaphore.
func (l link) acquire(ctx context.Context, semaphore chan struct{}) *fault {
	select {
	case semaphore <- struct{}{}:
		return nil
	case <-l.expiry():
		return l.silence()
	case <-ctx.Done():
		return l.fault(refusal.Unreachable, "%v", ctx.Err())
	}
}
