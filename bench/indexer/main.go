// Command indexer measures the indexer against a synthetic chain, beside its peers.
//
//	go run ./bench/indexer                     every part at full size
//	go run ./bench/indexer -parts plain,head -swaps 100000 -pools 2000
//
// The envio part needs Node.js 22.15 or later, npm and PostgreSQL's server
// programs. Peak memory is read from /proc, so it is reported on Linux only.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

var allParts = []string{"requests", "plain", "envio", "growth", "convert", "head"}

// bench is one run's settings.
type bench struct {
	parts                    []string
	swaps, pools             int
	growthSwaps, growthPools int
	headFor                  time.Duration
	indexer, dir             string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if len(os.Args) == 3 && os.Args[1] == serveArgument {
		err = serve(os.Args[2])
	} else {
		err = run(ctx)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	var b bench
	parts := flag.String("parts", strings.Join(allParts, ","), "what to measure: requests is by job, plain and envio are peers, growth is rate, memory, disk and ranking, convert is an older index and find_token, head is latency")
	flag.IntVar(&b.swaps, "swaps", 1_000_000, "swaps in the comparison with peers")
	flag.IntVar(&b.pools, "pools", 20_000, "pools in the comparison with peers")
	flag.IntVar(&b.growthSwaps, "growth-swaps", 10_000_000, "swaps in the conversion and the larger growth run; the smaller has a tenth")
	flag.IntVar(&b.growthPools, "growth-pools", 1_000_000, "pools in the conversion and the larger growth run; the smaller has a tenth")
	flag.DurationVar(&b.headFor, "head-for", time.Minute, "how long to follow the head")
	flag.StringVar(&b.indexer, "indexer", "", "the indexer `binary` (default: build ./cmd/indexer)")
	keep := flag.String("keep", "", "a `directory` to leave the databases and logs in (default: a temporary one)")
	flag.Parse()

	b.parts = strings.Split(*parts, ",")
	for _, part := range b.parts {
		if !slices.Contains(allParts, part) {
			return fmt.Errorf("there is no part %q: use %s", part, strings.Join(allParts, ", "))
		}
	}
	if min(b.swaps, b.growthSwaps/10) < 100 || min(b.pools, b.growthPools/10) < 10 || b.headFor < time.Second {
		return errors.New("each run needs at least 100 swaps, 10 pools and a second at the head")
	}
	var err error
	if b.dir, err = workDir(*keep); err != nil {
		return err
	}
	if *keep == "" {
		defer os.RemoveAll(b.dir)
	}
	if err := b.buildIndexer(ctx); err != nil {
		return err
	}

	fmt.Printf("%s, %s/%s, %d cores shared by the server and whatever is measured\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	for _, part := range []struct {
		wanted bool
		run    func(context.Context) error
	}{
		{b.wants("requests") || b.wants("plain") || b.wants("envio"), b.comparePeers}, {b.wants("growth"), b.measureGrowth},
		{b.wants("convert"), b.measureConversion}, {b.wants("head"), b.measureHead},
	} {
		if part.wanted {
			if err := part.run(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *bench) wants(part string) bool { return slices.Contains(b.parts, part) }
