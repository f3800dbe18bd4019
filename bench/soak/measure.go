package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	samplesPerQuarter = 30
	// The first quarter warms up. From the second to the last, a median may rise by
	// this factor and its gauge's slack.
	maxGrowth = 1.15
	// A WAL is a sawtooth, which the indexer cuts at 96 MB, so only its peak is judged.
	maxWALMegabytes = 128
	// A quote may meet a reorg or run out of retries.
	maxFailedQuotes = 0.02
)

// gauge names something that is sampled.
type gauge struct {
	name           string
	slack, ceiling float64 // one or the other
}

// quarter holds each gauge's samples.
type quarter map[gauge][]float64

func (q quarter) add(g gauge, value float64) { q[g] = append(q[g], value) }

func (q quarter) median(g gauge) float64 { return slices.Sorted(slices.Values(q[g]))[len(q[g])/2] }

func (q quarter) gauges() []gauge {
	return slices.SortedFunc(maps.Keys(q), func(a, b gauge) int { return strings.Compare(a.name, b.name) })
}

func (s *soak) measure(ctx context.Context, span time.Duration) (quarter, error) {
	q := quarter{}
	for end := time.Now().Add(span); time.Now().Before(end); time.Sleep(max(time.Second, span/samplesPerQuarter)) {
		for _, f := range []*follower{s.busy, s.real} {
			m, err := f.metrics(ctx)
			if err != nil {
				return nil, err
			}
			if m["process_resident_memory_bytes"] == 0 || m["go_goroutines"] == 0 {
				return nil, fmt.Errorf("%s's /metrics lacks its memory or goroutines", f.name)
			}
			q.add(gauge{name: f.name + " memory, MB", slack: 5}, m["process_resident_memory_bytes"]/1e6)
			q.add(gauge{name: f.name + " goroutines", slack: 4}, m["go_goroutines"])
			q.add(gauge{name: f.name + " WAL, MB", ceiling: maxWALMegabytes}, m["hookline_wal_bytes"]/1e6)
			q.add(gauge{name: f.name + " lag, s", ceiling: 60}, m["hookline_lag_seconds"])
		}
		memory, err := s.mcp.resident()
		if err != nil {
			return nil, err
		}
		q.add(gauge{name: "mcp memory, MB", slack: 5}, memory/1e6)
	}
	return q, nil
}

func (s *soak) report(n int, q quarter) {
	fmt.Printf("\n%-20s %8s %8s\n", fmt.Sprint("Quarter ", n), "median", "peak")
	for _, g := range q.gauges() {
		fmt.Printf("%-20s %8.1f %8.1f\n", g.name, q.median(g), slices.Max(q[g]))
	}
	fmt.Printf("So far: %d quotes (%d failed), %d queries (%d failed)\n",
		s.quotes.made.Load(), s.quotes.failed.Load(), s.queries.made.Load(), s.queries.failed.Load())
}

func (s *soak) judge(quarters []quarter) error {
	problems := growth(quarters)
	if made, failed := s.quotes.made.Load(), s.quotes.failed.Load(); made == 0 || float64(failed) > maxFailedQuotes*float64(made) {
		problems = append(problems, fmt.Errorf("%d of %d quotes failed", failed, made))
	}
	if made, failed := s.queries.made.Load(), s.queries.failed.Load(); made == 0 || failed > 0 {
		problems = append(problems, fmt.Errorf("%d of %d queries failed", failed, made))
	}
	return errors.Join(problems...)
}

// growth names each gauge that is not flat.
func growth(quarters []quarter) (problems []error) {
	for _, g := range quarters[0].gauges() {
		if g.ceiling == 0 {
			if early, late := quarters[1].median(g), quarters[3].median(g); late > early*maxGrowth+g.slack {
				problems = append(problems, fmt.Errorf("%s: grew from %.1f to %.1f", g.name, early, late))
			}
			continue
		}
		for n, q := range quarters {
			if peak := slices.Max(q[g]); peak > g.ceiling {
				problems = append(problems, fmt.Errorf("%s: reached %.1f in quarter %d", g.name, peak, n+1))
			}
		}
	}
	return problems
}
