package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"text/tabwriter"
	"time"
)

// outcome is one contender's backfill of a whole history.
type outcome struct {
	traffic
	// stored is when every log was in the database. The indexer then goes on to
	// token names, ranks and passports, which no peer does, until it has ended.
	stored, ended time.Time
	rows          int
	peak          int64
	progress      []sample
}

type sample struct {
	at    time.Time
	swaps int64
}

func (o outcome) seconds() float64 { return o.stored.Sub(o.FirstLogs).Seconds() }

func (o outcome) rate() float64 { return float64(o.rows) / o.seconds() }

// race runs one contender, and refuses its time unless it stored every log.
func race(ctx context.Context, s *server, name string, contender func() (outcome, error)) (outcome, error) {
	if _, err := s.traffic(ctx); err != nil {
		return outcome{}, err
	}
	o, err := contender()
	if err == nil && (o.rows > s.Logs || o.rows < s.Logs-s.Optional) {
		err = fmt.Errorf("stored %d of %d logs", o.rows, s.Logs)
	}
	if err != nil {
		return o, fmt.Errorf("%s: %w", name, err)
	}
	o.traffic, err = s.traffic(ctx)
	return o, err
}

func (b *bench) raceOurs(ctx context.Context, s *server, name string) (outcome, error) {
	return race(ctx, s, "hookline", func() (outcome, error) { return b.backfill(ctx, s, name) })
}

func (b *bench) comparePeers(ctx context.Context) error {
	s, err := startServer(ctx, history{Swaps: b.swaps, Pools: b.pools})
	if err != nil {
		return err
	}
	defer s.stop()
	fmt.Printf("\nBackfill of %d logs (%d swaps, %d pools) under the official endpoint's caps\n", s.Logs, s.Swaps, s.Pools)
	table := newTable("\tseconds\tlogs/s\thookline is\twith its jobs\trequests\tpeak memory")

	ours, err := b.raceOurs(ctx, s, "peers")
	if err != nil {
		return err
	}
	whole := ours.ended.Sub(ours.FirstLogs).Seconds()
	fmt.Fprintf(table, "hookline\t%.1f\t%.0f\t\t%.1f s\t%d\t%s\n", ours.seconds(), ours.rate(), whole, ours.Requests, megabytes(ours.peak))
	for _, peer := range []struct {
		part, name string
		run        func(context.Context, *server) (outcome, error)
	}{{"plain", "go-ethereum loop", b.plainLoop}, {"envio", "Envio HyperIndex " + envioVersion, b.envio}} {
		if !b.wants(peer.part) {
			continue
		}
		o, err := race(ctx, s, peer.name, func() (outcome, error) { return peer.run(ctx, s) })
		if err != nil {
			return err
		}
		fmt.Fprintf(table, "%s\t%.1f\t%.0f\t%.2fx\t%.2fx\t%d\t%s\n",
			peer.name, o.seconds(), o.rate(), ours.rate()/o.rate(), o.seconds()/whole, o.Requests, megabytes(o.peak))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return b.printRequests("peers")
}

// printRequests shows the indexer's own count, from its log.
func (b *bench) printRequests(name string) error {
	log, err := os.ReadFile(filepath.Join(b.dir, name+".log"))
	if err != nil {
		return err
	}
	table := newTable("hookline's job\trequests")
	for _, job := range regexp.MustCompile(`(\w+)=(\d+)`).FindAllSubmatch(regexp.MustCompile(`msg=requests .*`).Find(log), -1) {
		fmt.Fprintf(table, "%s\t%s\n", job[1], job[2])
	}
	return table.Flush()
}

func newTable(heading string) *tabwriter.Writer {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, heading)
	return table
}

// peerRange is the widest range of blocks that stays under the cap of 10,000
// logs. The peers are told it; the indexer has to find it out.
func (s *server) peerRange() uint64 { return max(8500*s.Head/uint64(s.Logs), 1) }
