package trade

import (
	"context"
	"fmt"
	"time"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/routing"
)

// maxEndpointLag is a minute of blocks. Healthy endpoints differ by a few.
const maxEndpointLag = 600

// blockAgeRules fails if the clock or the index shows a quote's block to be old. It is empty otherwise.
func (s *Service) blockAgeRules(ctx context.Context, q *routing.Quote) []policy.Rule {
	if err := s.cfg.Profile.CheckBlockAge(chain.Header{Number: q.Block, Time: q.BlockTime}, time.Now()); err != nil {
		return []policy.Rule{policy.Verdict(policy.RuleBlockAge, false, err.Error())}
	}
	// An index that cannot be read shows nothing, and is a warning of its own.
	if status, err := s.cfg.Store.Status(ctx); err == nil && status.HeadBlock > q.Block+maxEndpointLag {
		return []policy.Rule{policy.Verdict(policy.RuleBlockAge, false, lagging(status.HeadBlock-q.Block))}
	}
	return nil
}

func lagging(blocks uint64) string {
	return fmt.Sprintf("the RPC endpoint is %d blocks behind the index, so its prices and code are out of date", blocks)
}

// indexWarnings says if the index is empty, partial or behind the given block,
// or so far ahead of it that the endpoint must be stale.
func (s *Service) indexWarnings(ctx context.Context, head uint64) []Warning {
	status, err := s.cfg.Store.Status(ctx)
	if err != nil {
		return []Warning{{levelHigh, err.Error()}}
	}
	if head > 0 && status.HeadBlock > head+maxEndpointLag {
		return []Warning{{levelHigh, lagging(status.HeadBlock - head)}}
	}
	if problem := status.Problem(head); problem != "" {
		return []Warning{{levelMedium, problem}}
	}
	return []Warning{}
}

// indexHint is the end of an error that a lacking index may have caused.
func (s *Service) indexHint(ctx context.Context) string {
	var head chain.Header
	_ = s.cfg.Client.Do(ctx, chain.HeaderAt(chain.Latest, &head)) // without it, only staleness goes unnoticed
	for _, warning := range s.indexWarnings(ctx, head.Number) {
		return "; " + warning.Message
	}
	return ""
}
