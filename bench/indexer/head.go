package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/store"
)

// warmUp is left out of the figures: a restart first checks what it had.
const warmUp = 5 * time.Second

// measureHead mines at mainnet's pace under a running indexer, and times each
// block from its mining until another process can read it in the index.
func (b *bench) measureHead(ctx context.Context) error {
	// Ten minutes of mainnet.
	s, err := startServer(ctx, history{Swaps: 14_000, Pools: 80})
	if err != nil {
		return err
	}
	defer s.stop()
	if _, err := b.raceOurs(ctx, s, "head"); err != nil {
		return err
	}
	index, err := store.OpenReader(ctx, b.indexPath("head"), s.Profile)
	if err != nil {
		return err
	}
	defer index.Close()
	p, err := b.startIndexer(ctx, s, "head")
	if err != nil {
		return err
	}
	defer p.stop()

	if _, _, err := follow(ctx, s, index, p, warmUp); err != nil {
		return err
	}
	delays, t, err := follow(ctx, s, index, p, b.headFor)
	if err != nil {
		return err
	}
	fmt.Printf("\nHead to visible row, over %d blocks at ten a second\n", len(delays))
	table := newTable("median\t99th percentile\tslowest\trequests/s\tcalls/s")
	fmt.Fprintf(table, "%s\t%s\t%s\t%.1f\t%.1f\n", milliseconds(quantile(delays, 0.5)), milliseconds(quantile(delays, 0.99)), milliseconds(quantile(delays, 1)),
		float64(t.Requests)/b.headFor.Seconds(), float64(t.Calls)/b.headFor.Seconds())
	if err := table.Flush(); err != nil {
		return err
	}
	fmt.Println("Calls:", t.Methods)
	return nil
}

// follow returns the delay of each block mined in a span of time, and the traffic meanwhile.
func follow(ctx context.Context, s *server, index *store.Store, p *process, span time.Duration) (delays []time.Duration, t traffic, err error) {
	if _, err := s.traffic(ctx); err != nil {
		return nil, t, err
	}
	const interval = time.Second / fakechain.BlocksPerSecond
	first, blocks := s.Head+1, int(span/interval)
	var mined sync.Map // block number to time
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for range blocks {
			<-ticker.C
			mined.Store(s.Head+1, time.Now())
			if err := s.post(ctx, "/mine", &s.Head); err != nil {
				return err
			}
		}
		t, err = s.traffic(ctx)
		return err
	})
	group.Go(func() error {
		for deadline := time.Now().Add(span + time.Minute); len(delays) < blocks; {
			select {
			case <-p.exited:
				return cmp.Or(p.err, errors.New("the indexer stopped"))
			case <-time.After(10 * time.Millisecond):
			}
			status, err := index.Status(ctx)
			if err != nil {
				return err
			}
			for block := first + uint64(len(delays)); block <= status.HeadBlock; block++ {
				at, _ := mined.Load(block)
				delays = append(delays, time.Since(at.(time.Time)))
			}
			if time.Now().After(deadline) {
				return errors.New("the indexer fell a minute behind the head")
			}
		}
		return nil
	})
	err = group.Wait()
	return delays, t, err
}
