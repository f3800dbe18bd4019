package refusal

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

var cases = []struct {
	status, code int
	message      string
	want         Refusal
}{
	// The asked-for size comes first and the cap second, or the other way round.
	{200, -32602, "query spans 250001 blocks (5 to 250005), but only 100000 are allowed", Refusal{Kind: Range, Limit: 100_000}},
	{200, -32602, "block span above the maximum (max=750, requested=9000)", Refusal{Kind: Range, Limit: 750}},
	{200, -32602, "range 70000 exceeds limit of 3000", Refusal{Kind: Range, Limit: 3000}},
	{200, 0, "requested too many blocks from 1 to 90000, maximum is set to 2048", Refusal{Kind: Range, Limit: 2048}},
	{200, 0, "wider than the range allowed (900 > 250)", Refusal{Kind: Range, Limit: 250}},
	{429, 0, "getLogs is limited to a 2,500 range", Refusal{Kind: Range, Limit: 2500}},
	{500, 22, "log queries are limited to 0 - 25 blocks range", Refusal{Kind: Range, Limit: 25}},
	{413, 0, "Range is too wide, max is 5k blocks", Refusal{Kind: Range, Limit: 5000}},
	{400, 0, "You may query up to a 20 block range. Try [0x10, 0x23].", Refusal{Kind: Range, Limit: 20}},
	{200, 0, "maximum block distance: 1024", Refusal{Kind: Range, Limit: 1024}},
	{200, -32602, "invalid params: block range too large, see https://docs.example/rate-limits/429", Refusal{Kind: Range}},
	{200, 0, "Response size exceeded. The number of blocks may be at most 400", Refusal{Kind: Range, Limit: 400}},

	{200, -32000, "logs matched by query exceeds limit of 3000", Refusal{Kind: Results, Limit: 3000}},
	{200, -32005, "more than 5,000 results. Try with this block range [0x64, 0xc7]", Refusal{Kind: Results, Limit: 5000, Fit: 100}},
	{200, 0, "query exceeds max results 800, retry with the range 10-59", Refusal{Kind: Results, Limit: 800, Fit: 50}},
	{200, 0, "Response size exceeded. Use up to a 2,000 block range", Refusal{Kind: Results}},
	{200, -32003, "response too large", Refusal{Kind: Results}},
	{413, 0, "", Refusal{Kind: Results}},

	{200, 0, "1500 address and topic selectors specified in query, but only 1000 are allowed", Refusal{Kind: Selectors}},
	{200, -32000, "exceed max addresses or topics per search position", Refusal{Kind: Selectors}},

	{200, -32600, "batch too large", Refusal{Kind: Batch}},
	{500, 31, "A batch of more than 5 calls is not allowed", Refusal{Kind: Batch, Limit: 5}},
	{400, 0, "batch of 80 exceeds the limit of 50", Refusal{Kind: Batch, Limit: 50}},
	{429, 0, "too many requests in batch", Refusal{Kind: Batch}},
	{200, 0, "batch requests are not supported", Refusal{Kind: Batch, Limit: 1}},

	{200, -32000, "unsupported block number 150000429", Refusal{Kind: Behind}},

	{429, 0, "", Refusal{Kind: Throttle}},
	{429, -32096, "espere", Refusal{Kind: Throttle}},
	{200, 429, "", Refusal{Kind: Throttle}},
	{200, 0, "Rate limit exceeded for block range queries", Refusal{Kind: Throttle}},
	{200, -32012, "credits limited to 300/sec", Refusal{Kind: Throttle}},
	{200, -32007, "25/second request limit reached", Refusal{Kind: Throttle}},
	{200, -32005, "project request rate exceeded", Refusal{Kind: Throttle}},
	{503, 0, "server is busy", Refusal{Kind: Throttle}},

	{200, -32602, "log query timed out", Refusal{Kind: Timeout}},
	{200, -32000, "execution aborted (timeout = 5s)", Refusal{Kind: Timeout}},
	{504, 0, "", Refusal{Kind: Timeout}},

	{200, -32000, "header not found", Refusal{Kind: Behind}},
	{200, -32602, "block range extends beyond current head block", Refusal{Kind: Behind}},
	{200, -32602, "BlockOutOfRangeError: block height is 1 but requested was 9", Refusal{Kind: Behind}},
	{200, -32602, "BlockOutOfRangeError: block height is 559 but requested was 27", Refusal{Kind: Pruned}},

	{200, -32000, "metadata is not found, 77", Refusal{Kind: Pruned}},
	{403, -32602, "Archive data needs a paid key", Refusal{Kind: Pruned}},
	{200, 0, "this plan is limited to the last 128 blocks", Refusal{Kind: Pruned}},

	{200, -32601, "nope", Refusal{Kind: Unsupported}},
	{403, 0, "Method eth_getLogs is not allowed", Refusal{Kind: Unsupported}},
	{429, 0, "Monthly capacity limit exceeded", Refusal{Kind: Denied}},
	{200, -32005, "limit exceeded", Refusal{Kind: Denied}},
	{401, 0, "", Refusal{Kind: Denied}},
	{200, -32602, "invalid argument 1: hex string without 0x prefix", Refusal{Kind: Invalid}},

	// A contract chooses its revert reason, and must not be able to steer the client with it.
	{200, 3, "execution reverted: rate limit exceeded, block range too large", Refusal{Kind: Reverted}},
	{200, -32603, "EVM error OutOfGas", Refusal{Kind: Reverted}},
	{200, -32000, "err: insufficient funds for gas * price + value", Refusal{Kind: Reverted}},

	{200, -32602, "consulta rechazada", Refusal{}},
	{500, -32603, "internal error", Refusal{}},
}

func TestClassify(t *testing.T) {
	for _, c := range cases {
		assert.Equal(t, c.want, Classify(c.status, c.code, c.message), "%d %q", c.status, c.message)
	}
}

func FuzzClassify(f *testing.F) {
	for _, c := range cases {
		f.Add(c.status, c.code, c.message)
	}
	f.Fuzz(func(t *testing.T, status, code int, message string) {
		r := Classify(status, code, message)
		assert.LessOrEqual(t, max(r.Limit, r.Fit), uint64(1<<40), "sizes must be safe to multiply")
		assert.False(t, status == 429 && r.Kind == Unknown)
	})
}
