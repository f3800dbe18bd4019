package alert

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/app/webhook"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/store"
)

// outbox opens an index with an alert at each of the blocks.
func outbox(t *testing.T, blocks ...uint64) trust.Index {
	s, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "index.db"), chain.Robinhood())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	in := trust.Inspection{Pin: trust.Pin{Address: common.HexToAddress("0xcc"), Status: "changed"}}
	for _, block := range blocks {
		in.Alerts = append(in.Alerts, trust.Alert{Kind: "code-changed", Block: block, Time: 86_400, Detail: "it moved"})
	}
	require.NoError(t, trust.In(s).SaveInspection(t.Context(), in))
	return trust.In(s)
}

// receiver answers with the statuses in turn, then with 204. Status 0 drops the connection.
func receiver(t *testing.T, statuses ...int) (url string, received func() []webhook.Message) {
	var mu sync.Mutex
	var messages []webhook.Message
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		var m webhook.Message
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&m))
		assert.Equal(t, m.ID, r.Header.Get("Idempotency-Key"))
		messages = append(messages, m)
		status := http.StatusNoContent
		if len(statuses) > 0 {
			status, statuses = statuses[0], statuses[1:]
		}
		if status == 0 {
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/secret-token", func() []webhook.Message {
		mu.Lock()
		defer mu.Unlock()
		return messages
	}
}

func newWebhook(t *testing.T, url string, s trust.Index) *Webhook {
	w, err := New(url, s, chain.Robinhood())
	require.NoError(t, err)
	return w
}

func TestAlertsArriveInOrderAcrossRestarts(t *testing.T) {
	s := outbox(t, 1, 2, 3)
	url, received := receiver(t, 200, 500)
	sent, err := newWebhook(t, url, s).Deliver(t.Context())
	require.ErrorContains(t, err, "HTTP 500")
	assert.Equal(t, 1, sent)

	for _, want := range []int{2, 0} {
		sent, err = newWebhook(t, url, s).Deliver(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, sent)
	}
	got := received()
	require.Len(t, got, 4)
	assert.Equal(t, []uint64{1, 2, 2, 3}, []uint64{got[0].Block, got[1].Block, got[2].Block, got[3].Block})
	assert.Equal(t, got[1], got[2], "a retry has the same id")
	assert.NotEqual(t, got[0].ID, got[1].ID)
	assert.Equal(t, "1970-01-02T00:00:00Z", got[0].Time)
	assert.Equal(t, "Hookline, code-changed: 0x00000000000000000000000000000000000000cc at block 1 of Robinhood Chain: it moved", got[0].Text)
}

func TestFailuresBackOffAndNeverShowTheURL(t *testing.T) {
	url, received := receiver(t, 0, http.StatusFound, http.StatusTooManyRequests)
	w := newWebhook(t, url, outbox(t, 1))
	for attempt, backoff := range []string{"2s", "4s", "8s"} {
		w.retryAt = time.Time{}
		_, err := w.Deliver(t.Context())
		require.ErrorContains(t, err, "again in "+backoff)
		assert.NotContains(t, err.Error(), "secret")
		assert.NotContains(t, err.Error(), "127.0.0.1")

		require.False(t, w.retryAt.IsZero())
		w.retryAt = w.retryAt.Add(time.Hour) // however slow this machine is
		_, err = w.Deliver(t.Context())
		require.NoError(t, err)
		assert.Len(t, received(), attempt+1)
	}
}

func TestWithoutAURLAlertsWait(t *testing.T) {
	s := outbox(t, 1)
	sent, err := newWebhook(t, "", s).Deliver(t.Context())
	require.NoError(t, err)
	assert.Zero(t, sent)
	pending, err := s.PendingAlerts(t.Context(), 10)
	require.NoError(t, err)
	assert.Len(t, pending, 1)
}

func TestBadURLIsRefusedUnquoted(t *testing.T) {
	for _, url := range []string{"hooks.invalid/secret", "ftp://hooks.invalid/secret", "https://%zz/secret"} {
		_, err := New(url, nil, chain.Robinhood())
		assert.EqualError(t, err, "HOOKLINE_WEBHOOK_URL is not an http or https URL")
	}
}
