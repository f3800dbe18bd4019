// Package health serves /healthz and Prometheus's /metrics for an index.
package health

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/store"
)

// Check answers 200 while the index is healthy, and 503 with the reason otherwise.
func Check(s *store.Store) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var reply struct {
			OK         bool        `json:"ok"`
			Problem    string      `json:"problem,omitempty"`
			Cause      store.Cause `json:"cause,omitempty"`
			HeadBlock  uint64      `json:"headBlock"`
			LagSeconds *int64      `json:"lagSeconds"`
		}
		status, err := s.Status(r.Context())
		health := status.Health()
		if errors.Is(err, index.ErrOutdated) {
			health = store.Health{Cause: store.OutdatedFormat, Problem: "The index cannot be read, since " + index.ErrOutdated.Error() + "."}
		} else if err != nil {
			health = store.Health{Problem: "The index cannot be read. Run `indexer doctor`."}
		}
		reply.Cause, reply.Problem = health.Cause, health.Problem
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
