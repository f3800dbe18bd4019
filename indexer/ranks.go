package indexer

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

type rankingState struct {
	// due is set by every write.
	due       atomic.Bool
	notBefore time.Time
	running   sync.Mutex
}

// rank rests ten times as long as it worked: a small index is ranked at once,
// and a large one does not spend its time on it.
func (x *Indexer) rank(ctx context.Context) (bool, error) {
	began := time.Now()
	if began.Before(x.ranking.notBefore) {
		return false, nil
	}
	defer func() { x.ranking.notBefore = time.Now().Add(10 * time.Since(began)) }()
	return x.rankNow(ctx)
}

func (x *Indexer) rankNow(ctx context.Context) (bool, error) {
	x.ranking.running.Lock()
	defer x.ranking.running.Unlock()
	if !x.ranking.due.Swap(false) {
		// Audits and verdicts are stored by others, also by other processes.
		if due, err := x.store.EarningsDue(ctx); !due {
			return false, err
		}
	}
	err := x.store.Rank(ctx)
	if err != nil {
		x.ranking.due.Store(true)
	}
	return false, err
}
