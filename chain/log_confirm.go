package chain

import (
	"context"
	"time"

	"github.com/hookline/hookline/chain/internal/refusal"
)

// oddSilence is how many logs an end of a page may be short of, at the page's
// own density, before it is doubted. Chance does that to one end in 3,000.
const oddSilence = 8

// historyMemory is how long a look at an endpoint's oldest block is trusted.
const historyMemory = time.Minute

// stretch is a range of blocks, both ends included.
type stretch struct{ from, to uint64 }

// silences returns the parts of a page that a lagging, pruned or truncating
// node may have left out: all of an empty page, or an end with oddly few logs.
func (p Page) silences() []stretch {
	if len(p.Logs) == 0 {
		return []stretch{{p.From, p.To}}
	}
	first, last := p.Logs[0].Block, p.Logs[len(p.Logs)-1].Block
	odd := func(blocks uint64) bool { return blocks*uint64(len(p.Logs)) >= oddSilence*(p.To-p.From+1) }
	var silent []stretch
	if odd(p.To - last) {
		silent = append(silent, stretch{last + 1, p.To})
	}
	if odd(first - p.From) {
		silent = append(silent, stretch{p.From, first - 1})
	}
	return silent
}

// confirm checks that the page's endpoint has the blocks at both ends of its
// range, and asks for the silent parts again: another endpoint if one can
// answer, since it cannot share this one's fault. With a single endpoint that
// takes batches, all this is one request.
func (q *logQuery) confirm(ctx context.Context, l link, t *trial) *fault {
	silent := q.page.silences()
	if len(silent) == 0 {
		// A few logs from a pruned node look like all the logs of a sparse filter.
		if whole, f := l.keepsHistory(ctx); whole || f != nil {
			return f
		}
	}
	calls := []*Call{HeaderAt(q.page.From, new(Header)), HeaderAt(q.page.To, new(Header))}
	again := make([]logsResult, len(silent))
	witnessed := false
	for i, s := range silent {
		if q.askWitness(ctx, l, s, &again[i]) {
			witnessed = true
		} else {
			calls = append(calls, q.filter.call(s.from, s.to, &again[i]))
		}
	}
	if f := l.sendAll(ctx, calls); f != nil {
		if f.Kind == refusal.Pruned || f.null && calls[0].Err != nil && calls[1].Err == nil {
			return q.lacksOldest(l, t, f)
		}
		if f.Kind == refusal.Results || f.Kind == refusal.Range {
			return q.contradicted(l, t, stretch{q.page.From, q.page.To})
		}
		return f
	}
	for i, s := range silent {
		if page, err := newPage(q.filter, s.from, s.to, again[i]); err != nil || len(page.Logs) > 0 {
			if witnessed && s.from == q.page.From {
				l.notePruned(s.to)
			}
			return q.contradicted(l, t, s)
		}
	}
	return nil
}

// keepsHistory says whether the endpoint has blocks as old as the profile's
// first, so that a full node costs no request for each page.
func (l link) keepsHistory(ctx context.Context) (whole bool, f *fault) {
	var checked time.Time
	if l.locked(func() { whole, checked = l.wholeHistory, l.historyChecked }); time.Since(checked) < historyMemory {
		return whole, nil
	}
	f = l.ask(ctx, HeaderAt(max(l.client.startBlock, 1), new(Header))) // pruned nodes keep the genesis
	if f != nil && (f.Kind == refusal.Throttle || f.Kind == refusal.Unreachable) {
		return false, f
	}
	l.locked(func() { l.wholeHistory, l.historyChecked = f == nil, time.Now() })
	return f == nil, nil
}

// lacksOldest handles an endpoint that has the page's last block and not its
// first. It is pruned, unless a balancer sent that one call to a lagging node.
func (q *logQuery) lacksOldest(l link, t *trial, f *fault) *fault {
	if f.null {
		f = l.fault(refusal.Behind, "does not have block %d", q.page.From)
	}
	if t.strikes += strikesToShrink / 2; t.strikes >= strikesToShrink {
		f.Kind = refusal.Pruned
		q.adapt(l.endpoint, t, f, q.page.From)
	}
	return f
}

// contradicted handles an answer that left logs out. If that keeps happening
// the range is narrowed, for some providers cut long answers short in silence.
func (q *logQuery) contradicted(l link, t *trial, s stretch) *fault {
	f := l.fault(refusal.Behind, "left out logs of blocks %d to %d", s.from, s.to)
	t.strike(f, strikesToShrink/2, q.page.To-q.page.From+1)
	return f
}

// askWitness asks one other endpoint that looks able to serve the stretch, and
// says whether it answered.
func (q *logQuery) askWitness(ctx context.Context, source link, s stretch, out *logsResult) bool {
	c := source.client
	for _, e := range c.endpoints {
		points, rest := c.standing(e, true)
		if e == source.endpoint || points > 0 || rest > 0 || e.lacks(s.from) || e.rangeCap(q.key) <= s.to-s.from {
			continue
		}
		l := link{c, e, min(source.timeout, c.opts.Timeout)}
		f := l.checkChain(ctx)
		if f == nil {
			f = l.reach(ctx, s.to)
		}
		if f == nil {
			f = l.sendAll(ctx, []*Call{HeaderAt(s.from, new(Header)), q.filter.call(s.from, s.to, out)})
		}
		if ctx.Err() != nil {
			return false
		}
		switch e.judge(true, f); {
		case f == nil:
			return true
		case f.wrongChain:
			continue
		case f.Kind == refusal.Pruned, f.null:
			e.notePruned(s.from)
		case f.Kind == refusal.Range:
			e.locked(func() { e.ceiling(q.key).Refused(s.to-s.from+1, f.Limit) })
		}
		return false
	}
	return false
}

// sendAll makes calls of the client's own, and repeats those that failed for as
// long as that gets somewhere.
func (l link) sendAll(ctx context.Context, calls []*Call) *fault {
	for left := calls; len(left) > 0; {
		before := len(left)
		var f *fault
		if left, f = l.send(ctx, left); f != nil && (f.Kind == refusal.Throttle || len(left) == before && !f.adapted) {
			return f
		}
	}
	for _, call := range calls {
		if f := l.ownFailure(call); f != nil {
			return f
		}
	}
	return nil
}
