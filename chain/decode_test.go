package chain

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// swapLogs is encoded by go-ethereum, as a node's answer is.
func swapLogs(t testing.TB, n int) ([]*types.Log, []byte) {
	random := rand.NewChaCha8([32]byte{})
	logs := make([]*types.Log, n)
	for i := range logs {
		l := &types.Log{Topics: make([]common.Hash, 3), Data: make([]byte, 192), BlockNumber: 150_000_000 + uint64(i/3), Index: uint(i)}
		for _, field := range [][]byte{l.Address[:], l.Topics[0][:], l.Topics[1][:], l.Topics[2][:], l.Data, l.TxHash[:]} {
			_, _ = random.Read(field)
		}
		logs[i] = l
	}
	data, err := json.Marshal(logs)
	require.NoError(t, err)
	return logs, data
}

func TestDecodeLogsAgreesWithGoEthereum(t *testing.T) {
	want, _ := swapLogs(t, 50)
	want[1].Topics, want[2].Data, want[3].Data = []common.Hash{}, []byte{}, make([]byte, 100_001)
	data, err := json.MarshalIndent(want, "\r", "\t")
	require.NoError(t, err)
	got, err := decodeLogs(data)
	require.NoError(t, err)
	require.Len(t, got, len(want))
	for i, w := range want {
		assert.Equal(t, Log{w.BlockNumber, uint32(w.Index), w.BlockHash, w.TxHash, w.Address, w.Topics, w.Data}, got[i])
	}
}

func TestDecodeLogsRefusesAnIncompleteLog(t *testing.T) {
	_, data := swapLogs(t, 1)
	for _, field := range []string{"address", "topics", "data", "blockNumber", "logIndex", "blockHash", "transactionHash"} {
		for _, value := range []any{"missing", nil, 7, "0xzz", "12"} {
			var logs []map[string]any
			require.NoError(t, json.Unmarshal(data, &logs))
			if logs[0][field] = value; value == "missing" {
				delete(logs[0], field)
			}
			broken, err := json.Marshal(logs)
			require.NoError(t, err)
			_, err = decodeLogs(broken)
			assert.Error(t, err, "%s: %v", field, value)
		}
	}
	for cut := range data {
		_, err := decodeLogs(data[:cut])
		require.Error(t, err, "cut at %d", cut)
	}
}

func TestDecodeLogsRefusesAFloodOfEmptyValuesUnread(t *testing.T) {
	flood := []byte("[" + strings.Repeat("{},", 100_000) + "{}]")
	assert.LessOrEqual(t, testing.AllocsPerRun(1, func() {
		if _, err := decodeLogs(flood); err == nil {
			t.Fail()
		}
	}), 1.0)
}

func TestNewPageRefusesTwoVersionsOfABlock(t *testing.T) {
	_, err := newPage(Filter{}, 1, 9, []Log{{Block: 5, BlockHash: common.Hash{1}}, {Block: 5, Index: 1, BlockHash: common.Hash{2}}})
	assert.ErrorContains(t, err, "two versions of block 5")
}

func FuzzDecodeLogs(f *testing.F) {
	_, data := swapLogs(f, 2)
	f.Add(data)
	f.Add([]byte(strings.Replace(string(data), `"removed":false`, `"x":{"a\"]":["\\"]},"removed":true`, 1)))
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := decodeLogs(data)
		var want []map[string]any
		if err != nil || json.Unmarshal(data, &want) != nil {
			return
		}
		for _, w := range want {
			if w["removed"] != true {
				require.NotEmpty(t, got)
				assert.Equal(t, strings.ToLower(fmt.Sprint(w["data"])), hexutil.Encode(got[0].Data))
				assert.Equal(t, strings.ToLower(fmt.Sprint(w["blockHash"])), got[0].BlockHash.Hex())
				got = got[1:]
			}
		}
		assert.Empty(t, got)
	})
}

func FuzzResolve(f *testing.F) {
	for _, seed := range []string{
		`[{"id":2,"result":"0x1"},{"id":"1","error":{"code":3,"message":"execution reverted","data":{"data":"0x00"}}}]`,
		`{"error":"busy"}`, `{"message":"Too Many Requests"}`, `{}`, `<html>`, `[{"id":1,"result":null}]`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		calls := []*Call{EthCall(Message{}, 1, new([]byte)), HeaderAt(1, new(Header))}
		left, fault := new(endpoint).resolve(calls, 200, body)
		require.Equal(t, len(left) > 0, fault != nil)
		if fault != nil {
			assert.NotContains(t, fault.Error(), "\n")
		}
	})
}

func FuzzParseProfile(f *testing.F) {
	f.Add(robinhoodJSON)
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := parseProfile(data)
		if err != nil {
			assert.NotContains(t, err.Error(), "\n")
			return
		}
		written, err := json.Marshal(p)
		require.NoError(t, err)
		again, err := parseProfile(written)
		require.NoError(t, err)
		assert.Equal(t, p.Contracts, again.Contracts)
		_, _ = NewClient(p, Options{}) // must not panic on any URL
	})
}

// BenchmarkDecodeLogs goes from a reply's bytes to binary fields, beside go-ethereum's decoder.
func BenchmarkDecodeLogs(b *testing.B) {
	const n = 10_000
	_, logs := swapLogs(b, n)
	body := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":1,"result":%s}`, logs)
	for name, decode := range map[string]func() int{
		"ours": func() int {
			var out logsResult
			_, _ = new(endpoint).resolve([]*Call{Filter{}.call(0, 1, &out)}, 200, body)
			return len(out)
		},
		"go-ethereum": func() int {
			var reply struct{ Result []types.Log }
			_ = json.Unmarshal(body, &reply)
			return len(reply.Result)
		},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				require.Equal(b, n, decode())
			}
			b.ReportMetric(float64(n*b.N)/b.Elapsed().Seconds(), "logs/s")
		})
	}
}
