package passport

import (
	"cmp"
	"context"
	"sync"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport/internal/inbox"
	"github.com/hookline/hookline/passport/internal/proxy"
)

// memory is what this process has seen for itself. It guards trades where the
// index has no pin, or the inbox cannot be written.
type memory struct {
	mu        sync.Mutex
	sightings map[inbox.Key]sighting
}

// sighting is what was seen of an address between two acceptances.
type sighting struct {
	// first is the code at first sight, kept if the index had no pin to go by.
	first *proxy.Trace
	block uint64
	// change has a Detail once the code was found to differ.
	change inbox.Report
}

func (r *record) key() inbox.Key {
	return inbox.Key{Address: r.Address, Acceptances: r.trust.Acceptances}
}

func (m *memory) recall(key inbox.Key) sighting {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.sightings[key]
}

// update keeps the earliest first sight and the earliest change.
func (m *memory) update(key inbox.Key, news sighting) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.sightings[key]
	if s.first == nil {
		s.first, s.block = news.first, news.block
	}
	s.change = cmp.Or(s.change, news.change)
	if m.sightings == nil {
		m.sightings = map[inbox.Key]sighting{}
	}
	m.sightings[key] = s
}

// recordsAndReports adds to each record a change that waits in the inbox.
func (i *Inspector) recordsAndReports(ctx context.Context, subjects ...subject) ([]*record, error) {
	// The inbox comes first: a report leaves it only after the index has it.
	reports, err := i.inbox.List()
	if err != nil {
		return nil, err
	}
	records, err := i.records(ctx, subjects...)
	for _, r := range records {
		for _, report := range reports {
			if report.Address == r.Address && report.Acceptances == r.trust.Acceptances {
				r.reports = append(r.reports, report)
			}
		}
	}
	return records, err
}

// reported returns why some process found the code under a key changed, or "".
func (r *record) reported(key inbox.Key, own sighting) string {
	for _, report := range append([]inbox.Report{own.change}, r.reports...) {
		if report.Key == key && report.Detail != "" {
			return changedAt(report.Detail, report.Block)
		}
	}
	return ""
}

// report hands the indexer a change. If that fails, the next check tries again.
func (i *Inspector) report(ctx context.Context, change inbox.Report) {
	if err := i.inbox.Post(change); err != nil {
		i.log.ErrorContext(ctx, "a change of code could not be saved for the indexer, and a restart would forget it",
			"address", text.Hex(change.Address), "detail", change.Detail, "cause", err)
	}
}

// takeReports moves the inbox into the index.
func (i *Inspector) takeReports(ctx context.Context, head chain.Header) error {
	reports, err := i.inbox.List()
	if err != nil {
		return err
	}
	for _, report := range reports {
		if err := i.takeReport(ctx, report, head); err == nil {
			i.inbox.Remove(report.Key)
		} else if ignoreMoved(err) != nil {
			return err
		}
	}
	return nil
}

func (i *Inspector) takeReport(ctx context.Context, report inbox.Report, head chain.Header) error {
	r, err := i.record(ctx, i.subject(report.Address))
	if err != nil || report.Acceptances < r.trust.Acceptances {
		return err
	}
	if report.Pool != (common.Hash{}) && r.exists() {
		head.Number = cmp.Or(report.Block, head.Number)
		return i.changePool(ctx, report.Address, report.Pool, report.Detail, head, nil)
	}
	if r.status() == Changed {
		return nil
	}
	// A change that lasts is worded from the chain, and alerted once.
	if head.Number >= r.trust.SeenBlock {
		state, err := i.machine.At(ctx, head.Number)
		if err != nil {
			return err
		}
		found, err := i.resolve(ctx, state, r)
		if err != nil {
			return err
		}
		r.observe(found.Trace, head)
	}
	r.takeReport(report, head)
	if err := i.saveForProbe(ctx, r); err != nil || report.Pool == (common.Hash{}) {
		return err
	}
	return i.takeReport(ctx, report, head) // its hook has a pin by now
}

// takeReport records a change that a server saw, unless the pin has changed anyway.
func (r *record) takeReport(report inbox.Report, head chain.Header) {
	if r.status() != Changed && report.Pool == (common.Hash{}) {
		head.Number = cmp.Or(report.Block, head.Number)
		r.change(report.Detail+", as a server saw", report.Detail, head)
	}
}
