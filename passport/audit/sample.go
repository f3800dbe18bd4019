package audit

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/lru"
	"golang.org/x/time/rate"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/fills"
	"github.com/hookline/hookline/store"
)

const (
	// keptBlocks is about how much state the official endpoint keeps.
	keptBlocks = 5000
	// limitShare is the audit's part of an endpoint's rate limit.
	limitShare = 0.2
	// An endpoint without a limit may be paid by the call, so there too the audit
	// replays no more blocks than the official one would allow it.
	blocksPerSecond, blockBurst = 0.4, 600
	// maxTries is how often a swap is asked for that the endpoint does not show.
	maxTries = 3
)

// Sampler audits the index's recent swaps: all if they are few, and otherwise a sample by stakes.
type Sampler struct {
	auditor *Auditor
	index   fills.Index
	budget  *rate.Limiter
	// random is seeded afresh, so that a hook cannot tell which fills will be looked at.
	random *rand.Rand
	pruned uint64
	tries  lru.BasicLRU[fills.Swap, int]
}

// NewSampler needs a store from store.Open.
func NewSampler(a *Auditor, s *store.Store) *Sampler {
	return &Sampler{
		auditor: a, index: fills.In(s), budget: rate.NewLimiter(blocksPerSecond, blockBurst),
		random: rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())), tries: lru.NewBasicLRU[fills.Swap, int](keptBlocks),
	}
}

// RunDue audits and stores one batch of swaps, and reports whether to go on at
// once. It must not be called while it runs.
func (s *Sampler) RunDue(ctx context.Context) (more bool, err error) {
	room := min(blocksAtOnce, int(s.budget.Tokens()))
	if room < 1 {
		return false, nil
	}
	pending, stakes, err := s.pending(ctx)
	if err != nil || len(pending) == 0 {
		return false, err
	}
	chosen, blocks := sample(pending, stakes, room, s.random)
	s.budget.AllowN(time.Now(), blocks)

	report, err := s.auditor.Swaps(chain.WithJob(ctx, chain.Job{Name: "audit", Share: limitShare}), chosen)
	s.pruned = max(s.pruned, report.Pruned)
	for _, moved := range report.Moved {
		tries, _ := s.tries.Get(moved)
		s.tries.Add(moved, tries+1)
	}
	if len(report.Fills) > 0 {
		err = errors.Join(err, s.index.Save(ctx, report.Fills))
	}
	return room == blocksAtOnce && len(report.Moved) < len(chosen), err
}

func (s *Sampler) pending(ctx context.Context) ([]fills.Swap, []fills.Stakes, error) {
	status, err := s.index.Status(ctx)
	if err != nil {
		return nil, nil, err
	}
	head := status.HeadBlock
	if s.pruned > head {
		s.pruned = 0 // a reorg took the index back
	}
	pending, err := s.index.Pending(ctx, store.Range{From: max(s.pruned+1, head-min(head, keptBlocks)), To: head})
	if err != nil {
		return nil, nil, err
	}
	hooks := map[common.Address]bool{}
	pending = slices.DeleteFunc(pending, func(swap fills.Swap) bool {
		hooks[swap.Hook] = true
		tries, _ := s.tries.Peek(swap)
		return tries >= maxTries
	})
	stakes, err := s.index.StakesOf(ctx, slices.Collect(maps.Keys(hooks)))
	return pending, stakes, err
}

// sample picks up to so many blocks, and returns their pending swaps. A hook
// with no fill audited today comes first. After that, each hook's share follows
// the root of its volume, and a switch or an unusual fee counts four times.
func sample(pending []fills.Swap, stakes []fills.Stakes, most int, random *rand.Rand) (chosen []fills.Swap, blocks int) {
	const volumeUnit, suspicion = 1000, 4
	byHook := map[common.Address]fills.Stakes{}
	for _, k := range stakes {
		byHook[k.Hook] = k
	}
	// Each swap draws a ticket, and a hook's swaps queue in the order of theirs.
	type entry struct {
		fills.Swap
		ticket, wait float64
	}
	queue := make([]entry, len(pending))
	for i, s := range pending {
		if queue[i] = (entry{Swap: s, ticket: random.ExpFloat64()}); s.UnusualFee {
			queue[i].ticket /= suspicion
		}
	}
	slices.SortFunc(queue, func(a, b entry) int { return cmp.Compare(a.ticket, b.ticket) })
	for i, e := range queue {
		k := byHook[e.Hook]
		weight := 1 + math.Sqrt(k.VolumeUSD/volumeUnit)
		if k.Switch || e.UnusualFee {
			weight *= suspicion
		}
		queue[i].wait = float64(k.Audited) / weight
		k.Audited++
		byHook[e.Hook] = k
	}
	slices.SortStableFunc(queue, func(a, b entry) int { return cmp.Compare(a.wait, b.wait) })

	picked := map[uint64]bool{}
	for _, e := range queue {
		if picked[e.Block] || len(picked) < most {
			picked[e.Block], chosen = true, append(chosen, e.Swap)
		}
	}
	return chosen, len(picked)
}
