// Package alert delivers the index's alerts to a webhook: in order, at least
// once, and also across restarts.
package alert

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/app/webhook"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/text"
)

const (
	firstBackoff   = 2 * time.Second
	longestBackoff = 10 * time.Minute
	batchSize      = 50
)

// Outbox is the part of trust.Index that holds alerts.
type Outbox interface {
	PendingAlerts(ctx context.Context, limit int) ([]trust.Alert, error)
	MarkDelivered(ctx context.Context, id int64) error
}

// Webhook posts alerts to one URL. The URL is a secret, and is in none of its errors.
type Webhook struct {
	url     webhook.URL
	outbox  Outbox
	profile *chain.Profile

	mu      sync.Mutex
	backoff backoff.ExponentialBackOff
	retryAt time.Time
}

// New does no I/O. With an empty URL, Deliver does nothing and alerts stay pending.
func New(rawURL string, outbox Outbox, p *chain.Profile) (*Webhook, error) {
	url, err := webhook.Parse(rawURL)
	if err != nil {
		return nil, err
	}
	return &Webhook{
		url: url, outbox: outbox, profile: p,
		backoff: backoff.ExponentialBackOff{InitialInterval: firstBackoff, Multiplier: 2, MaxInterval: longestBackoff},
	}, nil
}

// Deliver posts pending alerts, oldest first, and returns how many arrived. It
// stops at the first that fails, and does nothing more until a backoff has passed.
func (w *Webhook) Deliver(ctx context.Context) (sent int, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.url == "" || time.Now().Before(w.retryAt) {
		return 0, nil
	}
	alerts, err := w.outbox.PendingAlerts(ctx, batchSize)
	if err != nil {
		return 0, err
	}
	for _, a := range alerts {
		if err := w.url.Post(ctx, w.message(a)); err != nil {
			wait := w.backoff.NextBackOff()
			w.retryAt = time.Now().Add(wait)
			return sent, fmt.Errorf("%w; the alert is kept, and tried again in %s", err, wait)
		}
		w.backoff.Reset()
		if err := w.outbox.MarkDelivered(context.WithoutCancel(ctx), a.ID); err != nil {
			return sent, err
		}
		sent++
	}
	return sent, nil
}

func (w *Webhook) message(a trust.Alert) webhook.Message {
	address := text.Hex(a.Address)
	return webhook.Message{
		ID: webhook.ID(w.profile.ChainID, a.ID, a.Kind, address, a.Block), Kind: a.Kind, ChainID: w.profile.ChainID, Address: address, Block: a.Block,
		Time: time.Unix(int64(a.Time), 0).UTC().Format(time.RFC3339), Detail: a.Detail,
		Text: fmt.Sprintf("Hookline, %s: %s at block %d of %s: %s", a.Kind, address, a.Block, w.profile.Name, a.Detail),
	}
}
