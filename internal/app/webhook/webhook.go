// Package webhook posts alerts to the URL that the owner has set.
package webhook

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
	"time"

	"github.com/ethereum/go-ethereum/crypto"
)

// Following a redirect would turn the POST into a GET, whose 200 would lose the alert.
var client = &http.Client{
	Timeout:       10 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// URL is a secret, and is in no error. Empty means that there is no webhook.
type URL string

// Parse checks the value of HOOKLINE_WEBHOOK_URL.
func Parse(raw string) (URL, error) {
	raw = strings.TrimSpace(raw)
	if u, err := url.Parse(raw); raw != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return "", errors.New("HOOKLINE_WEBHOOK_URL is not an http or https URL")
	}
	return URL(raw), nil
}

// Message is the JSON of an alert.
type Message struct {
	// ID is the same each time an alert is sent.
	ID      string `json:"id"`
	Kind    string `json:"kind"`
	ChainID uint64 `json:"chainId"`
	Address string `json:"address"`
	Block   uint64 `json:"block"`
	Time    string `json:"time"`
	Detail  string `json:"detail"`
	// Count is how many events a ledger's alert stands for.
	Count int `json:"count,omitzero"`
	// Text is the field that chat services show.
	Text string `json:"text"`
}

// ID digests what tells an alert from others. A row's id alone would repeat in a new file.
func ID(parts ...any) string {
	return fmt.Sprintf("%.16x", crypto.Keccak256(fmt.Appendln(nil, parts...)))
}

// Post succeeds only on a 2xx answer.
func (u URL) Post(ctx context.Context, m Message) error {
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, string(u), bytes.NewReader(body))
	if err != nil {
		return errors.New("the webhook has an unusable URL")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Idempotency-Key", m.ID)
	reply, err := client.Do(request)
	if err != nil {
		return errors.New("the webhook could not be reached in time") // the cause would quote the URL
	}
	defer reply.Body.Close()
	_, _ = io.CopyN(io.Discard, reply.Body, 4<<10) // lets the connection be used again
	if reply.StatusCode/100 != 2 {
		return fmt.Errorf("the webhook answered HTTP %d", reply.StatusCode)
	}
	return nil
}
