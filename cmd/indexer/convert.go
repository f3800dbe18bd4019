package main

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/store"
)

// converting is store.Open, and logs the conversion of an older format: at each
// step, and every few seconds of a long one.
func converting(log *slog.Logger) opener {
	return func(ctx context.Context, path string, p *chain.Profile) (*store.Store, error) {
		var current atomic.Pointer[index.MigrationStep]
		began := time.Now()
		elapsed := func() time.Duration { return time.Since(began).Round(time.Millisecond) }
		show := func() {
			if step := current.Load(); step != nil {
				log.Info("converting", "step", fmt.Sprintf("%d/%d", step.Number, step.Last), "of", step.Subject, "elapsed", elapsed())
			}
		}
		opened := make(chan struct{})
		defer close(opened)
		go func() {
			for {
				select {
				case <-opened:
					return
				case <-time.After(5 * time.Second):
					show()
				}
			}
		}()

		file, err := index.Open(ctx, path, p, func(step index.MigrationStep) {
			if current.Swap(&step) == nil {
				log.Info("converting the index; it stays whole in its old format until this ends", "index", path, "from", step.From, "to", step.To)
			}
			show()
		})
		if err == nil && current.Load() != nil {
			log.Info("converted the index", "took", elapsed())
		}
		return (*store.Store)(file), err
	}
}
