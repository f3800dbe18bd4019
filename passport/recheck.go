package passport

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/passport/internal/proxy"
)

// concurrentResolves bounds the burst of requests at a first sight.
const concurrentResolves = 4

// memory is what this process has seen for itself. It guards trades while no
// indexer runs, and lasts until the process ends or the operator accepts the code.
type memory struct {
	mu        sync.Mutex
	sightings map[era]sighting
}

// era is an address between two acceptances.
type era struct {
	address     common.Address
	acceptances int
}

type sighting struct {
	// first is the code at first sight, kept if the index had no pin to go by.
	first *proxy.Trace
	block uint64
	// changed is why the code was found to differ.
	changed string
}

func (m *memory) recall(r *record) sighting {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.sightings[era{r.Address, r.trust.Acceptances}]
}

// update keeps the earliest first sight and the earliest change.
func (m *memory) update(r *record, news sighting) {
	m.mu.Lock()
	defer m.mu.Unlock()
	key := era{r.Address, r.trust.Acceptances}
	s := m.sightings[key]
	if s.first == nil {
		s.first, s.block = news.first, news.block
	}
	s.changed = cmp.Or(s.changed, news.changed)
	if m.sightings == nil {
		m.sightings = map[era]sighting{}
	}
	m.sightings[key] = s
}

// usable reports whether the index has a pin that the profile does not overrule.
func (r *record) usable() bool { return r.exists() && r.objection(r.pinned) == "" }

// baseline returns the code to compare with, if any, and the block of that reading.
func (r *record) baseline(s sighting) (*proxy.Trace, uint64) {
	if s.first == nil && r.usable() {
		return &r.pinned, r.trust.SeenBlock
	}
	return s.first, s.block
}

// Standing returns what the index holds on a hook, and any change that this
// process has seen since. It makes no RPC call.
func (i *Inspector) Standing(ctx context.Context, hook common.Address) (Standing, error) {
	r, err := i.record(ctx, hookSubject(hook))
	if err != nil {
		return Standing{}, err
	}
	t := r.trust
	return Standing{r.pin(i.memory.recall(r)), t.Score, Rating(t.Rating), t.TakeBps, t.GapBps, t.SellBlocked}, nil
}

// pin is the verdict without a fresh look at the chain.
func (r *record) pin(s sighting) Pin {
	pin := Pin{Address: r.Address, Name: r.name}
	pin.Status, pin.Reason = r.verdict(s)
	code, _ := r.baseline(s)
	if code == nil {
		return pin
	}
	pin.PinnedCodehash = code.Root().Codehash
	if r.usable() {
		code = &r.seen
	}
	pin.Codehash, pin.Size = code.Root().Codehash, code.Root().Size
	pin.Proxy, pin.Implementation = code.Kind(), code.Implementation
	pin.Upgradeable, pin.Unresolved = code.Upgradeable, code.IsUnresolved()
	return pin
}

func (r *record) verdict(s sighting) (Status, string) {
	switch {
	case r.usable() && r.status() == Changed:
		return Changed, r.trust.Reason
	case s.changed != "":
		return Changed, s.changed
	case r.name != "":
		return Match, ""
	case !r.exists() && s.first != nil && !s.first.HasCode():
		return NoCode, reasonNoCode
	case !r.exists(), r.trust.Name != "" && r.trust.Score == nil: // a contract's pin is no pass as a hook
		return New, "the indexer has not inspected it yet"
	case s.first != nil && s.first.Fingerprint() != r.pinned.Fingerprint():
		return Changed, proxy.Difference(*s.first, r.pinned)
	}
	return r.status(), r.trust.Reason
}

// Recheck compares the profile's contracts, the Stock Token beacon and these
// hooks with their pins, at a block or at [chain.Latest]. A change that it sees
// holds for this Inspector until the code is accepted.
//
// It takes one round trip. An address that the index has no pin for costs more
// the first time, and is then compared with that first sight.
func (i *Inspector) Recheck(ctx context.Context, block uint64, hooks []common.Address) (Check, error) {
	subjects := slices.Clone(i.contracts)
	for _, hook := range hooks {
		subjects = append(subjects, hookSubject(hook))
	}
	records, err := i.records(ctx, subjects...)
	if err != nil {
		return Check{}, err
	}
	traces, err := i.baselines(ctx, block, records)
	if err != nil {
		return Check{}, err
	}
	verdicts, block, err := proxy.Verify(ctx, i.client, block, traces)
	if err != nil {
		return Check{}, err
	}

	check := Check{Hooks: make(map[common.Address]Pin, len(hooks))}
	for n, r := range records {
		if pin := i.compare(r, traces[n], verdicts[n], block); r.name != "" {
			check.Contracts = append(check.Contracts, pin)
		} else {
			check.Hooks[r.Address] = pin
		}
	}
	return check, nil
}

// baselines returns the code to compare each record with, and reads it where there is none.
func (i *Inspector) baselines(ctx context.Context, block uint64, records []*record) ([]proxy.Trace, error) {
	traces := make([]proxy.Trace, len(records))
	var unseen []int
	for n, r := range records {
		if known, _ := r.baseline(i.memory.recall(r)); known != nil {
			traces[n] = *known
		} else {
			unseen = append(unseen, n)
		}
	}
	if len(unseen) > 0 && block == chain.Latest {
		head, err := i.header(ctx, block)
		if err != nil {
			return nil, err
		}
		block = head.Number
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentResolves)
	for _, n := range unseen {
		group.Go(func() error {
			r := records[n]
			found, err := i.resolve(ctx, i.subject(r.Address), block)
			if traces[n] = found.Trace; err == nil && r.objection(found.Trace) == "" {
				i.memory.update(r, sighting{first: &found.Trace, block: block})
			}
			return err
		})
	}
	return traces, group.Wait()
}

func (i *Inspector) compare(r *record, baseline proxy.Trace, live proxy.Verdict, block uint64) Pin {
	reason := r.objection(baseline)
	if reason == "" && live.Difference != "" {
		reason = changedAt(live.Difference, block)
		// An endpoint that lags behind the pin shows older code, not a change to remember.
		if _, pinnedAt := r.baseline(i.memory.recall(r)); block >= pinnedAt {
			i.memory.update(r, sighting{changed: reason})
		}
	}
	pin := r.pin(i.memory.recall(r))
	pin.Codehash, pin.Size = live.Root.Codehash, live.Root.Size
	if reason != "" && pin.Status != Changed {
		pin.Status, pin.Reason = Changed, reason
	}
	return pin
}
