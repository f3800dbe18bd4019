package app

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/text"
)

const (
	// discoveryWait is how long after the start calls wait for the scan. Later ones
	// use the pools that are known.
	discoveryWait  = 20 * time.Second
	discoveryRetry = 30 * time.Second
)

// discovery is one scan of recent blocks, for a server that has no indexer.
type discovery struct {
	blocks  uint64
	tried   context.Context // done after the first attempt, or after discoveryWait
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func discoverBlocks() (uint64, error) {
	value := settings.Get("DISCOVER_BLOCKS")
	if value == "" {
		return 0, nil
	}
	blocks, err := strconv.ParseUint(value, 10, 63)
	if err != nil {
		return 0, fmt.Errorf("HOOKLINE_DISCOVER_BLOCKS (or ZHOOK_DISCOVER_BLOCKS) must be a number of blocks, not %q", text.Sanitize(value, 40))
	}
	return blocks, nil
}

func (m *Market) startDiscovery(ctx context.Context) {
	d := &m.discovery
	if d.blocks == 0 {
		return
	}
	ctx, d.cancel = context.WithCancel(ctx)
	var markTried context.CancelFunc
	d.tried, markTried = context.WithTimeout(ctx, discoveryWait)
	d.running.Go(func() {
		for {
			err := m.discover(ctx)
			markTried()
			if err == nil || ctx.Err() != nil {
				return
			}
			m.log.Warn("the scan for pools failed", "cause", err, "retryIn", discoveryRetry)
			select {
			case <-time.After(discoveryRetry):
			case <-ctx.Done():
				return
			}
		}
	})
}

// discover leaves the scan out where an indexer has covered the blocks.
func (m *Market) discover(ctx context.Context) error {
	status, err := m.Store.Status(ctx)
	if err != nil {
		return err
	}
	var head chain.Header
	if err := m.Client.Do(ctx, chain.HeaderAt(chain.Latest, &head)); err != nil {
		return err
	}
	if status.Problem(head.Number) == "" {
		return nil
	}
	return m.Router.Discover(ctx, m.discovery.blocks)
}

// AwaitPools holds a call back while the scan is new, so that the first quote
// does not miss its pools.
func (m *Market) AwaitPools(ctx context.Context) {
	if tried := m.discovery.tried; tried != nil {
		select {
		case <-tried.Done():
		case <-ctx.Done():
		}
	}
}

func (d *discovery) stop() {
	if d.cancel != nil {
		d.cancel()
		d.running.Wait()
	}
}
