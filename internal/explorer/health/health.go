// Package health serves /healthz and Prometheus's /metrics for an index.
package health

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/hookline/hookline/store"
)

// maxStandstill is how long the head may stay the same. The chain makes ten
// blocks a second, so either it has halted or the endpoint is stuck.
const maxStandstill = 5 * time.Minute

// Problem says why an index is not keeping up with the chain, or is "". A
// backfill that is under way is no problem.
func Problem(status store.Status) string {
	switch still := time.Since(status.AdvancedAt).Truncate(time.Second); {
	case status.Empty():
		return "the index is empty"
	case status.Lag() > store.MaxLag:
		return fmt.Sprintf("the index was last at the chain's head %s ago", status.Lag())
	case still > maxStandstill:
		return fmt.Sprintf("the endpoint has shown no new block for %s", still)
	}
	return ""
}

// Check answers 200 while the index keeps up, and 503 with the reason otherwise.
func Check(index *store.Store) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var reply struct {
			OK         bool   `json:"ok"`
			Problem    string `json:"problem,omitempty"`
			HeadBlock  uint64 `json:"headBlock"`
			LagSeconds *int64 `json:"lagSeconds"`
		}
		status, err := index.Status(r.Context())
		if reply.Problem = Problem(status); err != nil {
			reply.Problem = "the index cannot be read"
		}
		if !status.Empty() {
			reply.HeadBlock, reply.LagSeconds = status.HeadBlock, new(int64(status.Lag().Seconds()))
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		if reply.OK = reply.Problem == ""; !reply.OK {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_ = json.NewEncoder(w).Encode(reply) // fails only if the client has left
	})
}
