// Package alert delivers the index's alerts to a webhook: in order, at least
// once, and also across restarts.
package alert

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/text"
)

const (
	requestTimeout = 10 * time.Second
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
	url     string
	outbox  Outbox
	profile *chain.Profile
	client  *http.Client

	mu      sync.Mutex
	backoff backoff.ExponentialBackOff
	retryAt time.Time
}

// New does no I/O. With an empty URL, Deliver does nothing and alerts stay pending.
func New(rawURL string, outbox Outbox, p *chain.Profile) (*Webhook, error) {
	if rawURL = strings.TrimSpace(rawURL); rawURL != "" {
		if u, err := url.Parse(rawURL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return nil, errors.New("HOOKLINE_WEBHOOK_URL is not an http or https URL")
		}
	}
	// Following a redirect would turn the POST into a GET, whose 200 would lose the alert.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Webhook{
		url: rawURL, outbox: outbox, profile: p, client: &http.Client{Timeout: requestTimeout, CheckRedirect: stay},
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
		if err := w.post(ctx, w.message(a)); err != nil {
			wait := w.backoff.NextBackOff()
			w.retryAt = time.Now().Add(wait)
			return sent, fmt.Errorf("the webhook %w; the alert is kept, and tried again in %s", err, wait)
		}
		w.backoff.Reset()
		if err := w.outbox.MarkDelivered(context.WithoutCancel(ctx), a.ID); err != nil {
			return sent, err
		}
		sent++
	}
	return sent, nil
}

type message struct {
	// ID is the same each time an alert is sent.
	ID      string `json:"id"`
	Kind    string `json:"kind"`
	ChainID uint64 `json:"chainId"`
	Address string `json:"address"`
	Block   uint64 `json:"block"`
	Time    string `json:"time"`
	Detail  string `json:"detail"`
	// Text is the field that chat services show.
	Text string `json:"text"`
}

func (w *Webhook) message(a trust.Alert) message {
	address := text.Hex(a.Address)
	// The row's id alone would repeat in a rebuilt index.
	id := crypto.Keccak256(fmt.Appendln(nil, w.profile.ChainID, a.ID, a.Kind, address, a.Block))
	return message{
		ID: fmt.Sprintf("%x", id[:16]), Kind: a.Kind, ChainID: w.profile.ChainID, Address: address, Block: a.Block,
		Time: time.Unix(int64(a.Time), 0).UTC().Format(time.RFC3339), Detail: a.Detail,
		Text: fmt.Sprintf("Hookline, %s: %s at block %d of %s: %s", a.Kind, address, a.Block, w.profile.Name, a.Detail),
	}
}

func (w *Webhook) post(ctx context.Context, m message) error {
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url, bytes.NewReader(body))
	if err != nil {
		return errors.New("has an unusable URL")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Idempotency-Key", m.ID)
	reply, err := w.client.Do(request)
	if err != nil {
		return errors.New("could not be reached in time") // the cause would quote the URL
	}
	defer reply.Body.Close()
	_, _ = io.CopyN(io.Discard, reply.Body, 4<<10) // lets the connection be used again
	if reply.StatusCode/100 != 2 {
		return fmt.Errorf("answered HTTP %d", reply.StatusCode)
	}
	return nil
}
