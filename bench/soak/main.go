// Command soak runs the built indexer and MCP server under steady load and provider
// faults, and fails if they grow or lose a swap. It needs Linux and Node.js.
//
//	go run ./bench/soak             20 minutes
//	go run ./bench/soak -for 30s
//
// One chain cannot give both kinds of load: the synthetic chain has mainnet's
// volume but no EVM, and anvil has Uniswap's contracts but takes most of a core
// to mine ten blocks a second. So there are two indexers. "busy" follows the
// synthetic chain at ten blocks a second. "real" follows anvil at a block every
// two seconds, and the MCP server quotes from its index. Both meet faults, reorgs
// and SQL readers. All traffic is on loopback.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// overtime bounds all that is not the soak itself: building, catching up and checking.
const overtime = 10 * time.Minute

func main() {
	span := flag.Duration("for", 20*time.Minute, "how long the load lasts")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *span)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
	fmt.Println("\nPassed: flat, and nothing lost.")
}

func run(ctx context.Context, span time.Duration) (err error) {
	if span < 20*time.Second || runtime.GOOS != "linux" {
		return errors.New("it needs Linux, and -for of at least 20s")
	}
	ctx, cancel := context.WithTimeout(ctx, span+overtime)
	defer cancel()
	dir, err := os.MkdirTemp("", "hookline-soak-")
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			err = fmt.Errorf("%w\nthe logs and indexes are in %s", err, dir)
		} else {
			err = os.RemoveAll(dir)
		}
	}()
	const commands = "github.com/hookline/hookline/cmd/"
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", dir, commands+"indexer", commands+"mcp").CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}

	s := &soak{dir: dir}
	defer s.close()
	if err := s.start(ctx); err != nil {
		return err
	}
	fmt.Printf("%s, %d cores, %s from %s\n", runtime.Version(), runtime.NumCPU(), span, time.Now().Format(time.TimeOnly))
	quarters, err := s.load(ctx, span)
	if err != nil {
		return err
	}
	return errors.Join(s.judge(quarters), s.busy.checkSwaps(ctx), s.real.checkSwaps(ctx), s.shutDown())
}

// load keeps everything busy for the span, and returns what was measured in each quarter.
func (s *soak) load(ctx context.Context, span time.Duration) (quarters []quarter, err error) {
	group, running := errgroup.WithContext(ctx)
	running, stop := context.WithCancel(running)
	defer stop()
	for _, w := range s.workers() {
		// A step is never cut short, so that the chains end in a known state.
		group.Go(func() error { return repeat(running, w.every, func(n int) error { return w.step(ctx, n) }) })
	}
	group.Go(func() error {
		defer stop()
		for n := range 4 {
			q, err := s.measure(running, span/4)
			if err != nil {
				return err
			}
			quarters = append(quarters, q)
			s.report(n+1, q)
		}
		return nil
	})
	err = group.Wait()
	return quarters, errors.Join(err, ctx.Err())
}

// repeat calls step with 1, 2, 3 and so on until ctx ends. It catches up after a
// slow step, so the rate holds on a loaded machine.
func repeat(ctx context.Context, every time.Duration, step func(n int) error) error {
	for n, start := 1, time.Now(); ctx.Err() == nil; n++ {
		select {
		case <-ctx.Done():
		case <-time.After(time.Until(start.Add(time.Duration(n) * every))):
			if err := step(n); err != nil {
				return err
			}
		}
	}
	return nil
}

// await tries until check passes, and returns its last error if it never does.
func await(ctx context.Context, patience time.Duration, check func() error) error {
	for deadline := time.Now().Add(patience); ; time.Sleep(500 * time.Millisecond) {
		if err := check(); err == nil || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}
