package chain_test

import (
	"fmt"
	"math/big"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/testkit/fakechain"
)

func requireHeaders(t *testing.T, client *chain.Client, n int) {
	t.Helper()
	calls, got := headers(n)
	require.NoError(t, client.Batch(t.Context(), calls...))
	for i, call := range calls {
		require.NoError(t, call.Err)
		require.Equal(t, small.Header(uint64(i)), got[i])
	}
}

func TestBatchesShrinkUntilTheyAreTaken(t *testing.T) {
	for wording := range fakechain.StrangeWords + 1 {
		for _, limit := range []int{1, 3, 40} {
			run(t, fmt.Sprint(wording, limit), func(t *testing.T) {
				client, servers := serve(small, faults{Wording: wording, MaxBatch: limit, Shuffle: true})
				requireHeaders(t, client, 120)
				servers[0].Reset()
				requireHeaders(t, client, 120)
				assert.LessOrEqual(t, servers[0].Counts().Requests, 3*120/limit)
			})
		}
	}
}

func TestEveryBatchRefusedAsAThrottle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := fakechain.Connect(small.Profile(), realTime, intercept(fakechain.NewServer(small, faults{}), func(request string) (int, string) {
			if strings.HasPrefix(request, "[") {
				return 429, ""
			}
			return 0, ""
		}))
		features, err := client.Features(t.Context())
		require.NoError(t, err)
		assert.Equal(t, chain.Features{StateOverrides: true}, features)
		requireHeaders(t, client, 20)
	})
}

func TestBatchesGrowBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, servers := serve(small, faults{MaxBatch: 3, Wording: fakechain.InfuraWords})
		requireHeaders(t, client, 100)
		servers[0].SetFaults(faults{})
		time.Sleep(2 * time.Minute)
		for range 8 {
			servers[0].Reset()
			requireHeaders(t, client, 100)
		}
		assert.Equal(t, 1, servers[0].Counts().Requests)
	})
}

func TestFeaturesAreFoundThroughEveryFault(t *testing.T) {
	for seed := range uint64(100) {
		run(t, fmt.Sprint("seed ", seed), func(t *testing.T) {
			f := fakechain.Chaos(seed)
			client, _ := serve(small, f)
			features, err := client.Background().Features(t.Context())
			require.NoError(t, err)
			assert.Equal(t, !f.NoOverrides, features.StateOverrides)
		})
	}
}

func TestBatchesSurviveEveryFaultAtOnce(t *testing.T) {
	for seed := range uint64(30) {
		run(t, fmt.Sprint("seed ", seed), func(t *testing.T) {
			client, _ := serve(small, fakechain.Chaos(seed))
			requireHeaders(t, client.Background(), 120)
		})
	}
}

func TestOnlyTheFailedCallsAreRepeated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, servers := serve(small, faults{CallFailed: 0.1})
		requireHeaders(t, client, 100)
		assert.InDelta(t, 112, servers[0].Counts().Calls, 10)
	})
}

func TestABatchIsOneRoundTripWithOrWithoutBatches(t *testing.T) {
	for limit, requests := range map[int]int{0: 1, 1: 20} {
		run(t, fmt.Sprint(limit), func(t *testing.T) {
			client, servers := serve(small, faults{MaxBatch: limit, Wording: fakechain.InfuraWords, Latency: time.Second})
			features, err := client.Features(t.Context())
			require.NoError(t, err)
			assert.Equal(t, chain.Features{StateOverrides: true, Batches: limit == 0}, features)
			servers[0].Reset()
			for range 5 {
				requireHeaders(t, client, 20)
			}
			assert.Equal(t, []int{5, 5 * requests}, []int{servers[0].Counts().RoundTrips, servers[0].Counts().Requests})
		})
	}
}

func TestACallsOwnFailureSparesTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _ := serve(small, faults{})
		var price big.Int
		calls := []*chain.Call{
			chain.EthCall(chain.Message{To: &manager[0]}, chain.Latest, new([]byte)),
			chain.HeaderAt(small.Head()+1, new(chain.Header)),
			chain.TransactionSender(common.Hash{1}, new(common.Address)),
			{Method: "eth_getCode", Params: []any{"0x12"}},
			chain.GasPrice(&price),
		}
		require.NoError(t, client.Batch(t.Context(), calls...))
		assert.ErrorAs(t, calls[0].Err, new(*chain.RevertError))
		assert.ErrorIs(t, calls[1].Err, chain.ErrNotFound)
		assert.ErrorIs(t, calls[2].Err, chain.ErrNotFound)
		assert.ErrorContains(t, calls[3].Err, "invalid argument 0")
		assert.Equal(t, 1, price.Sign())
	})
}

func TestAnErrorIsNeverNoCode(t *testing.T) {
	for _, answer := range []string{`{"id":1,"result":null}`, `{"id":1}`, `{"id":7,"result":"0x"}`, `{"id":1,"error":{"message":"metadata is not found, 5"}}`} {
		client := fakechain.Connect(small.Profile(), chain.Options{}, intercept(fakechain.NewServer(small, faults{}), func(request string) (int, string) {
			if strings.Contains(request, "eth_getCode") {
				return 200, answer
			}
			return 0, ""
		}))
		call := chain.Code(manager[0], 5, new([]byte))
		assert.Error(t, client.Batch(t.Context(), call), answer)
		assert.Error(t, call.Err, answer)
	}
}

func TestACallWaitsBrieflyForItsBlock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := fakechain.New(fakechain.Config{Blocks: 10})
		client, _ := serve(c, faults{})
		time.AfterFunc(time.Second, func() { c.Mine(1) })
		var code []byte
		require.NoError(t, client.Do(t.Context(), chain.Code(manager[0], 11, &code)))
		assert.NotEmpty(t, code)
	})
}

func TestOverridesGoOnlyWhereTheyAreHonoured(t *testing.T) {
	for name, f := range map[string]faults{"refused": {NoOverrides: true}, "ignored": {IgnoreOverrides: true}} {
		run(t, name, func(t *testing.T) {
			var out []byte
			account := common.Address{1}
			call := chain.EthCall(chain.Message{To: &account, Overrides: map[common.Address]chain.Override{account: {Code: []byte{0}, Balance: big.NewInt(9)}}}, chain.Latest, &out)

			alone, servers := serve(small, f)
			for range 3 {
				features, err := alone.Features(t.Context())
				require.NoError(t, err)
				assert.False(t, features.StateOverrides)
			}
			assert.ErrorContains(t, alone.Do(t.Context(), call), "does not honour state overrides")
			assert.Equal(t, 2, servers[0].Counts().Requests, "the chain id and one probe")

			both, _ := serve(small, f, faults{})
			features, err := both.Features(t.Context())
			require.NoError(t, err)
			assert.True(t, features.StateOverrides)
			require.NoError(t, both.Do(t.Context(), call))
			assert.Equal(t, common.Hash{31: 9}.Bytes(), out)
		})
	}
}

func TestOverridesRefusedInAnyWords(t *testing.T) {
	for status, body := range map[int]string{403: "not on this plan", 500: `{"error":{"message":"no se puede"}}`} {
		client := fakechain.Connect(small.Profile(), chain.Options{}, intercept(fakechain.NewServer(small, faults{}), func(request string) (int, string) {
			if strings.Contains(request, "stateDiff") {
				return status, body
			}
			return 0, ""
		}))
		features, err := client.Features(t.Context())
		require.NoError(t, err)
		assert.False(t, features.StateOverrides)
	}
}

func TestRevertReason(t *testing.T) {
	text := "08c379a0" + strings.Repeat("00", 31) + "20" + strings.Repeat("00", 31) + "04" + "6e6f0a21" + strings.Repeat("00", 28)
	for data, want := range map[string]string{
		text: "no !",
		"4e487b71" + strings.Repeat("00", 31) + "12": "division or modulo by zero",
		"8b063d7300": "custom error 0x8b063d73",
		"":           "out of gas",
	} {
		assert.Equal(t, want, (&chain.RevertError{Data: common.FromHex(data), Message: "out of gas"}).Reason())
	}
}
