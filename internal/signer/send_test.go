package signer

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
)

// failingNode answers every transaction with this error, and has no receipts.
func failingNode(t *testing.T, message string) *chain.Profile {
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
			answer = fmt.Sprintf(`"error": {"code": -32000, "message": %q}`, message)
		}
		fmt.Fprintf(w, `{"jsonrpc": "2.0", "id": %d, %s}`, request.ID, answer)
	}))
	t.Cleanup(node.Close)
	return &chain.Profile{ChainID: 4663, RPCURLs: []string{node.URL}}
}

func TestOnlyADefiniteNoIsARejection(t *testing.T) {
	const sender = "address 0x00000000000000000000000000000000000000AA"
	for message, want := range map[string]string{
		"already known":                                                  codePending,
		"known transaction: 0x01":                                        codePending,
		"nonce too low: " + sender + ", tx: 5 state: 6":                  codePending,
		"failed to publish transaction to any of the forwarding targets": codePending,
		`Post "https://sequencer.example/rpc": EOF`:                      codePending,
		"502 Bad Gateway":                                                codePending,
		"context canceled":                                               codePending,
		"context deadline exceeded":                                      codePending,

		"nonce too high: " + sender + ", tx: 7 state: 6":         codeRejected,
		"max fee per gas less than block base fee":               codeRejected,
		"intrinsic gas too low":                                  codeRejected,
		"execution reverted: already claimed":                    codeRejected,
		"sequencer temporarily not available":                    codeRejected,
		"publishing transactions not supported by this endpoint": codeRejected,
	} {
		t.Run(message, func(t *testing.T) {
			t.Parallel()
			profile := failingNode(t, message)
			client, err := chain.NewClient(profile, chain.Options{})
			require.NoError(t, err)
			turn := &turn{
				wallet:  &wallet{profile: profile, client: client, log: slog.New(slog.DiscardHandler), receiptWait: time.Second},
				journal: &journal{path: filepath.Join(t.TempDir(), "pending.json")},
			}
			_, failure := turn.deliver(t.Context(), sent{Raw: []byte{1}})
			require.NotNil(t, failure)
			assert.Equal(t, want, failure.Code, failure.Message)
		})
	}
}
