package tools

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/store"
)

type statusResult struct {
	OK         bool           `json:"ok" jsonschema:"The index is current and has read the whole chain for pools."`
	Note       string         `json:"note"`
	Cause      store.Cause    `json:"cause,omitempty" jsonschema:"Why it is unhealthy: empty, outdated_format, indexer_stopped, endpoint_failing, endpoint_stuck or job_failing."`
	ChainID    uint64         `json:"chainId"`
	ChainName  string         `json:"chainName"`
	HeadBlock  uint64         `json:"headBlock" jsonschema:"The newest indexed block."`
	HeadTime   *time.Time     `json:"headTime"`
	LagSeconds *int64         `json:"lagSeconds" jsonschema:"Since the indexer last saw that it was at the chain's head."`
	Pools      int64          `json:"pools"`
	Hooks      int64          `json:"hooks"`
	Swaps      int64          `json:"swaps" jsonschema:"Of v4."`
	V3Swaps    int64          `json:"v3Swaps"`
	History    string         `json:"history" jsonschema:"How long raw swaps are kept, such as 48h, or all."`
	Coverage   []streamStatus `json:"coverage"`
}

type streamStatus struct {
	Stream   string  `json:"stream"`
	Progress float64 `json:"progress" jsonschema:"The part read so far, from 0 to 1."`
}

func (t Trading) indexStatus() *Operation {
	return Define(Spec{
		Name:        "index_status",
		Title:       "Show the index's health",
		Description: "Says how current and how complete the index behind the other tools is, and what to run if it is empty or stale.",
		Local:       true, Method: http.MethodGet, Path: "/status",
	}, func(ctx context.Context, _ noArguments) (statusResult, error) {
		status, err := t.Store.Status(ctx)
		if errors.Is(err, index.ErrOutdated) {
			return statusResult{Note: err.Error(), Cause: store.OutdatedFormat, ChainID: t.Profile.ChainID, ChainName: t.Profile.Name, Coverage: []streamStatus{}}, nil
		}
		if err != nil {
			return statusResult{}, err
		}
		result := statusResult{
			OK: status.Problem(0) == "", Note: status.Summary(), Cause: status.Health().Cause,
			ChainID: t.Profile.ChainID, ChainName: t.Profile.Name, HeadBlock: status.HeadBlock,
			Pools: status.Pools, Hooks: status.Hooks, Swaps: status.Swaps, V3Swaps: status.V3Swaps, History: "all",
		}
		if !status.Empty() {
			result.HeadTime, result.LagSeconds = new(time.Unix(int64(status.HeadTime), 0).UTC()), new(int64(status.Lag().Seconds()))
		}
		if status.History > 0 {
			result.History = fmt.Sprintf("%gh", status.History.Hours())
		}
		for _, stream := range store.LogStreams {
			result.Coverage = append(result.Coverage, streamStatus{string(stream), status.Progress(stream)})
		}
		return result, nil
	})
}
