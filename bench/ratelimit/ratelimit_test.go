//go:build unix

// Package ratelimit runs the whole indexer on a local chain, behind a model of the
// official endpoint's rate limit and on a virtual clock, and prints what inspecting
// hooks costs there. It is a test because only a test can have that clock:
//
//	go test ./bench/ratelimit -v -hooks 200
//
// Requests, units and waiting are measured on the virtual clock, which stands still
// while anything computes. CPU time is measured apart, and added where a row says so.
package ratelimit

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"syscall"
	"testing"
	"testing/synctest"
	"text/tabwriter"
	"time"

	"github.com/stretchr/testify/assert"
)

var (
	hookCount = flag.Int("hooks", 3, "trading hooks on the chain")
	heapGoal  = flag.Int64("heap", 128<<20, "the soft memory limit in bytes, as `indexer run` sets it")
)

// The chain that the figures are scaled to, and the machine.
const (
	allHooks, tradingHooks = 50_000, 2_000
	cores                  = 2
)

// figures is what one run measured.
type figures struct {
	// For the first inspection of every hook.
	units        float64
	waited, cpu  time.Duration
	alerted      time.Duration
	newHook      time.Duration
	checkUnits   float64 // a second, once all are pinned
	fills        int
	auditUnits   float64
	quotes, lost int
	lockouts     int
	elapsed      time.Duration

	leastCPU, mostCPU time.Duration
	costliest         string
}

func TestFigures(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(*heapGoal))
	m := newMarket(t, *hookCount)
	var f figures
	synctest.Test(t, func(t *testing.T) { m.measure(t, &f) })
	m.measureCPU(t, &f)
	f.print()

	assert.Zero(t, f.lost, "quotes that the endpoint refused")
	assert.Zero(t, f.lockouts)
	assert.LessOrEqual(t, f.alerted, 30*time.Second)
	assert.LessOrEqual(t, f.newHook, time.Minute)
}

func (f figures) print() {
	n := float64(*hookCount)
	scaled := func(hooks float64) string {
		wait, cpu := time.Duration(float64(f.waited)*hooks/n), time.Duration(float64(f.cpu)*hooks/n/cores)
		return fmt.Sprintf("%s (%s of requests, %s of CPU on %d cores)", (wait + cpu).Round(time.Second), wait.Round(time.Second), cpu.Round(time.Second), cores)
	}
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer w.Flush()
	row := func(measure, how, format string, args ...any) {
		fmt.Fprintf(w, "%s\t%s\t%s\n", measure, how, fmt.Sprintf(format, args...))
	}
	row(fmt.Sprintf("Units for a hook's first inspection, over %d hooks", *hookCount), "measured", "%.2f", f.units/n)
	row("Every one of 2,000 trading hooks has a verdict", "scaled", "%s", scaled(tradingHooks))
	row("Every one of 50,000 hooks has had a first look", "scaled", "%s", scaled(allHooks))
	row("An upgrade just after a check is alerted", "measured", "%s", f.alerted)
	row("A hook made during the first inspections is probed", "measured", "%s", f.newHook)
	row("Units a second for pin checks", "measured", "%.2f", f.checkUnits)
	row("Quotes refused", "measured", "%d of %d in %s; %d lock-outs", f.lost, f.quotes, f.elapsed.Round(time.Second), f.lockouts)
	row("Units for an audited fill", "measured", "%.2f over %d fills", f.auditUnits/float64(max(f.fills, 1)), f.fills)
	row("CPU for a pool with nothing to explore", "measured", "%s", f.leastCPU.Round(time.Millisecond))
	row("CPU for the pool with most", "measured", "%s (%s)", f.mostCPU.Round(time.Millisecond), f.costliest)
	row("Peak memory of this process", "measured", "%d MB", peakMemory()>>20)
}

func usage() (u syscall.Rusage) {
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u) // it cannot fail for this process
	return u
}

func cpuTime() time.Duration {
	u := usage()
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}

func peakMemory() int64 {
	if runtime.GOOS == "darwin" {
		return usage().Maxrss
	}
	return usage().Maxrss << 10
}
