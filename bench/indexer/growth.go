package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hookline/hookline/store"
)

// mainnetBlocks makes most pools far older than the swaps that are kept.
const mainnetBlocks = 150_000_000

// measureGrowth indexes one history and another ten times its size.
func (b *bench) measureGrowth(ctx context.Context) error {
	fmt.Printf("\nGrowth, on a chain of %d blocks\n", mainnetBlocks)
	table := newTable("swaps\tpools\tlogs/s\twith jobs\tpeak memory\tbytes a swap\twhole file\tranking, median\tslowest kind")
	var outcomes []outcome
	for _, part := range []int{10, 1} {
		h := history{Swaps: b.growthSwaps / part, Pools: b.growthPools / part, Blocks: mainnetBlocks}
		o, figures, err := b.grow(ctx, h)
		if err != nil {
			return err
		}
		fmt.Fprintf(table, "%d\t%d\t%.0f\t%.0f s\t%s\t%s\n", h.Swaps, h.Pools, o.rate(), o.ended.Sub(o.FirstLogs).Seconds(), megabytes(o.peak), figures)
		outcomes = append(outcomes, o)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	fmt.Printf("The rate changes by %+.0f%%.\n", (outcomes[1].rate()/outcomes[0].rate()-1)*100)
	fmt.Printf("Swaps a second in each tenth of the larger run, pools being read meanwhile: %.0f\n", outcomes[1].tenths(b.growthSwaps))
	return nil
}

func (b *bench) grow(ctx context.Context, h history) (o outcome, figures string, err error) {
	s, err := startServer(ctx, h)
	if err != nil {
		return o, "", err
	}
	defer s.stop()
	name := fmt.Sprint("growth-", h.Swaps)
	if o, err = b.raceOurs(ctx, s, name); err != nil {
		return o, "", err
	}
	var swapBytes, fileBytes int64
	err = queryRow(ctx, b.indexPath(name), `SELECT sum(pgsize) FILTER (WHERE name IN (SELECT name FROM sqlite_schema WHERE tbl_name = 'swaps')),
		sum(pgsize) FROM dbstat('main', 1)`, &swapBytes, &fileBytes)
	if err != nil {
		return o, "", err
	}
	times, err := b.timeRankings(ctx, s, name)
	if err != nil {
		return o, "", err
	}
	return o, fmt.Sprintf("%.1f\t%s\t%s\t%s", float64(swapBytes)/float64(h.Swaps), megabytes(fileBytes), milliseconds(quantile(times, 0.5)), milliseconds(quantile(times, 1))), nil
}

// timeRankings returns the median time of each kind of hook ranking.
func (b *bench) timeRankings(ctx context.Context, s *server, name string) (medians []time.Duration, err error) {
	index, err := store.OpenReader(ctx, b.indexPath(name), s.Profile)
	if err != nil {
		return nil, err
	}
	defer index.Close()
	for _, window := range []store.Window{"1h", "24h", "7d", "all"} {
		for _, order := range []store.Order{store.BySwaps, store.ByVolume, store.ByPools} {
			times := make([]time.Duration, 9)
			for i := range times {
				began := time.Now()
				hooks, _, err := index.Hooks(ctx, store.HookFilter{Window: window, Order: order})
				if times[i] = time.Since(began); err != nil {
					return nil, err
				}
				if len(hooks) == 0 {
					return nil, fmt.Errorf("the ranking by %s over %s is empty", order, window)
				}
			}
			medians = append(medians, quantile(times, 0.5))
		}
	}
	return medians, nil
}

// tenths gives the rate of swaps over each tenth of the total. Commits are
// large, so in a short run some tenths fall together and are given once.
func (o outcome) tenths(total int) (rates []float64) {
	last := sample{at: o.FirstLogs}
	for _, now := range o.progress {
		if now.swaps*10/int64(total) > last.swaps*10/int64(total) {
			rates, last = append(rates, float64(now.swaps-last.swaps)/now.at.Sub(last.at).Seconds()), now
		}
	}
	return rates
}

func quantile(times []time.Duration, q float64) time.Duration {
	return slices.Sorted(slices.Values(times))[int(q*float64(len(times)-1))]
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }
