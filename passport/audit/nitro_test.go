package audit_test

import (
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/fills"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/passport/audit"
)

func (w world) rewritten(change func(result map[string]any)) *audit.Auditor {
	endpoint := fakechain.Rewrite(fakechain.NewProxy(w.URL, fakechain.Faults{}), change)
	return audit.New(fakechain.Connect(w.Profile, chain.Options{}, endpoint), w.Profile)
}

// Nitro's blocks hold transactions of its own types, and its filter lets some land with no effect.
func TestABlockAsNitroShowsIt(t *testing.T) {
	w := newWorld(t)
	receipts := w.mine(w.setFee("packed", 0), w.setFee("dial", 1000), w.swap(order{pool: "dial", usd: 100}), w.setFee("dial", 30))
	filtered := receipts[0].TxHash.Hex()
	auditor := w.rewritten(func(result map[string]any) {
		fakechain.AsNitro(result)
		if txs, ok := result["transactions"].([]any); ok {
			own := txs[0].(map[string]any)
			own["to"], own["input"] = w.router, "0x"+common.Bytes2Hex(w.swap(order{pool: "dial", usd: 5000}).Data)
			result["transactions"] = append([]any{
				map[string]any{"type": "0x6a", "hash": receipts[3].TxHash, "to": common.Address{17: 0x0a, 0x4b, 0x05}},
				map[string]any{"type": "0x64", "hash": receipts[3].TxHash, "to": w.router, "value": "0x5"},
			}, txs...)
		}
		if result["transactionHash"] == filtered && result["status"] != nil {
			result["status"] = "0x0"
		}
	})
	f := w.audit(auditor, receipts[2])[0]
	assert.Equal(t, fills.Worse, f.Verdict, f.Detail)
}
