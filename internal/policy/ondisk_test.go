package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/token/erc20"
)

// objections names the rules on tokens, dollars and the owner's controls that refuse a $200 trade.
func objections(p *Policy, in, out common.Address, used Usage) string {
	var names []string
	for _, name := range refusedBy(p.CheckSwap(Swap{In: erc20.Token{Address: in}, Out: erc20.Token{Address: out}, Size: new(200 * Dollar)}, used)) {
		if word, _, _ := strings.Cut(name, " "); strings.Contains("Sell Buy Per-trade Daily Policy Paused", word) {
			names = append(names, word)
		}
	}
	return strings.Join(names, ",")
}

func TestATradeMustPassThePolicyOnDiskToo(t *testing.T) {
	var ether common.Address
	path := filepath.Join(t.TempDir(), "policy.json")
	write := func(changes string) { require.NoError(t, os.WriteFile(path, document(t, changes), 0o600)) }
	write(``)
	p, err := Load(path, "", profile)
	require.NoError(t, err)
	p.Watch(path, profile)
	assert.Nil(t, p.Current().OnDisk)

	write(`"perTradeUsd": 100, "allowlist": ["ETH"], "maxSlippageBps": 5, "denyHooks": ["` + hook.Hex() + `"], "payments": {"recipients": []}`)
	tight := p.Current()
	assert.Equal(t, "Buy,Per-trade", objections(tight, ether, usdg, Usage{}))
	assert.Equal(t, 5, tight.MaxSlippageBps)
	assert.Contains(t, tight.BarHook(Hook{Address: hook, Status: "match"}), "denyHooks")
	assert.Contains(t, refusedBy(tight.CheckTransfer(Transfer{To: other}, Usage{}, profile)), RuleRecipient)
	assert.Contains(t, refusedBy(tight.CheckPayment(Payment{}, Usage{})), RuleRecipient)

	write(`"dailyUsd": 1e6, "allowExits": true, "allowlist": ["ETH", "USDG", "` + other.Hex() + `"]`)
	assert.Equal(t, "Sell,Daily", objections(p.Current(), other, usdg, Usage{Spent: 900 * Dollar}))
	write(`"perTradeUsd": "oops"`)
	assert.Equal(t, "Policy", objections(p.Current(), ether, usdg, Usage{}))
	require.NoError(t, os.Remove(path))
	assert.Equal(t, "Policy", objections(p.Current(), ether, usdg, Usage{}))
	write(``)
	assert.Empty(t, objections(p.Current(), ether, usdg, Usage{}))
}

func TestExits(t *testing.T) {
	var ether common.Address
	p, spent := policyWith(t, `"allowExits": true, "perTradeUsd": 100`), Usage{Spent: 1000 * Dollar}
	assert.Empty(t, objections(p, other, usdg, spent))
	assert.Empty(t, objections(p, other, ether, spent))
	assert.Empty(t, refusedBy(p.Screen(other, ether, 50)))
	assert.Equal(t, "Per-trade,Daily", objections(p, usdg, ether, spent))
	assert.Equal(t, "Buy,Per-trade,Daily", objections(p, ether, other, spent))
	assert.Equal(t, "Sell,Buy,Per-trade,Daily", objections(p, other, hook, spent))
	assert.Equal(t, "Paused", objections(p, other, usdg, Usage{PausedAt: 1}))
	assert.Contains(t, objections(p, other, usdg, Usage{Err: os.ErrPermission}), "Daily")
	assert.Equal(t, "Sell,Daily", objections(policyWith(t, ``), other, usdg, spent))
}
