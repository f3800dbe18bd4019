package store

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	// MaxLag is how long the index may go without seeing the chain's head before
	// it counts as stale.
	MaxLag = time.Minute
	// Heartbeat is how often a running indexer says so in the index.
	Heartbeat = 10 * time.Second
	// maxStandstill is how long the head may stay the same where the profile sets no limit.
	maxStandstill = 5 * time.Minute
)

// Cause names why an index is unhealthy.
type Cause string

// The causes.
const (
	IndexEmpty      Cause = "empty"
	OutdatedFormat  Cause = "outdated_format"
	IndexerStopped  Cause = "indexer_stopped"
	EndpointFailing Cause = "endpoint_failing"
	EndpointStuck   Cause = "endpoint_stuck"
	JobFailing      Cause = "job_failing"
)

// HeadJob is the name under which following the head fails.
const HeadJob = "head"

// Failure is work of the indexer that keeps failing.
type Failure struct {
	Job string `json:"job"`
	// Cause is what this makes of the index's health, and empty for work that can wait.
	Cause Cause     `json:"cause,omitempty"`
	Since time.Time `json:"since"`
	Error string    `json:"error"`
}

// Health says whether the index keeps up with the chain and its hooks are being
// checked. The zero value is healthy, as an index is during its backfill.
type Health struct {
	Cause Cause
	// Problem is the cause in words, with the step that mends it.
	Problem string
}

const (
	checkEndpoints = "Run `indexer doctor`, or name another endpoint with --rpc."
	keepRunning    = "Keep `indexer run` running."
)

// Health is the one judgement that every command and page shows.
func (st Status) Health() Health {
	running := time.Since(st.AliveAt) <= 3*Heartbeat
	var head Failure
	if i := slices.IndexFunc(st.Failures, func(f Failure) bool { return f.Job == HeadJob }); i >= 0 && running {
		head = st.Failures[i]
	}
	stale := fmt.Sprintf("The index is stale: last updated %s ago.", st.Lag())
	switch {
	case st.Empty() && head.Cause == "":
		return Health{IndexEmpty, "The index is empty. Fill it with `indexer run`."}
	case st.Empty():
		return headHealth("The index is empty.", head)
	case st.Lag() > MaxLag && !running:
		return Health{IndexerStopped, stale + " The indexer has stopped following the chain, or cannot write to the disk. " + keepRunning}
	case st.Lag() > MaxLag:
		return headHealth(stale, head)
	}
	if age := st.CheckedAt.Sub(time.Unix(int64(st.HeadTime), 0)); st.maxBlockAge > 0 && age > st.maxBlockAge {
		return Health{EndpointStuck, fmt.Sprintf("The index is stale: the endpoint's newest block is %s old. "+
			"The endpoint is stuck, the chain has halted, or this machine's clock is fast. %s", age, checkEndpoints)}
	}
	if still := st.CheckedAt.Sub(st.AdvancedAt); still > cmp.Or(st.maxBlockAge, maxStandstill) {
		return Health{EndpointStuck, fmt.Sprintf("The index is stale: the endpoint has shown no new block for %s. "+
			"It is stuck, or the chain has halted. %s", still, checkEndpoints)}
	}
	for _, f := range st.Failures {
		if f.Job != HeadJob && f.Cause != "" {
			return Health{f.Cause, fmt.Sprintf("Pins and probes are out of date: the indexer's job %q is failing (%s). %s", f.Job, f.Error, checkEndpoints)}
		}
	}
	return Health{}
}

// headHealth is that of a running indexer which does not get to the head.
func headHealth(state string, head Failure) Health {
	switch head.Cause {
	case EndpointStuck:
		return Health{head.Cause, fmt.Sprintf("%s The indexer is running, but its endpoint is stuck behind the chain (%s). %s", state, head.Error, checkEndpoints)}
	case JobFailing:
		return Health{head.Cause, fmt.Sprintf("%s The indexer is running, but cannot store new blocks (%s). Run `indexer doctor`.", state, head.Error)}
	}
	return Health{EndpointFailing, fmt.Sprintf("%s The indexer is running, but its endpoint is failing (%s). %s", state, cmp.Or(head.Error, "no answer yet"), checkEndpoints)}
}

// Problem is one line on why answers from the index may be out of date or
// incomplete, with the command that fixes it. It is "" for a sound index.
// chainHead is the chain's newest block, or 0 if the caller does not know it.
func (st Status) Problem(chainHead uint64) string {
	health, pools := st.Health(), min(st.Progress(V3Pools), st.Progress(V4Pools))
	// An index that holds the caller's own head lacks nothing, however long ago it got there.
	current := !st.Empty() && chainHead != 0 && chainHead <= st.HeadBlock
	switch {
	case health.Cause == JobFailing, health.Cause != "" && !current:
		return health.Problem
	case chainHead > st.HeadBlock+ProvisionalBlocks:
		return fmt.Sprintf("The index is stale: %d blocks behind the chain. %s", chainHead-st.HeadBlock, keepRunning)
	case pools < 1:
		return fmt.Sprintf("The index has read %d%% of the chain for pools, so a quiet old pool may be missing. %s", int(100*pools), keepRunning)
	}
	return ""
}

// Summary is the Problem, or else whether the totals are whole.
func (st Status) Summary() string {
	if problem := st.Problem(0); problem != "" {
		return problem
	}
	if read := st.SwapProgress(); read < 1 {
		return fmt.Sprintf("The index is at the chain's head, but has read %d%% of its history for swaps, so counts and volumes are partial.", int(100*read))
	}
	return "The index is current."
}
