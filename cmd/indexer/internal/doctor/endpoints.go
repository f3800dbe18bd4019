package doctor

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/store"
)

const (
	// maxBehind is as far back as the indexer reads again. A node further behind can leave a gap.
	maxBehind = store.ProvisionalBlocks
	// narrowRange is the log range under which a backfill takes days.
	narrowRange = 10_000

	where = " in --rpc or HOOKLINE_RPC_URLS."
)

type endpointFacts struct {
	usable    []string // URLs
	chainHead uint64   // the highest that any endpoint has; 0 if none answered
}

func (e *exam) checkEndpoints(ctx context.Context) []Check {
	client, err := chain.NewClient(e.profile, chain.Options{UserAgent: "hookline/" + cli.Version()})
	if err != nil {
		return one(failure("endpoint", "Give http or https URLs, with commas between them,"+where, "%s", err))
	}
	return e.judgeEndpoints(client.Diagnose(ctx))
}

func (e *exam) judgeEndpoints(all endpoints) (checks []Check) {
	readers := all[:len(e.profile.RPCURLs)] // the rest serve only logs
	for i, d := range all {
		if d.Err != nil {
			continue
		}
		if e.chainHead = max(e.chainHead, d.Head.Number); i < len(readers) {
			e.usable = append(e.usable, e.profile.RPCURLs[i])
		}
	}
	for i, d := range all {
		if d.Err != nil {
			checks = append(checks, readers.unusable(d))
			continue
		}
		if checks = append(checks, e.judgeHead(d), all.judgeLogs(d, e.profile.StartBlock)); i < len(readers) {
			checks = append(checks, judgeFeatures(d)...)
		}
	}
	return checks
}

type endpoints []chain.Diagnosis

// lack is a warning if another endpoint makes up for it, and otherwise a failure.
func (all endpoints) lack(has func(chain.Diagnosis) bool) Status {
	if slices.ContainsFunc(all, func(d chain.Diagnosis) bool { return d.Err == nil && has(d) }) {
		return Warning
	}
	return Failure
}

func (all endpoints) unusable(d chain.Diagnosis) Check {
	if errors.Is(d.Err, chain.ErrWrongChain) {
		return failure("endpoint", "Replace it with an endpoint of the profile's chain"+where, "%s: %s", d.Name, d.Err)
	}
	status := all.lack(func(chain.Diagnosis) bool { return true })
	return newCheck(status, "endpoint", "Check the URL, its key and your network, or name another provider"+where, "%s cannot be used: %s", d.Name, d.Err)
}

func (e *exam) judgeHead(d chain.Diagnosis) Check {
	age := time.Since(time.Unix(int64(d.Head.Time), 0)).Round(time.Second)
	switch behind := e.chainHead - d.Head.Number; {
	case behind > maxBehind:
		return failure("endpoint", "Until it has caught up, do not name it"+where, "%s is %s blocks behind the best endpoint", d.Name, report.Count(behind))
	case age > store.MaxLag:
		return warning("endpoint", "Check this machine's clock. If that is right, the node lags or the chain has halted: try another provider.",
			"%s: its newest block, %d, is %s old", d.Name, d.Head.Number, age)
	case age < -store.MaxLag:
		return warning("endpoint", "Set this machine's clock.", "%s: its newest block, %d, is dated %s from now", d.Name, d.Head.Number, -age)
	}
	return passed("endpoint", "%s: chain %d, block %d, %s old, answered in %d ms", d.Name, d.ChainID, d.Head.Number, max(age, 0), d.Latency.Milliseconds())
}

func (all endpoints) judgeLogs(d chain.Diagnosis, startBlock uint64) Check {
	switch {
	case d.LogsErr != nil:
		status := all.lack(func(other chain.Diagnosis) bool { return other.LogsErr == nil })
		return newCheck(status, "logs", "The indexer needs one endpoint that serves eth_getLogs"+where, "%s serves no logs: %s", d.Name, d.LogsErr)
	case d.HistoryErr != nil:
		status := all.lack(func(other chain.Diagnosis) bool { return other.HistoryErr == nil })
		return newCheck(status, "logs", "To find every pool, the indexer needs one endpoint that keeps all logs"+where,
			"%s serves no logs of block %d: %s", d.Name, startBlock, d.HistoryErr)
	case d.LogRange < narrowRange && startBlock+d.LogRange <= d.Head.Number:
		return warning("logs", "A backfill from it alone is slow. Have an endpoint with wider ranges"+where,
			"%s serves only %s a request", d.Name, report.Plural(d.LogRange, "block"))
	}
	return passed("logs", "%s: %s in one request, and back to block %d", d.Name, report.Plural(d.LogRange, "block"), startBlock)
}

func judgeFeatures(d chain.Diagnosis) (checks []Check) {
	if !d.Batches {
		checks = append(checks, warning("features", "Each call takes a request of its own. For fewer, put an endpoint with batches first"+where,
			"%s takes no batches", d.Name))
	}
	if !d.StateOverrides {
		checks = append(checks, warning("features", "Probes and audits cost far more requests without them, and a build cannot watch balances. Have one endpoint that honours them"+where,
			"%s does not honour state overrides", d.Name))
	}
	if checks == nil {
		return one(passed("features", "%s: batches and state overrides", d.Name))
	}
	return checks
}
