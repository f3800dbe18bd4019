package fakechain

import (
	"fmt"
	"net/http"
	"time"
)

// Faults are a provider's limits and failings. The zero value is a perfect endpoint.
type Faults struct {
	// Seed drives every chance below, in the order in which requests arrive.
	Seed uint64
	// Wording is whose words the refusals use.
	Wording Wording

	// MaxRange caps the blocks of a log query. The next two, if set, take its
	// place for a filter with several values at a position, or with no address.
	MaxRange, MaxRangeSeveral, MaxRangeNoAddress uint64
	// MaxLogs caps an answer's logs, and MaxSelectors a filter's addresses and topics.
	MaxLogs, MaxSelectors int
	// MaxBatch caps a batch's calls. 1 refuses batches altogether.
	MaxBatch int

	// NoOverrides refuses state overrides, and IgnoreOverrides drops them in silence.
	NoOverrides, IgnoreOverrides bool
	// NeedsAddress refuses a log query that names no contract.
	NeedsAddress bool
	// NoLogs makes a call-only endpoint.
	NoLogs bool
	// KeepBlocks and KeepState are how many of the newest blocks have their logs
	// and headers, and their state. Zero is all. Older logs are refused, or with
	// PruneSilently left out of the answer.
	KeepBlocks, KeepState uint64
	PruneSilently         bool
	// ChainID, if set, is claimed in place of the true one.
	ChainID uint64

	// Latency delays every request.
	Latency time.Duration
	// Down drops every connection, and Hang never answers.
	Down, Hang bool

	// The chances that a request is throttled, gets a broken body or loses its connection.
	Throttled, Broken, Dropped float64
	// RetryAfter, in whole seconds, is sent with throttles if it is set.
	RetryAfter int
	// The chances that one call of a request is throttled, or fails in words that no client knows.
	CallThrottled, CallFailed float64
	// Lagging is the chance that a call reaches a node 1 to MaxLag blocks behind.
	// That node answers a log query with the part that it has, and no error.
	Lagging float64
	MaxLag  uint64
	// FrozenAt, if set, is the block at which the endpoint is stuck while it goes on answering.
	FrozenAt uint64
	// Dirty is the chance that logs come shuffled, with duplicates, removed ones and strays from outside the range.
	Dirty float64
	// Shuffle reorders the replies of every batch.
	Shuffle bool
}

// Official has the caps of Robinhood Chain's public endpoint. For its rate limit,
// which runs on the clock, see OfficialLimit.
func Official() Faults {
	return Faults{
		MaxRange: 10_000_000, MaxRangeSeveral: 100_000, MaxRangeNoAddress: 30_000,
		MaxLogs: 10_000, MaxSelectors: 1000, MaxBatch: 100, KeepState: 5000,
	}
}

// Chaos draws a provider with tight caps and every passing fault, sized for a
// history of some thousands of blocks. Its nodes lag by 20 blocks at most.
func Chaos(seed uint64) Faults {
	d := newDice(seed, forFault, 0)
	often := func() float64 { return pick(&d, 0, 0.02, 0.08) }
	return Faults{
		Seed: seed, Wording: Wording(d.below(int(StrangeWords) + 1)),
		MaxRange: pick(&d, uint64(0), 101, 500, 2000), MaxLogs: pick(&d, 0, 150, 1000), MaxBatch: pick(&d, 0, 1, 3, 10),
		NoOverrides: d.chance(0.2), RetryAfter: d.below(2), Shuffle: d.chance(0.5),
		Throttled: often(), Broken: often(), Dropped: often(), CallThrottled: often(), CallFailed: often(),
		Lagging: 3 * often(), MaxLag: 20, Dirty: 4 * often(), NeedsAddress: d.chance(0.25),
	}
}

// Wording is a provider's way of refusing.
type Wording int

// The wordings. DRPCWords misstate the range cap, and StrangeWords match nothing known.
const (
	OfficialWords Wording = iota
	AlchemyWords
	DRPCWords
	InfuraWords
	StrangeWords
)

func refuse(status, code int, format string, args ...any) *rpcError {
	return &rpcError{Code: code, Message: fmt.Sprintf(format, args...), status: status}
}

func (w Wording) rangeError(q logQuery, limit uint64) *rpcError {
	blocks := q.to - q.from + 1
	switch w {
	case AlchemyWords:
		return refuse(400, -32600, "you can make eth_getLogs requests with up to a %d block range. This block range should work: [%#x, %#x]", limit, q.from, q.from+limit-1)
	case DRPCWords:
		return refuse(400, 35, "ranges over %d blocks are not supported on free plan", limit*100)
	case InfuraWords:
		return refuse(200, -32602, "range %d exceeds limit of %d", blocks, limit)
	case StrangeWords:
		return refuse(200, -32099, "E4012: consulta rechazada")
	}
	return refuse(200, -32602, "query spans %d blocks (%d to %d), but only %d are allowed for this request", blocks, q.from, q.to, limit)
}

func (w Wording) addressError() *rpcError {
	if w == StrangeWords {
		return refuse(200, -32095, "E4015: falta el contrato")
	}
	return refuse(200, -32701, "Please specify an address in your request")
}

func (w Wording) resultsError(limit int) *rpcError {
	switch w {
	case AlchemyWords:
		return refuse(400, -32602, "Log response size exceeded.")
	case DRPCWords:
		return refuse(500, -32602, "query returns too many logs, narrow your filter: %d", limit)
	case InfuraWords:
		return refuse(200, -32005, "query returned more than %d results", limit)
	case StrangeWords:
		return refuse(500, -32098, "E4013: no cabe")
	}
	return refuse(200, -32000, "logs matched by query exceeds limit of %d", limit)
}

func (w Wording) batchError(limit int) *rpcError {
	switch w {
	case OfficialWords:
		if limit == 1 {
			return refuse(200, -32600, "batch requests are not supported")
		}
		return w.throttle()
	case DRPCWords:
		return refuse(500, 31, "Batch of more than %d requests are not allowed on free plan", limit)
	case StrangeWords:
		return refuse(400, -32097, "E4014: lote rechazado")
	}
	return refuse(200, -32600, "batch too large")
}

func (w Wording) behind(block uint64) *rpcError {
	if w == OfficialWords {
		return refuse(200, -32000, "unsupported block number %d", block)
	}
	return errNoHeader
}

func (w Wording) throttle() *rpcError {
	switch w {
	case AlchemyWords:
		return refuse(http.StatusTooManyRequests, 429, "Your app has exceeded its compute units per second capacity.")
	case DRPCWords:
		return refuse(200, -32005, "the network is busy, please try again in a moment")
	case InfuraWords:
		return refuse(200, -32012, "credits limited to 6000/sec")
	case StrangeWords:
		return refuse(http.StatusTooManyRequests, -32096, "E4290: espere")
	}
	return refuse(http.StatusTooManyRequests, 429, "Rate Limit Hit, limit will reset in 60 seconds")
}
