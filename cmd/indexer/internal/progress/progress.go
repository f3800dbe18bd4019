// Package progress tells the operator how the indexer is doing: as one line that
// is redrawn on a terminal, and as structured log records anywhere else.
package progress

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"math"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/store"
)

const (
	sampleEvery = 500 * time.Millisecond
	// Rates are taken over rateSamples, which smooths out single replies.
	rateSamples = 40
	// Log records come at these intervals, during the backfill and after it.
	logBackfillEvery = 10 * time.Second
	logHeadEvery     = 5 * time.Minute

	clearLine = "\r\x1b[K"
)

// Display owns standard error while the indexer runs.
type Display struct {
	// Log writes above the progress line.
	Log *slog.Logger

	out   io.Writer
	width func() int // nil unless out is a terminal

	mu   sync.Mutex
	line string
}

// New makes a display on a file, which is usually standard error.
func New(out *os.File) *Display {
	d := &Display{out: out}
	if fd := int(out.Fd()); term.IsTerminal(fd) && os.Getenv("TERM") != "dumb" {
		d.width = func() int {
			if columns, _, err := term.GetSize(fd); err == nil && columns > 0 {
				return columns
			}
			return 80
		}
	}
	d.Log = cli.LoggerTo(d)
	return d
}

// Write passes a log record through, and draws the progress line again below it.
func (d *Display) Write(record []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.line == "" {
		return d.out.Write(record)
	}
	_, err := fmt.Fprint(d.out, clearLine, string(record), d.line)
	return len(record), err
}

func (d *Display) draw(line string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.line = line[:min(len(line), d.width()-1)]
	fmt.Fprint(d.out, clearLine, d.line)
}

// Watch reports on an index until ctx ends, and then a last time. logs counts
// the logs that have been committed so far.
func (d *Display) Watch(ctx context.Context, index *store.Store, logs func() uint64) {
	var window []sample
	var logged time.Time
	wasDone := false
	ticker := time.NewTicker(sampleEvery)
	defer ticker.Stop()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
		status, err := index.Status(context.WithoutCancel(ctx))
		if err != nil || status.Empty() {
			continue
		}
		window = append(window[max(0, len(window)-rateSamples):], sample{time.Now(), status, logs()})
		r, last := measure(window[0], window[len(window)-1]), ctx.Err() != nil

		every := logBackfillEvery
		if r.done() {
			every = logHeadEvery
		}
		switch {
		case d.width != nil && !last:
			d.draw(r.String())
		case last || r.done() != wasDone || time.Since(logged) >= every:
			if d.width != nil {
				d.draw("")
			}
			d.Log.Info("progress", r.attributes()...)
			logged, wasDone = time.Now(), r.done()
		}
	}
}

type sample struct {
	at     time.Time
	status store.Status
	logs   uint64
}

type report struct {
	store.Status
	logsPerSecond float64
	// left is the time that the slowest stream still needs: 0 when all are done,
	// and negative while it cannot be told.
	left time.Duration
}

func measure(then, now sample) report {
	r, seconds := report{Status: now.status}, now.at.Sub(then.at).Seconds()
	if seconds > 0 {
		r.logsPerSecond = float64(now.logs-then.logs) / seconds
	}
	for _, stream := range store.LogStreams {
		missing := float64(now.status.Missing(stream).Blocks())
		read := float64(then.status.Missing(stream).Blocks()) - missing
		switch {
		case missing == 0:
		case read <= 0:
			r.left = -1
			return r
		default:
			r.left = max(r.left, time.Duration(min(math.Ceil(missing/read*seconds), 1e9))*time.Second)
		}
	}
	return r
}

func (r report) done() bool { return r.left == 0 }

func (r report) percent(stream store.Stream) int { return int(100 * r.Progress(stream)) }

func (r report) String() string {
	parts := []string{fmt.Sprintf("block %d", r.HeadBlock)}
	if r.done() {
		parts = append(parts, "following", fmt.Sprintf("%d pools", r.Pools), fmt.Sprintf("%d hooks", r.Hooks), fmt.Sprintf("%d swaps", r.Swaps+r.V3Swaps))
	} else {
		parts = append(parts, fmt.Sprintf("swaps %d%%", int(100*r.SwapProgress())),
			fmt.Sprintf("pools %d%%", min(r.percent(store.V4Pools), r.percent(store.V3Pools))))
	}
	parts = append(parts, fmt.Sprintf("%.0f logs/s", r.logsPerSecond))
	if r.left > 0 {
		parts = append(parts, r.left.String()+" left")
	}
	if r.Lag() > store.MaxLag {
		parts = append(parts, r.Lag().String()+" behind")
	}
	return strings.Join(parts, " | ")
}

func (r report) attributes() []any {
	attributes := []any{"head", r.HeadBlock, "lag", r.Lag(), "pools", r.Pools, "hooks", r.Hooks, "swaps", r.Swaps, "v3Swaps", r.V3Swaps, "logsPerSecond", int(r.logsPerSecond)}
	if r.done() {
		return append(attributes, "backfill", "done")
	}
	for _, stream := range store.LogStreams {
		attributes = append(attributes, "read."+string(stream), fmt.Sprintf("%d%%", r.percent(stream)))
	}
	if r.left > 0 {
		attributes = append(attributes, "left", r.left)
	}
	return attributes
}
