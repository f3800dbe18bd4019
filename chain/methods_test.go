package chain_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/testkit/fakechain"
)

const strangeError = `"error":{"code":-32099,"message":"computer says no"}`

func TestBackgroundWorkDoesNotWaitForAMethodThatNeverWorks(t *testing.T) {
	for _, member := range []string{strangeError, `"result":"0x"`, `"result":null`} {
		run(t, member, func(t *testing.T) {
			client := fakechain.Connect(small.Profile(), realTime, intercept(fakechain.NewServer(small, faults{}), func(request string) (int, string) {
				if strings.Contains(request, "eth_getTransactionByHash") {
					return http.StatusOK, `{"id":1,` + member + `}`
				}
				return 0, ""
			})).Background()
			start := time.Now()
			for range 10 {
				require.Error(t, client.Do(t.Context(), chain.TransactionSender(common.Hash{1}, new(common.Address))))
			}
			assert.Less(t, time.Since(start), 2*time.Second)
		})
	}
}

func TestTheFeatureCheckDoesNotWaitForCallsThatNeverWork(t *testing.T) {
	run(t, "null", func(t *testing.T) {
		client := fakechain.Connect(small.Profile(), realTime, intercept(fakechain.NewServer(small, faults{}), func(request string) (int, string) {
			if strings.Contains(request, "eth_call") {
				return http.StatusOK, `[{"id":1,"result":null},{"id":2,"result":null}]`
			}
			return 0, ""
		})).Background()
		start := time.Now()
		_, err := client.Features(t.Context())
		require.Error(t, err)
		assert.Less(t, time.Since(start), 2*time.Second)
	})
}

func TestABlockThatFailsDoesNotShrinkLaterRanges(t *testing.T) {
	run(t, "one block", func(t *testing.T) {
		failing := true
		client := fakechain.Connect(small.Profile(), realTime, intercept(fakechain.NewServer(small, faults{}), func(request string) (int, string) {
			var query struct {
				Params []struct{ FromBlock hexutil.Uint64 }
			}
			if failing && strings.Contains(request, "eth_getLogs") && json.Unmarshal([]byte(request), &query) == nil && query.Params[0].FromBlock <= 2000 {
				return http.StatusOK, `{"id":1,` + strangeError + `}`
			}
			return 0, ""
		})).Background()
		filter := swaps
		filter.Provisional = true
		for to := uint64(3000); ; {
			page, err := client.Logs(t.Context(), filter, 1, to)
			if err != nil {
				require.EqualValues(t, 2000, to)
				break
			}
			to = page.From - 1
		}
		failing = false
		page, err := client.Logs(t.Context(), filter, 1, 2000)
		require.NoError(t, err)
		assert.EqualValues(t, 1, page.From)
	})
}

func TestAnEndpointThatHangsUpOnBatchesGetsSingleCalls(t *testing.T) {
	run(t, "headers", func(t *testing.T) {
		server := fakechain.NewServer(small, faults{})
		client := fakechain.Connect(small.Profile(), realTime, transport(func(r *http.Request) (*http.Response, error) {
			body, _ := io.ReadAll(r.Body)
			if body[0] == '[' {
				return nil, io.EOF
			}
			r.Body = io.NopCloser(bytes.NewReader(body))
			return server.RoundTrip(r)
		}))
		calls, got := headers(10)
		require.NoError(t, client.Batch(t.Context(), calls...))
		assert.Equal(t, small.Header(9).Hash, got[9].Hash)
	})
}

func TestALateBlockIsAskedForAgainHoweverItIsDecoded(t *testing.T) {
	run(t, "into a type of the caller's", func(t *testing.T) {
		c := fakechain.New(fakechain.Config{Blocks: 100})
		client, _ := serve(c, faults{})
		time.AfterFunc(time.Microsecond, func() { c.Mine(1) })
		var block struct{ Number hexutil.Uint64 }
		call := chain.HeaderAt(101, nil)
		call.Result = &block
		require.NoError(t, client.Do(t.Context(), call))
		assert.EqualValues(t, 101, block.Number)
	})
}
