package signer

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/tools"
)

// failingNode answers transactions with these errors in turn, the last for good,
// and has no receipts. An empty one loses the connection.
func failingNode(t *testing.T, messages ...string) *chain.Profile {
	var sends atomic.Int32
	node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			ID     int
			Method string
		}
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&request))
		answer := `"result": null`
		switch request.Method {
		case "eth_chainId":
			answer = `"result": "0x1237"`
		case "eth_sendRawTransaction":
			message := messages[min(int(sends.Add(1)), len(messages))-1]
			if message == "" {
				panic(http.ErrAbortHandler)
			}
			answer = fmt.Sprintf(`"error": {"code": -32000, "message": %q}`, message)
		}
		fmt.Fprintf(w, `{"jsonrpc": "2.0", "id": %d, %s}`, request.ID, answer)
	}))
	t.Cleanup(node.Close)
	return &chain.Profile{ChainID: 4663, RPCURLs: []string{node.URL}}
}

func TestOnlyADefiniteNoIsARejection(t *testing.T) {
	const sender = "address 0x00000000000000000000000000000000000000AA"
	var all sync.WaitGroup // each case waits for a receipt
	defer all.Wait()
	for message, want := range map[string]string{
		"already known":                                                  codePending,
		"known transaction: 0x01":                                        codePending,
		"nonce too low: " + sender + ", tx: 5 state: 6":                  codePending,
		"failed to publish transaction to any of the forwarding targets": codePending,
		`Post "https://sequencer.example/rpc": EOF`:                      codePending,
		"Internal error":                                                 codePending,
		"EOF":                                                            codePending,
		"E5001: el nodo tropezó":                                         codePending,
		"sequencer temporarily not available":                            codePending,
		"|insufficient funds for gas * price + value":                    codePending, // the lost copy may have spent them
		"request timed out|nonce too high":                               codePending,
		"502 Bad Gateway":                                                codePending,
		"context canceled":                                               codePending,
		"context deadline exceeded":                                      codePending,

		"nonce too high: " + sender + ", tx: 7 state: 6":               codeRejected,
		"max fee per gas less than block base fee":                     codeRejected,
		"intrinsic gas too low":                                        codeRejected,
		"execution reverted: already claimed":                          codeRejected,
		"too many requests|insufficient funds for gas * price + value": codeRejected,
		"publishing transactions not supported by this endpoint":       codeRejected,
	} {
		profile := failingNode(t, strings.Split(message, "|")...)
		client, err := chain.NewClient(profile, chain.Options{Backoff: 10 * time.Millisecond})
		require.NoError(t, err)
		turn := &turn{
			wallet:  &wallet{profile: profile, client: client, log: slog.New(slog.DiscardHandler), receiptWait: 3 * time.Second},
			journal: &journal{path: filepath.Join(t.TempDir(), "pending.json")},
		}
		all.Go(func() {
			_, err := turn.deliver(t.Context(), sent{Raw: []byte{1}}, false)
			if failure := new(tools.Error); assert.ErrorAs(t, err, &failure, message) {
				assert.Equal(t, want, failure.Code, "%s: %s", message, failure.Message)
			}
		})
	}
}
