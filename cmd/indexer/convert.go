package main

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/store"
)

// converting is store.Open with a record of each step that an older format needs.
func converting(log *slog.Logger) opener {
	return func(ctx context.Context, path string, p *chain.Profile) (*store.Store, error) {
		var began time.Time
		file, err := index.Open(ctx, path, p, func(step index.MigrationStep) {
			if step.Number == 1 {
				began = time.Now()
				log.Info("converting the index; it stays whole in its old format until this ends", "index", path, "from", step.From, "to", step.To)
			}
			log.Info("converting", "step", fmt.Sprintf("%d/%d", step.Number, step.Last), "of", step.Subject, "elapsed", time.Since(began).Round(time.Millisecond))
		})
		if err == nil && !began.IsZero() {
			log.Info("converted the index", "took", time.Since(began).Round(time.Millisecond))
		}
		return (*store.Store)(file), err
	}
}
