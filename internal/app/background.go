package app

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/app/webhook"
	"github.com/hookline/hookline/internal/ledger"
)

const (
	// searchEvery is well within the few minutes for which the public endpoint keeps the
	// state that shows how much ETH a fill moved.
	searchEvery = 30 * time.Second
	alertsEvery = time.Second
	// lastPost is how long a process that is ending waits for the webhook.
	lastPost = 3 * time.Second
)

// every repeats a step until stop is called, and logs each new failure once.
func every(ctx context.Context, pause time.Duration, log *slog.Logger, failure string, step func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		var logged string
		for ticks := time.Tick(pause); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			if err := step(ctx); err != nil && ctx.Err() == nil && err.Error() != logged {
				logged = err.Error()
				log.Warn(failure, "cause", err)
			}
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

// PostAlerts sends a ledger's refusals, spent caps and bad fills to the webhook, if
// one is set, until stop is called.
func PostAlerts(ctx context.Context, book *ledger.Ledger, profile *chain.Profile, log *slog.Logger) (stop func(), err error) {
	url, err := webhook.Parse(settings.Get("WEBHOOK_URL"))
	if url == "" {
		return func() {}, err
	}
	posting, abandon := context.WithCancel(context.WithoutCancel(ctx))
	deliver := func(ctx context.Context) error {
		if _, missing := os.Stat(book.Path()); missing != nil {
			return nil // no decision has been made yet
		}
		return book.DeliverAlerts(ctx, func(a ledger.Alert) error { return url.Post(posting, alertMessage(a, profile)) })
	}
	stopTicks := every(ctx, alertsEvery, log, "an alert was not delivered, and is kept", deliver)
	return func() {
		defer abandon()
		defer time.AfterFunc(lastPost, abandon).Stop()
		stopTicks()
		_ = deliver(posting) // what fails stays in the ledger for the next process
	}, nil
}

func alertMessage(a ledger.Alert, profile *chain.Profile) webhook.Message {
	m := webhook.Message{
		ID: webhook.ID(profile.ChainID, a.ID, a.Kind, a.At), Kind: a.Kind, ChainID: profile.ChainID, Address: a.Wallet,
		Time: a.At.Format(time.RFC3339), Detail: a.Detail, Count: a.Events,
		Text: fmt.Sprintf("Hookline, %s: wallet %s on %s: %s", a.Kind, a.Wallet, profile.Name, a.Detail),
	}
	if a.Events > 1 {
		m.Text += fmt.Sprintf(" (the latest of %d)", a.Events)
	}
	return m
}
