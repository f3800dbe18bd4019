package guard

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/token/erc20"
)

// ledgerTime is the chain time of the kept spends. Asked at that time, a ledger
// counts them however old the file is.
const ledgerTime = 1_798_000_000

func openLedger(t *testing.T, file string) *ledger.Ledger {
	book, err := ledger.Open(file)
	require.NoError(t, err)
	return book
}

func spend(t *testing.T, book *ledger.Ledger, kind ledger.Kind, usd policy.USD, allowed bool) ledger.Receipt {
	entry := ledger.Entry{Kind: kind, USD: usd, Policy: "kept", Wallet: "0x1111111111111111111111111111111111111111", Summary: "for " + usd.String(), ChainTime: ledgerTime}
	receipt, err := book.Commit(t.Context(), entry, func(policy.Usage) []policy.Rule {
		return []policy.Rule{policy.Verdict(policy.RuleDaily, allowed, "as scripted")}
	})
	require.Equal(t, allowed, err == nil, err)
	return receipt
}

func writeLedger(t *testing.T) string {
	file := filepath.Join(t.TempDir(), "ledger.sqlite")
	book := openLedger(t, file)
	spend(t, book, ledger.KindSwap, 120_500_001, true)
	spend(t, book, ledger.KindTransfer, 25*policy.Dollar, true)
	spend(t, book, ledger.KindPayment, 40*policy.Dollar, true)
	spend(t, book, ledger.KindSwap, 900*policy.Dollar, false)
	require.NoError(t, book.Release(t.Context(), spend(t, book, ledger.KindPayment, 7*policy.Dollar, true).ID, "declined"))
	return file
}

func TestKeptLedgersStillCount(t *testing.T) {
	fresh := writeLedger(t)
	if updatingFixtures() {
		pack(t, "ledger", fresh)
	}
	for _, name := range kept(t, "ledger") {
		t.Run(filepath.Base(name), func(t *testing.T) {
			file := unpack(t, name)
			book := openLedger(t, file)
			assert.Equal(t, policy.Usage{Spent: 145_500_001, Count: 2}, book.Usage(t.Context(), ledger.KindSwap, ledgerTime))
			assert.Equal(t, policy.Usage{Spent: 40 * policy.Dollar, Count: 1}, book.Usage(t.Context(), ledger.KindPayment, ledgerTime))

			decisions, err := book.Decisions(t.Context(), "", time.Time{}, 10)
			require.NoError(t, err)
			var lines []string
			for _, d := range decisions {
				lines = append(lines, fmt.Sprintf("%d %s %s %v %v", d.ID, d.Kind, d.Outcome, d.USD, policy.Refuse(d.Rules) != nil))
			}
			assert.Equal(t, []string{
				"6 payment released 7 false", "5 payment allowed 7 false", "4 swap refused 900 true",
				"3 payment allowed 40 false", "2 transfer allowed 25 false", "1 swap allowed 120.500001 false",
			}, lines)

			assert.EqualValues(t, 146_500_001, spend(t, book, ledger.KindSwap, policy.Dollar, true).Spent)
			assert.ElementsMatch(t, shape(t, fresh), shape(t, file), changedShape)
		})
	}
}

// The file sets every field, none to its default.
func TestTheKeptPolicyMeansTheSame(t *testing.T) {
	const file = "testdata/policy-v1.json"
	profile := chain.Robinhood()
	p, err := policy.Load(file, "", profile)
	require.NoError(t, err)
	p.Document.MaxFeePct = nil // a default, which the file does not state
	written, err := json.Marshal(p.Document)
	require.NoError(t, err)
	assert.JSONEq(t, read(t, file), string(written))

	p.Source, p.Document = "", policy.Document{}
	assert.Equal(t, &policy.Policy{
		Name: "kept", PerTradeUSD: 250_500_000, DailyUSD: 1000 * policy.Dollar,
		Allowlist:        []erc20.Token{{Symbol: "ETH"}, {Symbol: "USDG", Address: profile.Contracts.USDG.Address}},
		AllowStockTokens: true, RequireSellable: true, MaxSlippageBps: 75, MaxPriceImpactPct: 1.5, MaxFeePct: 5, MaxLossPct: new(3.0),
		FeeBps: 10, FeeRecipient: common.HexToAddress("0x2222222222222222222222222222222222222222"),
		MinHookScore: new(60.0), MaxHookFeeBps: new(120.0),
		AllowHooks: []common.Address{common.HexToAddress("0x3333333333333333333333333333333333333333")},
		DenyHooks:  []common.Address{common.HexToAddress("0x4444444444444444444444444444444444444444")},
		Payments: &policy.Payments{
			Recipients:    []policy.Recipient{{Address: "0x1111111111111111111111111111111111111111", Chain: "base", Label: "treasury"}},
			PerPaymentUSD: new(100 * policy.Dollar), DailyUSD: new(300 * policy.Dollar),
		},
	}, p)
}
