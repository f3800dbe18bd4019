package chain

import (
	"context"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain/internal/adapt"
)

// Diagnosis is what one endpoint was found to do.
type Diagnosis struct {
	// Name is the endpoint's host, without any key.
	Name string
	// ChainID is zero if the endpoint did not tell.
	ChainID uint64
	// Err says why the endpoint cannot be used at all. The fields below are then incomplete.
	Err error

	Head Header
	// Latency is how long the request for the head took.
	Latency time.Duration
	Features
	// LogRange is the widest range of recent blocks served for one contract and
	// one event, up to 10 million or the chain's length. If none was, LogsErr says why.
	LogRange uint64
	LogsErr  error
	// HistoryErr is nil if logs are served back to the profile's start block.
	HistoryErr error
}

// Diagnose examines every endpoint on its own, with about ten requests each,
// and reports in the profile's order.
func (c *Client) Diagnose(ctx context.Context) []Diagnosis {
	reports := make([]Diagnosis, len(c.endpoints))
	var all sync.WaitGroup
	for i, e := range c.endpoints {
		all.Go(func() { reports[i] = c.only(e).diagnose(ctx, e) })
	}
	all.Wait()
	return reports
}

func (c *Client) diagnose(ctx context.Context, e *endpoint) Diagnosis {
	d := Diagnosis{Name: e.name}
	d.Err = c.retry(ctx, operation{name: "eth_getBlockByNumber", attempt: func(ctx context.Context, l link) *fault {
		start := time.Now()
		f := l.ask(ctx, HeaderAt(Latest, &d.Head))
		d.Latency = time.Since(start)
		return f
	}})
	if e.locked(func() { d.ChainID = e.chainID }); d.Err != nil {
		return d
	}
	if d.Features, d.Err = c.Features(ctx); d.Err != nil {
		return d
	}

	// No event has this topic, so only the cap on blocks can refuse the range.
	filter := Filter{Addresses: []common.Address{c.contracts.PoolManager.Address}, Topics: [][]common.Hash{{{31: 1}}}, Provisional: true}
	e.locked(func() { e.density(filter.key()).Served(adapt.MaxSpan, 0) })
	start := min(c.startBlock, d.Head.Number)
	page, err := c.Logs(ctx, filter, start, d.Head.Number)
	if err != nil {
		d.LogsErr, d.HistoryErr = err, err
		return d
	}
	d.LogRange = page.To - page.From + 1
	filter.Provisional = false
	_, d.HistoryErr = c.Logs(ctx, filter, start, start)
	return d
}
