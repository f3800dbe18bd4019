package chain

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/hookline/hookline/chain/internal/adapt"
	"github.com/hookline/hookline/chain/internal/refusal"
)

const (
	// assurance is how often in a row an endpoint must be plainly current before
	// the others go unasked. Asking them afterwards takes a round trip more.
	assurance = 10
	// pacedComparison is how often a job asks the other endpoints, which may be paid ones.
	pacedComparison = 5 * time.Second
	// silentWitness is how long an endpoint that kept a comparison waiting is left out of them.
	silentWitness = 15 * time.Second
)

// ErrStuck is wrapped by the error of a call for the latest state when some
// endpoint answers but is known to trail the chain, and no other could serve it.
var ErrStuck = errors.New("the RPC endpoint is stuck")

// headWatch is what is known of one endpoint's latest block. The endpoint's lock guards it.
type headWatch struct {
	latest adapt.Head
	// trailing is set while another endpoint is known to be ahead.
	trailing              bool
	current               int // times in a row
	compared, keptWaiting time.Time
}

// readsLatest says whether a stuck endpoint would answer the call wrongly.
func (c *Call) readsLatest() bool {
	return c.Method == "eth_blockNumber" || c.Method == "eth_getTransactionReceipt" || slices.Contains(c.Params, any("latest"))
}

func (c *Call) readsLatestHeader() bool {
	header, ok := c.Result.(*headerResult)
	return ok && header.asked == Latest
}

// sendAtHead is send, except that it takes no answer about the latest state from
// an endpoint that trails another. Heads are read beside the calls,
// so this costs a round trip only when it changes the endpoint.
func (l link) sendAtHead(ctx context.Context, calls []*Call) (left []*Call, f *fault) {
	all := l.client.callEndpoints()
	if len(all) < 2 || !slices.ContainsFunc(calls, (*Call).readsLatest) {
		return l.send(ctx, calls)
	}
	began := time.Now()
	othersCtx, dismissOthers := context.WithCancel(ctx)
	var own, theirs sync.WaitGroup
	defer theirs.Wait()
	defer dismissOthers()
	askOthers := sync.OnceFunc(func() {
		if !l.comparisonDue(ctx) {
			return
		}
		for _, e := range all {
			if e != l.endpoint {
				theirs.Go(func() { l.client.readHead(othersCtx, e) })
			}
		}
	})
	// A preferred endpoint that was left is watched, to be taken again when it moves.
	standingIn := slices.ContainsFunc(all[:slices.Index(all, l.endpoint)], (*endpoint).trails)
	if standingIn || l.inDoubt() {
		askOthers()
	}
	if !slices.ContainsFunc(calls, (*Call).readsLatestHeader) {
		own.Go(func() { _ = l.ask(ctx, HeaderAt(Latest, new(Header))) })
	}
	left, f = l.send(ctx, calls)
	own.Wait()
	if len(left) == len(calls) {
		return left, f
	}
	if !l.isCurrent() || standingIn {
		askOthers()
		theirs.Wait()
	}
	if stuck := l.compareHeads(all, began); stuck != nil {
		return calls, stuck
	}
	return left, f
}

// inDoubt says whether the endpoint's own head is unlikely to show that it is current.
func (e *endpoint) inDoubt() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.trailing || e.current < assurance
}

func (e *endpoint) trails() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.trailing
}

func (e *endpoint) isCurrent() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.current++; !e.latest.Current(time.Now()) {
		e.current = 0
	}
	return e.current > 0
}

func (l link) comparisonDue(ctx context.Context) bool {
	_, paced := l.client.jobOf(ctx)
	l.mu.Lock()
	defer l.mu.Unlock()
	if paced && !l.trailing && time.Since(l.compared) < l.scale(pacedComparison) {
		return false
	}
	l.compared = time.Now()
	return true
}

// readHead gives an endpoint one short try at showing its latest block.
func (c *Client) readHead(ctx context.Context, e *endpoint) {
	var skip bool
	if e.locked(func() { skip = e.restLeft(true) > 0 || time.Since(e.keptWaiting) < e.scale(silentWitness) }); skip {
		return
	}
	l := link{c, e, c.opts.Timeout}
	short, cancel := context.WithTimeout(ctx, l.timeout/5)
	defer cancel()
	if l.checkChain(short) == nil {
		_ = l.ask(short, HeaderAt(Latest, new(Header))) // without an answer, its last head stands
	}
	if short.Err() != nil && ctx.Err() == nil {
		e.locked(func() { e.keptWaiting = time.Now() })
	}
}

// compareHeads judges this endpoint, and the others that have shown their head
// since a time. It returns a fault if this one trails. A head once seen counts
// even if its endpoint has gone down, for the chain did get that far. One dated
// in the future does not.
func (l link) compareHeads(all []*endpoint, since time.Time) (stuck *fault) {
	heads := make([]adapt.Head, len(all))
	for i, e := range all {
		e.locked(func() { heads[i] = e.latest })
	}
	for i, e := range all {
		if e != l.endpoint && heads[i].Seen.Before(since) {
			continue
		}
		leader := slices.IndexFunc(heads, func(other adapt.Head) bool {
			return heads[i].Trails(other) && (l.client.maxBlockAge == 0 || time.Until(other.Time) <= l.client.maxBlockAge)
		})
		e.locked(func() { e.trailing = leader >= 0 })
		if e == l.endpoint && leader >= 0 {
			stuck = e.fault(refusal.Behind, "is stuck at block %d, while %s has reached block %d", heads[i].Number, all[leader].name, heads[leader].Number)
			stuck.stuck = true
		}
	}
	return stuck
}
